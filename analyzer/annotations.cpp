#include "analyzer/annotations.hpp"

#include "classfile/annotations.hpp"

namespace craton::analyzer {
namespace {

using classfile::Annotation;
using classfile::AnnotationValue;

std::vector<Annotation> annotations_in(const classfile::ClassFile& file, const classfile::Attributes& attributes) {
  Result<std::vector<Annotation>> annotations = classfile::read_annotations(file.pool, attributes);
  return annotations ? std::move(*annotations) : std::vector<Annotation>{};
}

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
  hints.allocation |= admit.text == "ALLOW_ALLOCATION";
  hints.div_by_zero |= admit.text == "ALLOW_DIV_BY_ZERO";
  hints.intrinsic_calls |= admit.text == "ALLOW_INTRINSIC_CALLS";
  hints.fp_reassociation |= admit.text == "ALLOW_FP_REASSOCIATION";
  hints.automatic |= admit.text == "AUTO";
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

}  // namespace

MethodAnnotations read_method_annotations(const classfile::ClassFile& owner, const classfile::MethodInfo& method) {
  MethodAnnotations result;
  for (const Annotation& annotation : annotations_in(owner, method.attributes)) {
    if (annotation.descriptor == "Lcraton/gpu/GpuExclude;") result.excluded = text(annotation, "reason");
    if (annotation.descriptor != "Lcraton/gpu/GpuKernel;") continue;
    result.kernel = true;
    result.launch = launch_hints(annotation);
    if (const AnnotationValue* admit = annotation.find("admit")) add_hints(*admit, result.hints);
  }
  return result;
}

std::optional<int32_t> read_warmup(const classfile::ClassFile& file) {
  for (const Annotation& annotation : annotations_in(file, file.attributes)) {
    if (annotation.descriptor == "Lcraton/gpu/EnableGpuAsync;") return integer(annotation, "warmup");
  }
  return std::nullopt;
}

}  // namespace craton::analyzer
