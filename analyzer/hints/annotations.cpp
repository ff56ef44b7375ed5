#include "analyzer/hints/annotations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "classfile/annotations.hpp"
#include "classfile/descriptor.hpp"

namespace craton::analyzer {
namespace {

using classfile::Annotation;
using classfile::AnnotationValue;

// STRICT lifts no rule.
constexpr std::pair<std::string_view, bool Hints::*> kHints[] = {{"STRICT", nullptr},
                                                                 {"ALLOW_ALLOCATION", &Hints::allocation},
                                                                 {"ALLOW_DIV_BY_ZERO", &Hints::div_by_zero},
                                                                 {"ALLOW_INTRINSIC_CALLS", &Hints::intrinsic_calls},
                                                                 {"ALLOW_FP_REASSOCIATION", &Hints::fp_reassociation},
                                                                 {"AUTO", &Hints::automatic}};

int32_t integer(const Annotation& annotation, std::string_view name) {
  const AnnotationValue* value = annotation.find(name);
  return value != nullptr ? static_cast<int32_t>(value->integer) : 0;
}

std::string_view text(const Annotation& annotation, std::string_view name) {
  const AnnotationValue* value = annotation.find(name);
  return value != nullptr ? value->text : "";
}

// `admit` is one hint or an array of them, depending on the jar that the class was compiled against.
void add_hints(const AnnotationValue& admit, Hints& hints) {
  hints.add(admit.text);
  for (const AnnotationValue& item : admit.children) add_hints(item, hints);
}

LaunchHints launch_hints(const Annotation& kernel) {
  LaunchHints hints = {.block_x = integer(kernel, "blockX"),
                       .block_y = integer(kernel, "blockY"),
                       .block_z = integer(kernel, "blockZ"),
                       .shared_bytes = integer(kernel, "sharedBytes")};
  if (text(kernel, "grid") == "ROW_PER_THREAD") hints.grid = GridShape::RowPerThread;
  if (text(kernel, "grid") == "BLOCK_REDUCTION") hints.grid = GridShape::BlockReduction;
  return hints;
}

void add_specialized(int64_t number, const classfile::MethodInfo& method, MethodAnnotations& result) {
  const auto remark = [&](std::string_view what) {
    result.remarks.push_back(fmt::format("specialize names parameter {}{}", number, what));
  };
  const std::vector<std::string_view> parameters = classfile::split_method_descriptor(method.descriptor).parameters;
  if (number < 1 || number > std::ssize(parameters)) {
    return remark(fmt::format(", but the method has {}, counted from 1; it is ignored", parameters.size()));
  }
  const std::string_view parameter = parameters[number - 1];
  if (parameter.starts_with('L')) return remark(", which is an object; it is ignored");
  uint32_t slot = (method.access & classfile::kStatic) != 0 ? 0 : 1;
  for (int64_t i = 0; i < number - 1; ++i) slot += classfile::slot_count(classfile::type_of(parameters[i]));
  if (std::ranges::count(result.specialized_slots, slot) != 0) return remark(" again; it counts once");
  if (parameter.starts_with('[')) remark(", which is an array; its length is compiled in, and not its elements");
  result.specialized_slots.push_back(slot);
}

}  // namespace

void Hints::add(std::string_view name) {
  for (const auto& [known, rule] : kHints) {
    if (known == name && rule != nullptr) this->*rule = true;
  }
}

std::vector<std::string_view> hint_names() {
  std::vector<std::string_view> names;
  for (const auto& [name, rule] : kHints) names.push_back(name);
  return names;
}

MethodAnnotations read_method_annotations(const classfile::ClassFile& owner, const classfile::MethodInfo& method) {
  MethodAnnotations result;
  if (const auto exclusion = find_annotation(owner.pool, method.attributes, "Lcraton/gpu/GpuExclude;")) {
    result.excluded = text(*exclusion, "reason");
  }
  const std::optional<Annotation> kernel = find_annotation(owner.pool, method.attributes, "Lcraton/gpu/GpuKernel;");
  if (!kernel) return result;
  result.kernel = true;
  result.hints.launch = launch_hints(*kernel);
  if (const AnnotationValue* admit = kernel->find("admit")) add_hints(*admit, result.hints);
  if (const AnnotationValue* specialize = kernel->find("specialize")) {
    for (const AnnotationValue& item : specialize->children) add_specialized(item.integer, method, result);
  }
  return result;
}

std::optional<int32_t> read_warmup(const classfile::ClassFile& file) {
  const std::optional<Annotation> enabling = find_annotation(file.pool, file.attributes, "Lcraton/gpu/EnableGpuAsync;");
  return enabling ? std::optional(integer(*enabling, "warmup")) : std::nullopt;
}

}  // namespace craton::analyzer
