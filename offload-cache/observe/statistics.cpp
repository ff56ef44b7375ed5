#include "offload-cache/observe/statistics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace craton::offload {
namespace {

constexpr size_t kMostCauses = 16;

std::string spell(double amount, const std::array<const char*, 4>& units) {
  size_t unit = 0;
  for (; amount >= 999.5 && unit + 1 < units.size(); ++unit) amount /= 1000;
  return fmt::format("{:.{}f} {}", amount, unit == 0 || amount >= 99.95 ? 0 : 1, units[unit]);
}

std::string row(std::string_view target, std::string_view calls, std::string_view time, std::string_view to_device,
                std::string_view to_host, std::string_view name) {
  return fmt::format("{:<8} {:>9} {:>9} {:>10} {:>10}  {}\n", target, calls, time, to_device, to_host, name);
}

}  // namespace

std::string spell_bytes(double bytes) { return spell(bytes, {"B", "kB", "MB", "GB"}); }
std::string spell_nanos(double nanos) { return spell(nanos, {"ns", "us", "ms", "s"}); }

void NestStats::add_fallback(const Cause& cause, int64_t nanos) {
  if (!is_shown_) return;
  const auto gist = [](std::string_view text) { return text.substr(0, text.rfind(": ")); };
  const std::scoped_lock lock(mutex_);
  auto known = std::ranges::find(fallbacks_, gist(cause.what), [&](const Fallback& each) { return gist(each.cause); });
  if (known == fallbacks_.end() && fallbacks_.size() <= kMostCauses) {
    const Cause listed = fallbacks_.size() < kMostCauses ? cause : Cause{"other causes"};
    fallbacks_.push_back({std::string(listed.what), std::string(listed.fix), listed.is_transient});
    known = fallbacks_.end();
  }
  Fallback& fallback = known == fallbacks_.end() ? fallbacks_.back() : *known;
  ++fallback.count;
  fallback.nanos += nanos;
}

std::optional<std::string> NestStats::explain_fallbacks() const {
  const std::scoped_lock lock(mutex_);
  const auto weight = [](const Fallback& each) { return std::pair(!each.is_transient, each.count); };
  const auto commonest = std::ranges::max_element(fallbacks_, {}, weight);
  const bool has_cause = commonest != fallbacks_.end();
  if (on_gpu.calls + on_cores.calls > 0 && (!has_cause || commonest->is_transient)) return causes::kOffloaded.text();
  return has_cause ? std::optional(Cause{commonest->cause, commonest->fix}.text()) : std::nullopt;
}

NestStats& Statistics::stats_for(std::string_view method, std::string_view where) {
  const std::string name = fmt::format("{}{}{}", method, where.empty() ? "" : " at ", where);
  const std::scoped_lock lock(mutex_);
  return nests_.try_emplace(name, name, is_shown_).first->second;
}

std::string Statistics::table() const {
  const std::scoped_lock lock(mutex_);
  std::multimap<int64_t, const NestStats*, std::greater<>> by_time;
  for (const auto& [name, stats] : nests_) {
    by_time.emplace(stats.on_gpu.nanos + stats.on_cores.nanos + stats.inspection_nanos + stats.copy_nanos, &stats);
  }

  std::string rows;
  for (const auto& [time, stats] : by_time) {
    const auto add = [&](std::string_view target, const NestStats::Account& account, std::string_view to_device,
                         std::string_view to_host) {
      if (account.calls == 0) return;
      rows += row(target, std::to_string(account.calls), spell_nanos(account.nanos), to_device, to_host, stats->name());
    };
    add("gpu", stats->on_gpu, spell_bytes(stats->bytes_to_device), spell_bytes(stats->bytes_to_host));
    add("cores", stats->on_cores, "-", "-");
    const auto add_overhead = [&](std::string_view activity, int64_t nanos) {
      if (nanos > 0) rows += row(activity, "-", spell_nanos(static_cast<double>(nanos)), "-", "-", stats->name());
    };
    add_overhead("inspect", stats->inspection_nanos);
    add_overhead("copy", stats->copy_nanos);
    const std::scoped_lock causes(stats->mutex_);
    for (const NestStats::Fallback& each : stats->fallbacks_) {
      rows += row("fallback", std::to_string(each.count), spell_nanos(static_cast<double>(each.nanos)), "-", "-",
                  stats->name() + ": " + each.cause);
    }
  }
  if (rows.empty()) return "No loop was large enough to be offered to a kernel.\n";
  return row("target", "calls", "time", "to device", "to host", "kernel") + rows;
}

}  // namespace craton::offload
