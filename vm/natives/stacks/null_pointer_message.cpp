// The helpful message of a NullPointerException: what could not be done, and what was null. Programs and their tests
// compare these, so the wording is the one that they know from HotSpot.
#include <fmt/core.h>

#include <array>
#include <optional>
#include <string>

#include "vm/jdk/strings.hpp"
#include "vm/jdk/throwables.hpp"
#include "vm/jni/entry.hpp"
#include "vm/natives/stacks/operand_origins.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm::jdk {
namespace {

using classfile::Instruction;
using classfile::MemberRef;
using classfile::Opcode;

// How many fields and arrays deep an expression is spelt out.
constexpr int kMaxDetail = 5;

constexpr std::string_view kLangPackage = "java.lang.";

std::string holder_name(const MemberRef& member) {
  const std::string name = classfile::binary_name(member.class_name);
  return name == "java.lang.Object" || name == "java.lang.String" ? name.substr(kLangPackage.size()) : name;
}

std::string parameter_type_name(std::string_view descriptor) {
  const std::string name = classfile::source_name(descriptor);
  const bool is_shortened = name.starts_with("java.lang.Object") || name.starts_with("java.lang.String");
  return is_shortened ? name.substr(kLangPackage.size()) : name;
}

std::string call_text(const MemberRef& method) {
  std::string parameters;
  classfile::for_each_parameter(method.descriptor, [&](std::string_view parameter) {
    parameters += (parameters.empty() ? "" : ", ") + parameter_type_name(parameter);
  });
  return fmt::format("{}.{}({})", holder_name(method), method.name, parameters);
}

std::string_view array_kind(Opcode opcode, Opcode first) {
  constexpr std::array<std::string_view, 8> kKinds = {"int",    "long",         "float", "double",
                                                      "object", "byte/boolean", "char",  "short"};
  return kKinds[static_cast<size_t>(opcode) - static_cast<size_t>(first)];
}

// Nothing for an instruction that cannot meet a null. An exception made with `new` points at its constructor's call.
std::optional<std::string> failed_action(const Instruction& instruction, const classfile::ConstantPool& pool) {
  const Opcode opcode = instruction.opcode;
  if (opcode >= Opcode::Iaload && opcode <= Opcode::Saload) {
    return fmt::format("load from {} array", array_kind(opcode, Opcode::Iaload));
  }
  if (opcode >= Opcode::Iastore && opcode <= Opcode::Sastore) {
    return fmt::format("store to {} array", array_kind(opcode, Opcode::Iastore));
  }
  switch (opcode) {
    case Opcode::Arraylength: return "read the array length";
    case Opcode::Athrow: return "throw exception";
    case Opcode::Monitorenter: return "enter synchronized block";
    case Opcode::Monitorexit: return "exit synchronized block";
    case Opcode::Getfield: return fmt::format("read field \"{}\"", pool.member(instruction.index).name);
    case Opcode::Putfield: return fmt::format("assign field \"{}\"", pool.member(instruction.index).name);
    case Opcode::Invokevirtual:
    case Opcode::Invokespecial:
    case Opcode::Invokeinterface: {
      const MemberRef method = pool.member(instruction.index);
      if (method.name == "<init>") return std::nullopt;
      return fmt::format("invoke \"{}\"", call_text(method));
    }
    default: return std::nullopt;
  }
}

// Spells the origin of a value as source code. The text is empty where it cannot.
class ExpressionPrinter {
 public:
  explicit ExpressionPrinter(const Method& method) : method_(method), file_(method.file()) {}

  std::string print(const Origin* origin, int detail = kMaxDetail) {
    if (origin == nullptr || detail == 0 || ++parts_ > kMaxParts) return {};
    const Instruction& instruction = origin->instruction;
    if (is_invocation(instruction.opcode)) return call_text(file_.pool.member(instruction.index));
    switch (instruction.opcode) {
      case Opcode::AconstNull: return "null";
      case Opcode::Sipush: return std::to_string(instruction.value);
      case Opcode::Iload:
      case Opcode::Aload: return local_name(*origin);
      case Opcode::Iaload:
      case Opcode::Aaload: {
        const std::string array = print(origin->container, detail - 1);
        const std::string index = print(origin->index, detail);
        return fmt::format("{}[{}]", array.empty() ? "<array>" : array, index.empty() ? "..." : index);
      }
      case Opcode::Getstatic: {
        const MemberRef field = file_.pool.member(instruction.index);
        return fmt::format("{}.{}", holder_name(field), field.name);
      }
      case Opcode::Getfield: {
        const std::string object = print(origin->container, detail - 1);
        return fmt::format("{}{}{}", object, object.empty() ? "" : ".", file_.pool.member(instruction.index).name);
      }
      default: return {};
    }
  }

 private:
  // Indices nest without using up detail, so the whole has a limit too.
  static constexpr int kMaxParts = 100;

  std::string local_name(const Origin& load) const {
    const uint16_t local = load.instruction.index;
    if (const auto name = file_.local_name(*method_.info->code, local, load.instruction.bci)) return std::string(*name);
    if (load.is_original_local) {
      int slot = method_.is_static() ? 0 : 1;
      if (local < slot) return "this";
      int number = 0;
      for (const std::string_view parameter : classfile::split_method_descriptor(method_.descriptor).parameters) {
        ++number;
        slot += classfile::slot_count(classfile::type_of(parameter));
        if (local < slot) return fmt::format("<parameter{}>", number);
      }
    }
    return fmt::format("<local{}>", local);
  }

  const Method& method_;
  const classfile::ClassFile& file_;
  int parts_ = 0;
};

std::optional<std::string> explain(StackEntry site) {
  const Method& method = *site.method;
  if (method.info == nullptr || !method.info->code) return std::nullopt;
  const classfile::Code& code = *method.info->code;
  const classfile::ConstantPool& pool = method.pool();
  const Instruction instruction = classfile::decode(code.bytecode, site.bci);
  const std::optional<std::string> action = failed_action(instruction, pool);
  if (!action) return std::nullopt;

  // Whatever the instruction, the reference that it needs is its deepest operand.
  OperandOrigins origins(code, pool);
  const Origin* origin = origins.find(site.bci, classfile::stack_effect(instruction, pool).pops - 1);
  const std::string culprit = ExpressionPrinter(method).print(origin);
  if (culprit.empty()) return "Cannot " + *action;
  return fmt::format("Cannot {} because {}\"{}\" is null", *action,
                     is_invocation(origin->instruction.opcode) ? "the return value of " : "", culprit);
}

}  // namespace

extern "C" JNIEXPORT jstring JVM_GetExtendedNPEMessage(JNIEnv* env, jthrowable exception) {
  return jni::enter(env, [&](Thread& thread) -> Object* {
    if (!options().explains_null_pointers) return nullptr;
    const Backtrace trace = backtrace_of(non_null(thread, jni::object_of(exception)));
    if (trace.entries.empty() || trace.starts_in_hidden_frame) return nullptr;
    const std::optional<std::string> message = explain(trace.entries.front());
    return message ? new_string(thread, *message) : nullptr;
  });
}

}  // namespace craton::vm::jdk
