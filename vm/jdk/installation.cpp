#include "vm/jdk/installation.hpp"

#include <dlfcn.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <span>
#include <sstream>

#include "support/machine.hpp"
#include "vm/jdk/releases.hpp"

namespace craton::vm::jdk {
namespace {

namespace fs = std::filesystem;

// libjimage's interface, for which the JDK ships no header.
struct Image {
  void* file = nullptr;
  const char* (*package_to_module)(void* file, const char* package) = nullptr;
  int64_t (*find_resource)(void* file, const char* module, const char* version, const char* name,
                           int64_t* size) = nullptr;
  int64_t (*get_resource)(void* file, int64_t location, char* buffer, int64_t size) = nullptr;
};

auto& opened = *new Installation;
void* libjava_handle = nullptr;
Image image;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string home_of_java_on_path() {
  std::istringstream folders(environment("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::error_code error;
    const fs::path java = fs::canonical(fs::path(folder) / "java", error);
    if (!error && access(java.c_str(), X_OK) == 0) return java.parent_path().parent_path();
  }
  return {};
}

std::string read_version(const fs::path& home) {
  constexpr std::string_view kKey = "JAVA_VERSION=\"";
  std::ifstream release(home / "release");
  for (std::string line; std::getline(release, line);) {
    if (line.starts_with(kKey)) return line.substr(kKey.size(), line.find('"', kKey.size()) - kKey.size());
  }
  return {};
}

int feature_of(const std::string& version) { return static_cast<int>(std::strtol(version.c_str(), nullptr, 10)); }

bool is_supported(const std::string& version) {
  return std::ranges::count(kSupportedFeatures, feature_of(version)) > 0;
}

std::string advice() {
  std::set<std::string> installed;
  std::error_code error;
  for (const fs::directory_entry& home : fs::directory_iterator("/usr/lib/jvm", error)) {
    if (!home.is_symlink(error) && is_supported(read_version(home))) installed.insert(home.path());
  }
  return fmt::format("name an OpenJDK {} or {} with --java-home or JAVA_HOME{}{}",
                     fmt::join(std::span(kSupportedFeatures).first<kSupportedFeatures.size() - 1>(), ", "),
                     kSupportedFeatures.back(), installed.empty() ? "" : ", such as ", fmt::join(installed, " or "));
}

Result<void*> open_library(const fs::path& path, int scope) {
  void* handle = dlopen(path.c_str(), RTLD_NOW | scope);
  if (handle == nullptr) return Error{fmt::format("cannot load {}: {}", path.string(), dlerror())};
  return handle;
}

Dl_info library_holding(const void* address) {
  Dl_info library{};
  dladdr(address, &library);
  return library;
}

template <typename Function>
bool find_function(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
  return function != nullptr;
}

Result<void> open_image(const fs::path& lib) {
  const Result<void*> library = open_library(lib / "libjimage.so", RTLD_LOCAL);
  if (!library) return library.error();
  // libjimage maps the whole file, and crashes later if that has failed.
  CRATON_TRY(check_room_to_map(lib / "modules", 0));
  void* (*open)(const char* path, int32_t* error) = nullptr;
  if (find_function(*library, "JIMAGE_Open", open) &&
      find_function(*library, "JIMAGE_PackageToModule", image.package_to_module) &&
      find_function(*library, "JIMAGE_FindResource", image.find_resource) &&
      find_function(*library, "JIMAGE_GetResource", image.get_resource)) {
    int32_t error = 0;
    image.file = open((lib / "modules").c_str(), &error);
  }
  if (image.file == nullptr) return Error{fmt::format("cannot open the class image {}", (lib / "modules").string())};
  return {};
}

}  // namespace

Result<Installation> find_installation(const std::string& java_home) {
  std::string home = java_home;
  std::string_view origin = "the chosen Java home";
  if (home.empty()) {
    home = environment("JAVA_HOME");
    origin = "JAVA_HOME";
  }
  if (home.empty()) {
    home = home_of_java_on_path();
    origin = "the home of the java on PATH";
  }
  if (home.empty()) return Error{"no JDK found: " + advice()};

  std::error_code error;
  const fs::path real_home = fs::canonical(home, error);
  const std::string version = error ? "" : read_version(real_home);
  if (version.empty())
    return Error{fmt::format("{}, {}, is not a JDK (it has no release file): {}", origin, home, advice())};
  if (!is_supported(version)) {
    return Error{fmt::format("{}, {}, is JDK {}, which is not supported: {}", origin, home, version, advice())};
  }
  return Installation{real_home, version, feature_of(version)};
}

Result<void> open_installation(Installation installation) {
  // The JDK's libraries ask for a libjvm.so. The shim has that name, and leads them to this library's symbols.
  const Dl_info self = library_holding(&image);
  CRATON_TRY(open_library(fs::path(self.dli_fname).parent_path() / "cratonvm/server/libjvm.so", RTLD_GLOBAL));
  const fs::path lib = fs::path(installation.home) / "lib";
  const Result<void*> java = open_library(lib / "libjava.so", RTLD_LOCAL);
  if (!java) return java.error();
  const Dl_info bound = library_holding(dlsym(*java, "JVM_NanoTime"));
  if (bound.dli_fbase != self.dli_fbase) {
    return Error{fmt::format("this process has already loaded another JVM, {}", bound.dli_fname)};
  }
  CRATON_TRY(open_image(lib));
  libjava_handle = *java;
  opened = std::move(installation);
  return {};
}

const Installation& installation() { return opened; }

void* libjava() { return libjava_handle; }

std::string_view image_module_of(std::string_view package) {
  const char* module = image.package_to_module(image.file, std::string(package).c_str());
  return module != nullptr ? module : "";
}

std::optional<std::vector<uint8_t>> read_image_class(const std::string& module, std::string_view class_name) {
  int64_t size = 0;
  const std::string resource = std::string(class_name) + ".class";
  const int64_t location = image.find_resource(image.file, module.c_str(), "9.0", resource.c_str(), &size);
  if (location == 0) return std::nullopt;
  std::vector<uint8_t> bytes(size);
  image.get_resource(image.file, location, reinterpret_cast<char*>(bytes.data()), size);
  return bytes;
}

}  // namespace craton::vm::jdk
