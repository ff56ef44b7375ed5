// What the VM was started with, as Java sees it: system properties, arguments and assertion switches.

#include <algorithm>
#include <cstdio>

#include "vm/jdk/properties.hpp"
#include "vm/loader/loader.hpp"
#include "vm/natives/exports.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm::jdk {
namespace {

constexpr std::string_view kDirectivesName = "java/lang/AssertionStatusDirectives";
constinit const KnownClass kDirectives{kDirectivesName};
constinit const KnownField<Array*> kClassNames{kDirectivesName, "classes"};
constinit const KnownField<Array*> kClassSwitches{kDirectivesName, "classEnabled"};
constinit const KnownField<Array*> kPackageNames{kDirectivesName, "packages"};
constinit const KnownField<Array*> kPackageSwitches{kDirectivesName, "packageEnabled"};
constinit const KnownField<bool> kDefaultSwitch{kDirectivesName, "deflt"};
constinit const KnownMethod kSetProperty{"java/util/Properties", "setProperty"};

// Keys and values in turn.
Array* system_properties(Thread& thread) {
  const std::vector<Property> properties = initial_properties();
  std::vector<std::string_view> flat;
  for (const auto& [key, value] : properties) flat.insert(flat.end(), {key, value});
  return string_array(thread, flat);
}

Array* vm_arguments(Thread& thread) { return string_array(thread, options().arguments); }

Object* add_agent_properties(Thread& thread, Object* properties) {
  const auto set = [&](std::string_view key, std::string_view value) {
    kSetProperty.call_virtual(thread, properties, new_string(thread, key), new_string(thread, value));
  };
  set("sun.jvm.args", joined_vm_arguments());
  for (const auto& [key, value] : options().properties) {
    if (key == "sun.java.command") set(key, value);
  }
  return properties;
}

Object* temporary_directory(Thread& thread) { return new_string(thread, P_tmpdir); }

const AssertionRule* last_rule_for(std::string_view name, bool is_package) {
  const std::vector<AssertionRule>& rules = options().assertion_rules;
  const auto found = std::find_if(rules.rbegin(), rules.rend(), [&](const AssertionRule& rule) {
    return rule.is_package == is_package && rule.name == name;
  });
  return found != rules.rend() ? &*found : nullptr;
}

// A rule for the class wins, then one for the nearest package. The unnamed package encloses no other.
bool asserts(Thread& /*thread*/, Class& klass) {
  if (klass.file == nullptr) return false;
  const AssertionRule* rule = last_rule_for(klass.java_name(), false);
  for (std::string_view scope = klass.name; rule == nullptr && !scope.empty();) {
    scope = classfile::package_of(scope);
    if (!scope.empty() || classfile::package_of(klass.name).empty()) {
      rule = last_rule_for(classfile::binary_name(scope), true);
    }
  }
  if (rule != nullptr) return rule->enabled;
  return klass.loader->is_boot() ? options().system_assertions : options().user_assertions;
}

void list_rules(Thread& thread, Object* directives, bool of_packages) {
  std::vector<std::string_view> names;
  std::vector<uint8_t> switches;
  for (const AssertionRule& rule : options().assertion_rules) {
    if (rule.is_package != of_packages) continue;
    names.push_back(rule.name);
    switches.push_back(rule.enabled ? 1 : 0);
  }
  (of_packages ? kPackageSwitches : kClassSwitches).set(directives, primitive_array(thread, Type::Boolean, switches));
  (of_packages ? kPackageNames : kClassNames).set(directives, string_array(thread, names));
}

Object* assertion_directives(Thread& thread) {
  Object* directives = kDirectives.allocate(thread);
  list_rules(thread, directives, false);
  list_rules(thread, directives, true);
  kDefaultSwitch.set(directives, options().user_assertions);
  return directives;
}

}  // namespace

extern "C" {
JNIEXPORT jobject JVM_GetProperties(JNIEnv* env) { return run<system_properties>(env); }
JNIEXPORT jobject JVM_GetVmArguments(JNIEnv* env) { return run<vm_arguments>(env); }
JNIEXPORT jobject JVM_InitAgentProperties(JNIEnv* env, jobject properties) {
  return run<add_agent_properties>(env, properties);
}
JNIEXPORT jboolean JVM_PrintWarningAtDynamicAgentLoad() { return !options().allows_dynamic_agents.has_value(); }
JNIEXPORT jboolean JVM_IsPreviewEnabled() { return options().enable_preview; }
JNIEXPORT jstring JVM_GetTemporaryDirectory(JNIEnv* env) { return run<temporary_directory>(env); }
JNIEXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv* env, jclass /*unused*/, jclass klass) {
  return run<asserts>(env, klass);
}
JNIEXPORT jobject JVM_AssertionStatusDirectives(JNIEnv* env, jclass /*loader*/) {
  return run<assertion_directives>(env);
}
}

}  // namespace craton::vm::jdk
