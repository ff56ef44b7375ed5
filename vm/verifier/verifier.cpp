#include "vm/verifier/verifier.hpp"

#include "classfile/byte_reader.hpp"
#include "vm/verifier/method.hpp"

namespace craton::vm {
namespace verifier {
namespace {

VerifyFailure locate(const Method& method, VerifyFailure::Kind kind, std::string_view cause) {
  std::string place =
      fmt::format("{}.{}{}", classfile::binary_name(method.file.name), method.info.name, method.info.descriptor);
  if (method.at) {
    place +=
        fmt::format(" at offset {} ({})", *method.at, classfile::kOpcodes[method.code.bytecode[*method.at]].mnemonic);
  }
  return {kind, fmt::format("{}: {}", place, cause)};
}

Result<void, VerifyFailure> verify_methods(const classfile::ClassFile& file, std::string_view name,
                                           ClassHierarchy& hierarchy, auto verify_types) {
  Budget budget;
  Types types(file, name, &hierarchy, budget);
  for (const classfile::MethodInfo& info : file.methods) {
    if (!info.code) continue;
    Method method{file, info, *info.code, types, budget};
    budget.start_method();
    try {
      check_static_constraints(method);
      verify_types(method);
    } catch (const VerifyFailure& failure) {
      return locate(method, failure.kind, failure.message);
    } catch (const classfile::Malformed& failure) {
      return locate(method, VerifyFailure::Kind::ClassFormatError, failure.message);
    }
  }
  return {};
}

}  // namespace

void throw_rejection(fmt::string_view format, fmt::format_args args) {
  throw VerifyFailure{VerifyFailure::Kind::VerifyError, fmt::vformat(format, args)};
}

}  // namespace verifier

Result<void, VerifyFailure> verify_class(const classfile::ClassFile& file, std::string_view name,
                                         ClassHierarchy& hierarchy) {
  if (file.major_version >= classfile::kJava6) {
    Result<void, VerifyFailure> checked = verifier::verify_methods(file, name, hierarchy, verifier::check_types);
    // Tools of Java 6's day rewrote code without its stack maps, so that version alone gets a second chance.
    if (checked || file.major_version > classfile::kJava6) return checked;
  }
  return verifier::verify_methods(file, name, hierarchy, verifier::infer_types);
}

std::map<uint32_t, int32_t> depths_after_subroutines(const classfile::ClassFile& file,
                                                     const classfile::MethodInfo& method) try {
  verifier::Budget budget;
  verifier::Types erased(file, file.name, nullptr, budget);
  verifier::Method subject{file, method, *method.code, erased, budget};
  check_static_constraints(subject);
  return infer_types(subject);
} catch (const VerifyFailure&) {
  return {};
} catch (const classfile::Malformed&) {
  return {};
}

}  // namespace craton::vm
