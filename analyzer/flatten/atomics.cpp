// The classes of java.util.concurrent.atomic.

#include "ir/inlining/atomics.hpp"

#include "analyzer/flatten/translator.hpp"

namespace craton::analyzer::flat {

// The offset is in a static field, whose value is not known here. But a class of the JDK's that passes `this` to Unsafe
// means a field of its own, and the atomics have only one.
std::optional<Value> Translator::access_own_field(ir::Intrinsic::Kind kind, Values arguments) {
  const Value& object = arguments[1];
  const std::vector<Field>& fields = heap_.fields_of(top_->method.holder);
  if (top_->arguments.empty() || top_->method.is(classfile::kStatic) || object != top_->arguments[0] ||
      may_be_shared(object) || fields.size() != 1) {
    return std::nullopt;
  }
  return ir::access_virtual_field(code_, heap_, origin(), kind, object, fields[0], arguments.subspan(3));
}

}  // namespace craton::analyzer::flat
