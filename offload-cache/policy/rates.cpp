#include "offload-cache/policy/rates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace craton::offload {
namespace {

struct Key {
  std::string_view name;
  double Rates::* rate;
};

constexpr Key kKeys[] = {{"bus", &Rates::bus_bytes_per_nano},        {"launch", &Rates::launch_micros},
                         {"gpu", &Rates::gpu_operations_per_nano},   {"gpu-memory", &Rates::gpu_bytes_per_nano},
                         {"core", &Rates::core_operations_per_nano}, {"memory", &Rates::host_bytes_per_nano}};

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace

std::string spell(const Rates& rates) {
  std::string text;
  for (const auto& [name, rate] : kKeys) text += fmt::format("{}{}={:.4g}", text.empty() ? "" : ",", name, rates.*rate);
  return text;
}

Result<Rates> parse_rates(std::string_view text) {
  Rates rates;
  for (size_t begin = 0, end = 0; begin <= text.size(); begin = end + 1) {
    end = std::min(text.find(',', begin), text.size());
    const std::string_view item = text.substr(begin, end - begin);
    const size_t equals = item.find('=');
    const Key* const key = std::ranges::find(kKeys, trimmed(item.substr(0, equals)), &Key::name);
    if (equals == std::string_view::npos || key == std::end(kKeys)) {
      return Error{"expected NAME=NUMBER, for bus, launch, gpu, gpu-memory, core or memory"};
    }
    const std::string_view number = trimmed(item.substr(equals + 1));
    double& rate = rates.*key->rate;
    const auto [stop, error] = std::from_chars(number.begin(), number.end(), rate);
    if (error != std::errc() || stop != number.end() || !std::isfinite(rate) || rate <= 0) {
      return Error{std::string(key->name) + " must be a number above 0"};
    }
  }
  return rates;
}

}  // namespace craton::offload
