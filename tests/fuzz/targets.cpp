// The libFuzzer targets. --target=NAME chooses one; libFuzzer ignores options with two dashes.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <source_location>
#include <span>

#include "classfile/annotations.hpp"
#include "classfile/bytecode.hpp"
#include "classfile/class_path.hpp"
#include "classfile/modified_utf8.hpp"
#include "classfile/names.hpp"
#include "support/words.hpp"
#include "vm-cli/argument_file.hpp"
#include "vm/verifier/verifier.hpp"

namespace craton {
namespace {

using namespace classfile;

void require(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::fprintf(stderr, "%s:%u: this does not hold\n", where.file_name(), where.line());
  std::abort();
}

std::unique_ptr<ClassFile> parse(Bytes input, bool trusted = false) {
  auto parsed = parse_class({input.begin(), input.end()}, {.name = "T", .trusted = trusted});
  return parsed ? *std::move(parsed) : nullptr;
}

// Parses, and then reads whatever the VM may read without checking it again.
void fuzz_parser(Bytes input) {
  const bool structure_holds = parse(input, true) != nullptr;
  const std::unique_ptr<ClassFile> file = parse(input);
  if (!file) return;
  require(structure_holds);
  const ConstantPool& pool = file->pool;
  for (size_t index = 0; index < pool.size(); ++index) {
    if (pool.tag(index) == Tag::Fieldref) source_name(pool.member(index).descriptor);
    if (pool.tag(index) == Tag::Methodref) split_method_descriptor(pool.member(index).descriptor);
    if (pool.tag(index) == Tag::Utf8 && file->major_version >= kJava4) {
      require(encode_modified_utf8(decode_modified_utf8(pool.utf8(index))) == pool.utf8(index));
    }
  }
  std::ignore = read_annotations(pool, file->attributes);
  for (const FieldInfo& field : file->fields) std::ignore = read_annotations(pool, field.attributes);
  for (const MethodInfo& method : file->methods) {
    std::ignore = read_annotations(pool, method.attributes);
    if (!method.code) continue;
    file->line_of(*method.code, 1);
    file->local_name(*method.code, 0, 1);
  }
}

// Makes up any class from its name, so that the fuzzer gets past questions of subtyping.
class InventedHierarchy : public vm::ClassHierarchy {
 public:
  struct Missing {};

  explicit InventedHierarchy(const ClassFile& verified) : verified_(verified) {}

  std::vector<Ancestor> ancestors(std::string_view name) override {
    require(!name.starts_with('['));
    if (name.starts_with("Miss")) throw Missing();
    std::vector<Ancestor> ancestors;
    for (; !name.empty(); name = ancestors.back().file->super_name) {
      if (ancestors.size() > kDeepest) throw Missing();
      ancestors.push_back({name == verified_.name ? &verified_ : &invent(name), nullptr});
    }
    return ancestors;
  }

 private:
  static constexpr size_t kDeepest = 4;  // Any deeper is a circle.

  const ClassFile& invent(std::string_view name) {
    auto& [key, file] = *invented_.try_emplace(std::string(name)).first;
    file.name = key;
    file.access = key.size() % 3 == 0 ? kInterface : 0;
    const bool thrown = key.ends_with("Exception") || key.ends_with("Error");
    if (key != kObjectName) file.super_name = thrown ? "java/lang/Throwable" : kObjectName;
    file.methods = {{{kProtected, "clone", "()Ljava/lang/Object;", {}}, {}}};
    return file;
  }

  const ClassFile& verified_;
  std::map<std::string, ClassFile> invented_;
};

// Works out, apart from the verifier, what it promises: one stack depth wherever control reaches, within max_stack.
void require_consistent_depths(const ClassFile& file, const MethodInfo& method) {
  const Code& code = *method.code;
  const std::map<uint32_t, int32_t> returns = vm::depths_after_subroutines(file, method);
  std::map<uint32_t, int> depths;
  std::vector<uint32_t> pending;
  auto reach = [&](uint32_t bci, int depth) {
    require(bci < code.bytecode.size() && depth <= code.max_stack);
    const auto [known, added] = depths.try_emplace(bci, depth);
    require(known->second == depth);
    if (added) pending.push_back(bci);
  };
  for (reach(0, 0); !pending.empty();) {
    const Instruction instruction = decode(code.bytecode, pending.back());
    pending.pop_back();
    const auto [pops, pushes] = stack_effect(instruction, file.pool);
    require(depths[instruction.bci] >= pops);
    const int depth = depths[instruction.bci] - pops + pushes;
    const Flow flow = info(instruction.opcode).flow;
    if (info(instruction.opcode).operands == Operands::Local) require(instruction.index < code.max_locals);
    if (flow == Flow::Next || flow == Flow::Branch) reach(instruction.next, depth);
    if (flow != Flow::Next && flow != Flow::Leave) reach(instruction.target, depth);
    if (returns.contains(instruction.bci)) reach(instruction.next, returns.at(instruction.bci));
    if (instruction.opcode == Opcode::Ret) require(!returns.empty());
    if (flow == Flow::Switch) {
      for (const SwitchCase& option : switch_cases(code.bytecode, instruction)) reach(option.target, depth);
    }
    for (const ExceptionHandler& handler : code.handlers) {
      if (instruction.bci >= handler.start && instruction.bci < handler.end) reach(handler.handler, 1);
    }
  }
}

void fuzz_verifier(Bytes input) try {
  const std::unique_ptr<ClassFile> file = parse(input);
  if (!file) return;
  InventedHierarchy hierarchy(*file);
  if (!verify_class(*file, file->name, hierarchy)) return;
  for (const MethodInfo& method : file->methods) {
    if (method.code) require_consistent_depths(*file, method);
  }
} catch (const InventedHierarchy::Missing&) {
  return;
}

void fuzz_jar(Bytes input) {
  static const int file = memfd_create("jar", 0);
  require(ftruncate(file, 0) == 0 && pwrite(file, input.data(), input.size(), 0) == std::ssize(input));
  const Result<std::unique_ptr<Jar>> jar = Jar::open("/proc/self/fd/" + std::to_string(file));
  if (!jar) return;
  for (const std::string& entry : (*jar)->entries()) {
    const auto contents = (*jar)->read(entry);
    if (contents && *contents) require((*contents)->size() <= kMaxEntrySize);
  }
}

void fuzz_arguments(Bytes input) {
  const std::string_view text(reinterpret_cast<const char*>(input.data()), input.size());
  split_words(text);
  const Result<std::vector<std::string>> arguments = cli::parse_argument_file(text);
  if (!arguments) return;
  size_t total = 0;
  for (const std::string& argument : *arguments) total += argument.size();
  require(total <= text.size());
}

void (*target)(Bytes) = nullptr;

}  // namespace
}  // namespace craton

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  using namespace craton;
  for (const std::string_view argument : std::span(*argv, *argc)) {
    if (argument == "--target=parser") target = fuzz_parser;
    if (argument == "--target=verifier") target = fuzz_verifier;
    if (argument == "--target=jar") target = fuzz_jar;
    if (argument == "--target=arguments") target = fuzz_arguments;
  }
  if (target != nullptr) return 0;
  std::fputs("fuzzer: give --target=parser, verifier, jar or arguments\n", stderr);
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  craton::target({data, size});
  return 0;
}
