// What the parser refuses is tested with the verifier, in tests/verifier/cases/format.txt.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "classfile/annotations.hpp"
#include "classfile/bytecode.hpp"
#include "classfile/modified_utf8.hpp"
#include "tests/assembler/assembler.hpp"

namespace craton::classfile {
namespace {

using namespace std::string_literals;

std::vector<uint8_t> bytes_of(const std::string& assembly) { return assembler::assemble(assembly).at(0).bytes; }

std::unique_ptr<ClassFile> parse(const std::string& assembly) {
  auto parsed = parse_class(bytes_of(assembly), {});
  if (!parsed) throw std::runtime_error(parsed.error().message);
  return *std::move(parsed);
}

std::string outcome(std::vector<uint8_t> bytes, const ParseOptions& options = {.name = "Given"}) {
  const auto parsed = parse_class(std::move(bytes), options);
  return parsed ? "ok" : parsed.error().message;
}

const std::string kSample = R"(
  class p/T public extends p/S implements p/I implements p/J
  attribute SourceFile utf8:T.java
  attribute NestMembers 1 class:p/T$A
  attribute InnerClasses 1 class:p/T$A class:p/T utf8:A 0x0109
  attribute EnclosingMethod class:p/O nat:m:()V
  attribute BootstrapMethods 1 handle:6:method:p/T.boot:()V 2 double:-0.5 type:(I)V
  attribute Record 1 utf8:x utf8:J 1 utf8:Signature u4:2 utf8:TT;
  field x J static final, attribute ConstantValue long:-5000000000
  method f (I)V stack 3 locals 4, nop, nop, nop, nop, return, catch 0 2 4 class:p/E
  code-attribute LineNumberTable 2 3 30 1 10
  code-attribute LineNumberTable 1 2 20
  code-attribute LocalVariableTable 2 0 2 utf8:early utf8:I 1 2 3 utf8:late utf8:I 1)";

TEST(Parser, ReadsEveryPart) {
  const auto file = parse(kSample);
  const ConstantPool& pool = file->pool;
  EXPECT_EQ(file->name, "p/T");
  EXPECT_EQ(pool.class_name(file->this_index), "p/T");
  EXPECT_EQ(file->super_name, "p/S");
  EXPECT_EQ(file->interfaces, (std::vector<std::string_view>{"p/I", "p/J"}));
  EXPECT_EQ(file->source_file, "T.java");
  EXPECT_EQ(pool.class_name(file->nest_members.at(0)), "p/T$A");
  EXPECT_EQ(file->inner_classes.at(0).access, kPublic | kStatic);
  EXPECT_EQ(pool.name_and_type(file->enclosing_method->name_and_type).name, "m");
  const BootstrapMethod& bootstrap = file->bootstrap_methods.at(0);
  EXPECT_EQ(pool.member(pool.method_handle(bootstrap.method_handle).member_index).name, "boot");
  EXPECT_EQ(pool.double_value(bootstrap.arguments.at(0)), -0.5);
  EXPECT_EQ(pool.method_type(bootstrap.arguments.at(1)), "(I)V");
  EXPECT_EQ(pool.utf8(read_u16(file->record_components->at(0).attributes.find(pool, "Signature")->data())), "TT;");
  EXPECT_EQ(pool.long_value(file->fields.at(0).constant_value), -5000000000);
  const Code& code = *file->methods.at(0).code;
  EXPECT_EQ(std::tuple(code.max_stack, code.max_locals, code.bytecode.size()), std::tuple(3, 4, 5));
  EXPECT_EQ(pool.class_name(code.handlers.at(0).catch_type), "p/E");
}

TEST(Parser, FindsLinesAndLocalNames) {
  const auto file = parse(kSample);
  const Code& code = *file->methods.at(0).code;
  const std::optional<int> lines[] = {std::nullopt, 10, 20, 30, 30};
  for (uint32_t bci = 0; bci < 5; ++bci) EXPECT_EQ(file->line_of(code, bci), lines[bci]);
  EXPECT_EQ(file->local_name(code, 1, 1), "early");
  EXPECT_EQ(file->local_name(code, 1, 2), "late");
  EXPECT_EQ(file->local_name(code, 2, 2), std::nullopt);
}

TEST(Parser, RefusesEveryCutAndAnyExtraByte) {
  std::vector<uint8_t> bytes = bytes_of(kSample);
  for (auto end = bytes.begin(); end != bytes.end(); ++end) {
    EXPECT_EQ(outcome({bytes.begin(), end}), "Truncated class file");
  }
  bytes.push_back(0);
  EXPECT_EQ(outcome(bytes), "Extra bytes at the end of class file p/T");
  bytes[3] = 0xBF;
  EXPECT_EQ(outcome(bytes), "Incompatible magic value 3405691583 in class file Given");
}

TEST(Parser, FollowsItsOptions) {
  EXPECT_EQ(outcome(bytes_of("class T minor 65535"), {.name = "T", .newest_major_version = 61, .enable_preview = true}),
            "ok");
  EXPECT_EQ(outcome(bytes_of("class T version 69"), {.name = "T"}), "ok");
  EXPECT_NE(outcome(bytes_of("class T version 69"), {.name = "T", .newest_major_version = 65}), "ok");
  EXPECT_EQ(outcome(bytes_of("class T abstract final, use class:a.b"), {.name = "T", .trusted = true}), "ok");
  EXPECT_NE(outcome(bytes_of("class T, constant u1:7 99"), {.name = "T", .trusted = true}), "ok");
}

TEST(Parser, AddsTheFlagsThatOldVersionsImply) {
  const auto file = parse("class T interface version 49, method <clinit> ()V public, return");
  EXPECT_EQ(file->access, kInterface | kAbstract);
  EXPECT_EQ(file->methods.at(0).access, kStatic);
}

TEST(Annotations, AreReadAtBothRetentions) {
  const auto file = parse(
      "class T, attribute RuntimeVisibleAnnotations 1 utf8:LA; 2 utf8:n u1:74 long:-7 "
      "utf8:list u1:91 2 u1:101 utf8:LE; utf8:RED u1:64 utf8:LN; 1 utf8:s u1:115 utf8:text\n"
      "attribute RuntimeInvisibleAnnotations 1 utf8:LB; 0");
  const auto annotations = read_annotations(file->pool, file->attributes);
  ASSERT_TRUE(annotations);
  EXPECT_EQ(annotations->at(1).descriptor, "LB;");
  const Annotation& first = annotations->at(0);
  EXPECT_EQ(first.find("n")->integer, -7);
  EXPECT_EQ(first.find("list")->children.at(0).text, "RED");
  EXPECT_EQ(first.find("list")->children.at(1).children.at(0).text, "text");
  EXPECT_EQ(first.find("other"), nullptr);
}

TEST(Annotations, ThatAreDamagedOrTooDeepAreErrors) {
  auto read = [](const std::string& value, int arrays = 0) {
    std::string assembly = "class T, attribute RuntimeVisibleAnnotations 1 utf8:LA; 1 utf8:v ";
    for (int i = 0; i < arrays; ++i) assembly += "u1:91 1 ";
    const auto file = parse(assembly + value);
    const auto annotations = read_annotations(file->pool, file->attributes);
    return annotations ? "ok" : annotations.error().message;
  };
  EXPECT_EQ(read("u1:73"), "Truncated RuntimeVisibleAnnotations attribute");
  EXPECT_EQ(read("u1:73 99"), "An annotation refers to constant 99, which is of the wrong kind");
  EXPECT_EQ(read("u1:1 0"), "Unknown annotation element tag 1");
  EXPECT_EQ(read("u1:73 int:1", kMaxAnnotationNesting - 1), "ok");
  EXPECT_EQ(read("u1:73 int:1", kMaxAnnotationNesting), "Annotations are nested more than 64 deep");
}

// The instruction after one nop: mnemonic, index, value, target, length, pops and pushes.
std::string decoded(const std::string& assembly) {
  const auto file = parse("class T, method f ()V, nop, " + assembly);
  const Instruction found = decode(file->methods[0].code->bytecode, 1);
  const auto [pops, pushes] = stack_effect(found, file->pool);
  return fmt::format("{} {} {} {} {} -{} +{}", info(found.opcode).mnemonic, found.index, found.value, found.target,
                     found.next - found.bci, pops, pushes);
}

TEST(Bytecode, DecodesToOneSpelling) {
  const std::pair<std::string, std::string> cases[] = {
      {"iconst_m1", "sipush 0 -1 0 1 -0 +1"},
      {"bipush -128", "sipush 0 -128 0 2 -0 +1"},
      {"sipush -300", "sipush 0 -300 0 3 -0 +1"},
      {"dload_3", "dload 3 0 0 1 -0 +2"},
      {"astore_2", "astore 2 0 0 1 -1 +0"},
      {"wide lstore 40000", "lstore 40000 0 0 4 -2 +0"},
      {"iinc 200 -2", "iinc 200 -2 0 3 -0 +0"},
      {"wide iinc 300 -300", "iinc 300 -300 0 6 -0 +0"},
      {"ldc_w 258", "ldc 258 0 0 3 -0 +1"},
      {"ifnull 0", "ifnull 0 0 0 3 -1 +0"},
      {"goto_w 70000", "goto 0 0 70000 5 -0 +0"},
      {"multianewarray 2 200", "multianewarray 2 200 0 4 -200 +1"},
      {"putfield field:T.f:D", "putfield 9 0 0 3 -3 +0"},
      {"getstatic field:T.f:D", "getstatic 9 0 0 3 -0 +2"},
      {"invokeinterface imethod:T.f:(J[D)J 4", "invokeinterface 9 4 0 5 -4 +2"},
      {"tableswitch 9 0 1 1", "tableswitch 0 0 9 23 -1 +0"},
  };
  for (const auto& [assembly, expected] : cases) EXPECT_EQ(decoded(assembly), expected);
}

TEST(Bytecode, ListsSwitchCasesAtEveryAlignment) {
  for (uint32_t bci = 0; bci < 4; ++bci) {
    for (const char* text : {"tableswitch 0 2147483646 7 8", "lookupswitch 0 2147483646 7 2147483647 8"}) {
      const auto file = parse(fmt::format("class T, method f ()V, repeat {} nop, {}", bci, text));
      const Bytes code = file->methods[0].code->bytecode;
      const std::vector<SwitchCase> cases = switch_cases(code, decode(code, bci));
      ASSERT_EQ(cases.size(), 2);
      EXPECT_EQ(std::tuple(cases[0].key, cases[0].target, cases[1].key, cases[1].target),
                std::tuple(INT32_MAX - 1, 7, INT32_MAX, 8));
      EXPECT_EQ(decode(code, bci).next, code.size());
    }
  }
}

TEST(Descriptors, SplitAndRead) {
  const MethodDescriptor split = split_method_descriptor("([[JLa)b;Z)V");
  EXPECT_EQ(split.parameters, (std::vector<std::string_view>{"[[J", "La)b;", "Z"}));
  EXPECT_EQ(split.result, "V");
  EXPECT_EQ(source_name("[[Ljava/util/Map$Entry;"), "java.util.Map$Entry[][]");
  EXPECT_EQ(source_name("[Z"), "boolean[]");
  EXPECT_EQ(internal_name("a.b.C"), "a/b/C");
  EXPECT_EQ(package_of("a/b/C"), "a/b");
  EXPECT_EQ(package_of("C"), "");
}

TEST(ModifiedUtf8, DiffersFromTheStandardInNulAndSurrogates) {
  const std::u16string text = u"\0\u00E9\u20AC\U0001F600"s;
  const std::string modified = "\xC0\x80\xC3\xA9\xE2\x82\xAC\xED\xA0\xBD\xED\xB8\x80";
  const std::string standard = "\0\xC3\xA9\xE2\x82\xAC\xF0\x9F\x98\x80"s;
  EXPECT_EQ(encode_modified_utf8(text), modified);
  EXPECT_EQ(encode_utf8(text), standard);
  EXPECT_TRUE(decode_modified_utf8(modified) == text);
  EXPECT_TRUE(decode_modified_utf8(standard) == text);
  EXPECT_TRUE(decode_modified_utf8("\xE9t\xE9\xFF") == u"\u00E9t\u00E9\u00FF");
  EXPECT_EQ(to_standard_utf8("\xED\xA0\xBD!"), "\xEF\xBF\xBD!");
}

}  // namespace
}  // namespace craton::classfile
