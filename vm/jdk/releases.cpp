#include "vm/jdk/releases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "classfile/descriptor.hpp"
#include "classfile/modified_utf8.hpp"
#include "support/log.hpp"
#include "vm/jdk/installation.hpp"

namespace craton::vm::jdk {
namespace {

constexpr Logger kLog{"cratonvm"};
constexpr int kClassVersionOfFeatureZero = 44;

}  // namespace

bool since(int feature) { return installation().feature >= feature; }

uint16_t newest_class_version() { return installation().feature + kClassVersionOfFeatureZero; }

// A JNI version is the feature that last extended it.
int32_t newest_jni_version() { return (since(24) ? 24 : since(21) ? 21 : 10) << 16; }

std::string missing_field_message(std::string_view class_name, std::string_view name, std::string_view descriptor) {
  if (!since(21)) return std::string(name);
  return fmt::format("Class {} does not have member field '{} {}'", class_name, classfile::source_name(descriptor),
                     name);
}

std::string unpermitted_subclass_message(std::string_view subclass, std::string_view relation,
                                         std::string_view sealed) {
  if (!since(25)) return fmt::format("class {} cannot {} {}", subclass, relation, sealed);
  return fmt::format("Failed listed permitted subclass check: class {} is not a permitted subclass of {}", subclass,
                     sealed);
}

std::string advice_on_class_version(uint16_t major_version) {
  const int needed = major_version - kClassVersionOfFeatureZero;
  const int in_use = installation().feature;
  const auto* const enough = std::ranges::lower_bound(kSupportedFeatures, needed);
  const std::string choice = enough != kSupportedFeatures.end()
                                 ? fmt::format("name a JDK {} with --java-home or JAVA_HOME, or ", *enough)
                                 : fmt::format("cratonvm runs no JDK after {}, so ", kSupportedFeatures.back());
  return fmt::format("it was compiled for Java {} and this is JDK {}: {}compile it with --release {}", needed, in_use,
                     choice, in_use);
}

void warn_of_newer_class(std::string_view name, uint16_t major_version) {
  static std::atomic<bool> has_warned = false;
  if (has_warned.exchange(true)) return;
  kLog.log(LogLevel::Warn, "cannot load {}: {}", classfile::to_standard_utf8(classfile::binary_name(name)),
           advice_on_class_version(major_version));
}

}  // namespace craton::vm::jdk
