#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/result.hpp"

namespace craton::vm::jdk {

// An OpenJDK on disk.
struct Installation {
  std::string home;
  std::string version;  // As in "17.0.15".
  int feature = 0;      // As in 17.
};

// The JDK in `java_home`, or if that is empty in JAVA_HOME, else the one whose java is on PATH. Loads nothing.
Result<Installation> find_installation(const std::string& java_home);

// Loads the libjvm.so shim, libjava and libjimage, and opens the class image.
Result<void> open_installation(Installation installation);

// All of these need an open installation.
const Installation& installation();
void* libjava();  // Its dlopen handle.
// The module of the image that holds a package, or empty.
std::string_view image_module_of(std::string_view package);
std::optional<std::vector<uint8_t>> read_image_class(const std::string& module, std::string_view class_name);

}  // namespace craton::vm::jdk
