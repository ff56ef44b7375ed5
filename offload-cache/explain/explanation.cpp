#include "offload-cache/explain/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <nlohmann/json.hpp>

#include "classfile/modified_utf8.hpp"

namespace craton::offload {
namespace {

using classfile::to_standard_utf8;
using Json = nlohmann::ordered_json;
using Kind = Finding::Kind;
using Verdict = Finding::Verdict;

constexpr int kSchema = 1;
constexpr const char* kKinds[] = {"loop", "stream", "method"};
constexpr const char* kRules[] = {"strict", "auto"};
constexpr const char* kVerdicts[] = {"Eligible", "Enclosed", "Rejected", "Excluded"};

const char* name_of(Kind kind) { return kKinds[static_cast<size_t>(kind)]; }
const char* name_of(Verdict verdict) { return kVerdicts[static_cast<size_t>(verdict)]; }

struct Tally {
  size_t found = 0;
  size_t admitted = 0;
};

struct Totals {
  Tally loops;
  Tally streams;
  std::vector<std::pair<std::string_view, int64_t>> reasons;  // The commonest first.
};

Totals add_up(const Explanation& explanation) {
  std::map<Kind, Tally> tallies;
  std::map<std::string_view, int64_t> reasons;
  for (const ExplainedMethod& method : explanation.methods) {
    for (const Finding& finding : method.findings) {
      ++tallies[finding.kind].found;
      tallies[finding.kind].admitted += finding.verdict == Verdict::Eligible || finding.verdict == Verdict::Enclosed;
      if (finding.rejection) ++reasons[analyzer::name_of(finding.rejection->reason)];
    }
  }
  Totals totals = {tallies[Kind::Loop], tallies[Kind::Stream], {reasons.begin(), reasons.end()}};
  std::ranges::sort(totals.reasons, {}, [](const auto& each) { return std::pair(-each.second, each.first); });
  return totals;
}

std::string as_text(const Finding& finding) {
  std::string text = fmt::format("  {}: {}: {}", finding.where, name_of(finding.kind), name_of(finding.verdict));
  if (!finding.rejection) return text + (finding.detail.empty() ? "\n" : "(" + finding.detail + ")\n");
  const auto& [reason, where, cause, fix] = *finding.rejection;
  return fmt::format("{}({})\n    cause: {}, {}\n    fix:   {}\n", text, analyzer::name_of(reason), where, cause, fix);
}

std::string summary_of(const Explanation& explanation) {
  const auto [loops, streams, counts] = add_up(explanation);
  std::string text = fmt::format("Classes read: {}. Loops admitted: {} of {}. Parallel streams admitted: {} of {}.\n",
                                 explanation.classes, loops.admitted, loops.found, streams.admitted, streams.found);
  std::vector<std::string> reasons;
  reasons.reserve(counts.size());
  for (const auto& [reason, count] : counts) reasons.push_back(fmt::format("{} {}", reason, count));
  if (!reasons.empty()) text += fmt::format("Rejected for: {}.\n", fmt::join(reasons, ", "));
  if (explanation.admit == analyzer::Admit::Strict && loops.admitted < loops.found) {
    text += "These are the strict rules; --gpu-admit auto may admit more.\n";
  }
  for (const auto& [name, cause] : explanation.unreadable)
    text += fmt::format("error: cannot read {}: {}\n", name, cause);
  for (const ExplainedMethod& method : explanation.methods) {
    if (!method.breaks_its_promise()) continue;
    text += fmt::format("error: @GpuKernel {}.{}{} is rejected\n", method.class_name, method.name, method.descriptor);
  }
  return text;
}

// Null if the class file has no line numbers.
Json line_of(std::string_view where) {
  const std::string_view digits = where.substr(where.rfind(':') + 1);
  int line = 0;
  return std::from_chars(digits.begin(), digits.end(), line).ec == std::errc() ? Json(line) : Json();
}

Json as_json(const Finding& finding) {
  const std::optional<analyzer::Rejected>& rejection = finding.rejection;
  const auto text = [&](std::string analyzer::Rejected::* part) {
    return rejection ? Json(to_standard_utf8(*rejection.*part)) : Json();
  };
  return {{"kind", name_of(finding.kind)},
          {"where", to_standard_utf8(finding.where)},
          {"line", line_of(finding.where)},
          {"verdict", name_of(finding.verdict)},
          {"detail", to_standard_utf8(finding.detail)},
          {"reason", rejection ? Json(analyzer::name_of(rejection->reason)) : Json()},
          {"cause_where", text(&analyzer::Rejected::where)},
          {"cause", text(&analyzer::Rejected::cause)},
          {"fix", text(&analyzer::Rejected::fix)}};
}

Json as_json(const ExplainedMethod& method) {
  Json findings = Json::array();
  for (const Finding& finding : method.findings) findings.push_back(as_json(finding));
  return {{"class", to_standard_utf8(method.class_name)},
          {"name", to_standard_utf8(method.name)},
          {"descriptor", to_standard_utf8(method.descriptor)},
          {"gpu_kernel", method.is_kernel},
          {"findings", std::move(findings)}};
}

}  // namespace

bool ExplainedMethod::breaks_its_promise() const {
  return is_kernel && std::ranges::all_of(findings, [](const Finding& each) { return each.rejection.has_value(); });
}

size_t Explanation::rejected_kernels() const {
  return std::ranges::count_if(methods, &ExplainedMethod::breaks_its_promise);
}

std::string to_text(const Explanation& explanation) {
  std::string text;
  for (const ExplainedMethod& method : explanation.methods) {
    text += fmt::format("{}.{}{}{}\n", method.class_name, method.name, method.descriptor,
                        method.is_kernel ? " @GpuKernel" : "");
    for (const Finding& finding : method.findings) text += as_text(finding);
  }
  return to_standard_utf8(text + (text.empty() ? "" : "\n") + summary_of(explanation));
}

std::string to_json(const Explanation& explanation) {
  const auto [loops, streams, counts] = add_up(explanation);
  Json root = {{"schema", kSchema},
               {"admit", explanation.admit ? kRules[static_cast<size_t>(*explanation.admit)] : "default"},
               {"classes", explanation.classes},
               {"loops", loops.found},
               {"loops_admitted", loops.admitted},
               {"streams", streams.found},
               {"streams_admitted", streams.admitted},
               {"rejected_kernels", explanation.rejected_kernels()},
               {"reasons", Json::object()},
               {"unreadable", Json::array()},
               {"methods", Json::array()}};
  for (const auto& [reason, count] : counts) root["reasons"][std::string(reason)] = count;
  for (const auto& [name, cause] : explanation.unreadable) {
    root["unreadable"].push_back({{"class", to_standard_utf8(name)}, {"cause", to_standard_utf8(cause)}});
  }
  for (const ExplainedMethod& method : explanation.methods) root["methods"].push_back(as_json(method));
  return root.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace craton::offload
