#include "offload-cache/observe/report.hpp"

#include <unistd.h>

#include <nlohmann/json.hpp>

namespace craton::offload {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kSchema = 1;

constexpr std::pair<const char*, uint64_t Counters::*> kCounts[] = {
    {"gpu_launches", &Counters::gpu_launches},
    {"cpu_parallel_runs", &Counters::cpu_parallel_runs},
    {"deopts", &Counters::deopts},
    {"guard_failures", &Counters::guard_failures},
    {"splits", &Counters::splits},
    {"retired", &Counters::retired},
    {"verified", &Counters::verified},
    {"differences", &Counters::differences},
    {"compiles", &Counters::compiles},
    {"cache_hits", &Counters::cache_hits},
    {"variants", &Counters::variants},
};

Json text_or_null(const std::optional<std::string>& text) { return text ? Json(*text) : Json(); }

Json describe(const Difference& difference) {
  return {{"method", difference.method},
          {"where", difference.where},
          {"name", difference.name},
          {"index", difference.index ? Json(*difference.index) : Json()},
          {"target", difference.on_device ? "gpu" : "cores"},
          {"kernel_value", difference.kernel_value},
          {"cpu_value", difference.cpu_value}};
}

Json describe(const Verification& verification) {
  return {{"compared", verification.compared},
          {"differences", verification.differences},
          {"first_difference", verification.first_difference ? describe(*verification.first_difference) : Json()}};
}

}  // namespace

Counters& Counters::operator+=(const Counters& more) {
  for (const auto& [key, counter] : kCounts) this->*counter += more.*counter;
  kernel_ms += more.kernel_ms;
  return *this;
}

std::string to_json_text(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string to_json(const Report& report) {
  Json methods = Json::array();
  for (const Decision& decision : report.methods) {
    Json method = {{"class", decision.class_name},
                   {"name", decision.name},
                   {"descriptor", decision.descriptor},
                   {"verdict", decision.reason ? "Rejected" : "Eligible"},
                   {"reason", text_or_null(decision.reason)},
                   {"detail", decision.detail}};
    for (const auto& [key, counter] : kCounts) method[key] = decision.counters.*counter;
    method["kernel_ms"] = decision.counters.kernel_ms;
    methods.push_back(std::move(method));
  }
  const Json root = {{"schema", kSchema},
                     {"pid", getpid()},
                     {"device", text_or_null(report.device)},
                     {"device_ordinal", report.device ? Json(report.device_ordinal) : Json()},
                     {"bytes_to_device", report.bytes_to_device},
                     {"bytes_to_host", report.bytes_to_host},
                     {"verification", report.verification ? describe(*report.verification) : Json()},
                     {"methods", std::move(methods)}};
  return root.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace craton::offload
