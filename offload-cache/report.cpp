#include "offload-cache/report.hpp"

#include <nlohmann/json.hpp>

namespace craton::offload {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kSchema = 1;

Json text_or_null(const std::optional<std::string>& text) { return text ? Json(*text) : Json(); }

}  // namespace

std::string to_json(const Report& report) {
  Json methods = Json::array();
  for (const Decision& decision : report.methods) {
    const Counters& counters = decision.counters;
    methods.push_back({{"class", decision.class_name},
                       {"name", decision.name},
                       {"descriptor", decision.descriptor},
                       {"verdict", decision.reason ? "Rejected" : "Eligible"},
                       {"reason", text_or_null(decision.reason)},
                       {"detail", decision.detail},
                       {"gpu_launches", counters.gpu_launches},
                       {"cpu_parallel_runs", counters.cpu_parallel_runs},
                       {"deopts", counters.deopts},
                       {"guard_failures", counters.guard_failures},
                       {"compiles", counters.compiles},
                       {"kernel_ms", counters.kernel_ms}});
  }
  const Json root = {{"schema", kSchema},
                     {"device", text_or_null(report.device)},
                     {"bytes_to_device", report.bytes_to_device},
                     {"bytes_to_host", report.bytes_to_host},
                     {"methods", std::move(methods)}};
  return root.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace craton::offload
