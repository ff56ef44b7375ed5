#include "cuda-sim/driver/settings.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>

#include "cuda-sim/base/text.hpp"

namespace craton::sim {
namespace {

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

// One environment variable. An empty one counts as unset.
class Switch {
 public:
  explicit Switch(const char* name) : name_(name) {
    if (const char* value = std::getenv(name)) text_ = trim(value);
  }

  std::string_view text() const { return text_; }

  std::vector<std::string_view> items() const {
    return text_.empty() ? std::vector<std::string_view>() : split(text_, ',');
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    throw std::invalid_argument(fmt::format("{}={}: expected {}", name_, text_, expected));
  }

  uint64_t parse_number(std::string_view digits) const {
    digits = trim(digits);
    uint64_t value = 0;
    auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc() || end != digits.end()) refuse(fmt::format("a whole number in place of '{}'", digits));
    return value;
  }

  uint64_t number_or(uint64_t fallback) const { return text_.empty() ? fallback : parse_number(text_); }

  // Whether the value is `other`, where the only alternative is the default, `usual`.
  bool chooses(std::string_view other, std::string_view usual) const {
    std::string word = lower_case(text_);
    if (!word.empty() && word != other && word != usual) refuse(fmt::format("{} or {}", usual, other));
    return word == other;
  }

 private:
  const char* name_;
  std::string_view text_;
};

bool is_function(std::string_view name) {
  static constexpr std::string_view kFunctions[] = {
#define CUDA_SIM_FUNCTION(name, ...) #name,
#include "cuda-sim/base/functions.def"
#undef CUDA_SIM_FUNCTION
  };
  return std::ranges::find(kFunctions, name, injection_name) != std::end(kFunctions);
}

std::vector<Injection> read_injections() {
  Switch fail("CUDA_SIM_FAIL");
  std::vector<Injection> injections;
  for (std::string_view item : fail.items()) {
    std::vector<std::string_view> fields = split(item, ':');
    if (fields.size() != 3) fail.refuse("FUNCTION:N:CODE");
    std::string function = injection_name(trim(fields[0]));
    if (function != "*" && !is_function(function)) fail.refuse("* or the name of a driver function");
    uint64_t nth = fail.parse_number(fields[1]);
    uint64_t code = fail.parse_number(fields[2]);
    if (nth == 0) fail.refuse("a call number from 1");
    if (code == 0 || code > CUDA_ERROR_UNKNOWN) fail.refuse("an error code from 1 to 999");
    injections.push_back({function, nth, static_cast<CUresult>(code)});
  }
  return injections;
}

std::vector<const Profile*> read_devices() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible != nullptr && (*visible == '\0' || *visible == '-')) return {};
  Switch devices("CUDA_SIM_DEVICE");
  if (devices.text().empty()) return {&kProfiles.back()};
  std::vector<const Profile*> profiles;
  for (std::string_view item : devices.items()) {
    const Profile* profile = std::ranges::find(kProfiles, lower_case(trim(item)), &Profile::name);
    if (profile == kProfiles.end()) devices.refuse("sm_70, sm_75 or sm_90, or several with commas");
    profiles.push_back(profile);
  }
  return profiles;
}

std::string read_statistics_file() {
  std::string path(Switch("CUDA_SIM_STATS").text());
  if (const size_t mark = path.find("%p"); mark != std::string::npos) path.replace(mark, 2, std::to_string(getpid()));
  return path;
}

std::string read_ptxas() {
  Switch ptxas("CUDA_SIM_PTXAS");
  if (lower_case(ptxas.text()) == "off") return "";
  if (!ptxas.text().empty()) {
    std::string program(ptxas.text());
    if (access(program.c_str(), X_OK) != 0) ptxas.refuse("off, or the path of ptxas");
    return program;
  }
  for (std::string_view folder : split(Switch("PATH").text(), ':')) {
    std::string program = fmt::format("{}/ptxas", folder);
    if (access(program.c_str(), X_OK) == 0) return program;
  }
  return "";
}

}  // namespace

std::string injection_name(std::string_view function) { return lower_case(function.substr(0, function.find('_'))); }

Settings Settings::from_environment() {
  Settings settings;
  settings.statistics_file = read_statistics_file();
  settings.injections = read_injections();
  settings.memory_bytes = Switch("CUDA_SIM_MEMORY").number_or(settings.memory_bytes);
  settings.seed = Switch("CUDA_SIM_SEED").number_or(settings.seed);
  const Switch watchdog("CUDA_SIM_WATCHDOG");
  settings.watchdog_instructions = watchdog.number_or(settings.watchdog_instructions);
  settings.has_watchdog = !watchdog.text().empty();
  settings.start_millis = Switch("CUDA_SIM_START_MS").number_or(0);
  settings.is_capturing = Switch("CUDA_SIM_CAPTURE").chooses("on", "off");
  if (const Switch corrupt("CUDA_SIM_CORRUPT"); !corrupt.text().empty()) settings.corrupt_byte = corrupt.number_or(0);
  settings.eager = Switch("CUDA_SIM_STREAMS").chooses("eager", "deferred");
  settings.random_nans = Switch("CUDA_SIM_NAN").chooses("random", "fixed");
  settings.devices = read_devices();
  settings.ptxas = read_ptxas();
  return settings;
}

}  // namespace craton::sim
