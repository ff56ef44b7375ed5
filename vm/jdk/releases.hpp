#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

// The JDK releases whose class libraries this VM runs, and the numbers that depend on the one in use.
namespace craton::vm::jdk {

inline constexpr std::array kSupportedFeatures{17, 21, 25};

// All of these need an open installation.
bool since(int feature);
uint16_t newest_class_version();
int32_t newest_jni_version();

// The messages of two linkage errors, which the releases word differently.
std::string missing_field_message(std::string_view class_name, std::string_view name, std::string_view descriptor);
std::string unpermitted_subclass_message(std::string_view subclass, std::string_view relation, std::string_view sealed);

// What to do about a class file that is newer than the JDK in use.
std::string advice_on_class_version(uint16_t major_version);
// Logs that advice once, because the error that Java throws names only numbers.
void warn_of_newer_class(std::string_view name, uint16_t major_version);

}  // namespace craton::vm::jdk
