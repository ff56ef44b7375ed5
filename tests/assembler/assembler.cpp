#include "tests/assembler/assembler.hpp"

#include <algorithm>
#include <bit>
#include <deque>
#include <map>
#include <span>
#include <sstream>
#include <stdexcept>

#include "classfile/bytecode.hpp"
#include "classfile/class_file.hpp"

namespace craton::assembler {
namespace {

using namespace classfile;
using Words = std::span<const std::string>;

const std::map<std::string, uint16_t> kFlags = {
    {"public", kPublic}, {"private", kPrivate},     {"protected", kProtected},       {"static", kStatic},
    {"final", kFinal},   {"super", kSuper},         {"synchronized", kSynchronized}, {"volatile", kVolatile},
    {"bridge", kBridge}, {"transient", kTransient}, {"interface", kInterface},       {"native", kNative},
    {"strict", kStrict}, {"abstract", kAbstract},   {"annotation", kAnnotation},     {"enum", kEnum},
    {"module", kModule}};

const std::map<std::string, Tag> kTags = {{"utf8", Tag::Utf8},         {"int", Tag::Integer},
                                          {"float", Tag::Float},       {"long", Tag::Long},
                                          {"double", Tag::Double},     {"class", Tag::Class},
                                          {"string", Tag::String},     {"field", Tag::Fieldref},
                                          {"method", Tag::Methodref},  {"imethod", Tag::InterfaceMethodref},
                                          {"nat", Tag::NameAndType},   {"handle", Tag::MethodHandle},
                                          {"type", Tag::MethodType},   {"condy", Tag::Dynamic},
                                          {"indy", Tag::InvokeDynamic}};

const std::map<std::string, int> kFrameTypes = {{"top", 0},  {"int", 1},  {"float", 2}, {"double", 3},
                                                {"long", 4}, {"null", 5}, {"this", 6}};

std::string big_endian(uint64_t value, int size) {
  std::string bytes;
  while (size-- > 0) bytes += static_cast<char>(value >> 8 * size);
  return bytes;
}
std::string u1(uint64_t value) { return big_endian(value, 1); }
std::string u2(uint64_t value) { return big_endian(value, 2); }
std::string u4(uint64_t value) { return big_endian(value, 4); }

std::pair<std::string, std::string> split(const std::string& text, char separator) {
  const size_t at = text.find(separator);
  if (at == std::string::npos) throw std::invalid_argument(text + " has no " + separator);
  return {text.substr(0, at), text.substr(at + 1)};
}

std::string unescape(std::string text) {
  for (size_t at = 0; (at = text.find('%', at)) != std::string::npos; ++at) {
    text.replace(at, 3, u1(std::stoi(text.substr(at + 1, 2), nullptr, 16)));
  }
  return text;
}

// Items that are written after their count.
struct Table {
  size_t count = 0;
  std::string items;

  void add(const std::string& item) {
    items += item;
    ++count;
  }
  std::string bytes() const { return u2(count) + items; }
};

struct Member {
  std::string header;
  Table attributes;
  int max_stack = 8;
  int max_locals = 8;
  std::string code;
  Table handlers;
  Table code_attributes;
  Table frames;
  int64_t last_frame = -1;
};

// A label belongs to a method, and the methods of a class are numbered.
using Labels = std::map<std::pair<size_t, std::string>, size_t>;

class ClassWriter {
 public:
  explicit ClassWriter(Labels& labels) : labels_(labels) {}

  void statement(Words words) {
    const std::string& keyword = words[0];
    const Words rest = words.subspan(1);
    if (keyword.ends_with(':')) {
      labels_[{methods_.size(), "@" + keyword.substr(0, keyword.size() - 1)}] = method().code.size();
      if (!rest.empty()) statement(rest);
    } else if (keyword == "repeat") {
      for (int count = std::stoi(rest[0]); count > 0; --count) statement(rest.subspan(1));
    } else if (keyword == "class") {
      declare_class(rest);
    } else if (keyword == "field" || keyword == "method") {
      declare_member((keyword == "field" ? fields_ : methods_).emplace_back(), rest);
    } else if (keyword == "attribute" || keyword == "code-attribute") {
      (keyword == "attribute" ? *current_attributes_ : method().code_attributes)
          .add(attribute(rest[0], values(rest.subspan(1))));
    } else if (keyword == "use") {
      constant(rest[0]);
    } else if (keyword == "constant") {
      pool_.add(values(rest));
    } else if (keyword == "bytes") {
      method().code += values(rest);
    } else if (keyword == "catch") {
      method().handlers.add(values(rest) + (rest.size() == 3 ? u2(0) : ""));
    } else if (keyword == "frame") {
      frame(rest);
    } else {
      method().code += instruction(keyword, rest);
    }
  }

  Class finish() {
    const std::string members = finish(fields_) + finish(methods_);
    const std::string bytes =
        u4(0xCAFEBABE) + u2(minor_) + u2(major_) + pool_.bytes() + header_ + members + attributes_.bytes();
    result_.bytes.assign(bytes.begin(), bytes.end());
    return result_;
  }

 private:
  Member& method() { return methods_.at(methods_.size() - 1); }

  void declare_class(Words words) {
    result_.name = words[0];
    uint16_t flags = 0;
    std::string super = "java/lang/Object";
    Table interfaces;
    for (size_t i = 1; i < words.size(); ++i) {
      if (words[i] == "extends") {
        super = words[++i];
      } else if (words[i] == "implements") {
        interfaces.add(value("class:" + words[++i]));
      } else if (words[i] == "version") {
        major_ = std::stoi(words[++i]);
      } else if (words[i] == "minor") {
        minor_ = std::stoi(words[++i]);
      } else if (words[i] == "parent") {
        result_.in_parent_loader = true;
      } else {
        flags |= kFlags.at(words[i]);
      }
    }
    header_ = u2(flags) + value("class:" + result_.name);
    header_ += value(super == "0" ? super : "class:" + super) + interfaces.bytes();
  }

  void declare_member(Member& member, Words words) {
    uint16_t flags = 0;
    for (size_t i = 2; i < words.size(); ++i) {
      if (words[i] == "stack") {
        member.max_stack = std::stoi(words[++i]);
      } else if (words[i] == "locals") {
        member.max_locals = std::stoi(words[++i]);
      } else {
        flags |= kFlags.at(words[i]);
      }
    }
    member.header = u2(flags) + values({{"utf8:" + words[0], "utf8:" + words[1]}});
    current_attributes_ = &member.attributes;
  }

  std::string finish(std::deque<Member>& members) {
    Table table;
    for (Member& member : members) {
      if (member.frames.count != 0) member.code_attributes.add(attribute("StackMapTable", member.frames.bytes()));
      if (!member.code.empty()) {
        member.attributes.add(attribute("Code", u2(member.max_stack) + u2(member.max_locals) + u4(member.code.size()) +
                                                    member.code + member.handlers.bytes() +
                                                    member.code_attributes.bytes()));
      }
      table.add(member.header + member.attributes.bytes());
    }
    return table.bytes();
  }

  std::string attribute(const std::string& name, const std::string& body) {
    return value("utf8:" + name) + u4(body.size()) + body;
  }

  std::string entry_body(Tag tag, const std::string& text) {
    auto pair = [&](const char* first, char separator, const char* second) {
      const auto [before, after] = split(text, separator);
      return values({{first + before, second + after}});
    };
    switch (tag) {
      case Tag::Utf8: return u2(unescape(text).size()) + unescape(text);
      case Tag::Integer: return u4(std::stoi(text));
      case Tag::Float: return u4(std::bit_cast<uint32_t>(std::stof(text)));
      case Tag::Long: return big_endian(std::stoll(text), 8);
      case Tag::Double: return big_endian(std::bit_cast<uint64_t>(std::stod(text)), 8);
      case Tag::NameAndType: return pair("utf8:", ':', "utf8:");
      case Tag::Fieldref:
      case Tag::Methodref:
      case Tag::InterfaceMethodref: return pair("class:", '.', "nat:");
      case Tag::MethodHandle: return pair("u1:", ':', "");
      case Tag::Dynamic:
      case Tag::InvokeDynamic: return pair("", ':', "nat:");
      default: return value("utf8:" + text);
    }
  }

  size_t constant(const std::string& word) {
    if (const auto known = constants_.find(word); known != constants_.end()) return known->second;
    const auto [kind, text] = split(word, ':');
    const Tag tag = kTags.at(kind);
    pool_.add(u1(static_cast<uint8_t>(tag)) + entry_body(tag, text));
    constants_[word] = pool_.count - 1;
    if (tag == Tag::Long || tag == Tag::Double) pool_.add("");
    return constants_[word];
  }

  int64_t number(const std::string& word) {
    if (word.starts_with('@')) return static_cast<int64_t>(labels_[{methods_.size(), word}]);
    return word.find(':') == std::string::npos ? std::stoll(word, nullptr, 0) : static_cast<int64_t>(constant(word));
  }

  std::string value(const std::string& word) {
    if (word.starts_with("u1:")) return u1(number(word.substr(3)));
    return word.starts_with("u4:") ? u4(number(word.substr(3))) : u2(number(word));
  }

  std::string values(Words words) {
    std::string bytes;
    for (const std::string& word : words) bytes += value(word);
    return bytes;
  }

  void frame(Words words) {
    Table locals;
    Table stack;
    Table* part = &locals;
    for (const std::string& word : words) {
      if (word == "/") {
        part = &stack;
      } else if (kFrameTypes.contains(word)) {
        part->add(u1(kFrameTypes.at(word)));
      } else {
        part->add(word.starts_with('@') ? u1(8) + value(word) : u1(7) + value("class:" + word));
      }
    }
    const auto bci = static_cast<int64_t>(method().code.size());
    method().frames.add(u1(255) + u2(bci - std::exchange(method().last_frame, bci) - 1) + locals.bytes() +
                        stack.bytes());
  }

  int64_t offset_to(const std::string& target) { return number(target) - static_cast<int64_t>(method().code.size()); }

  std::string switch_operands(bool dense, Words words) {
    std::string bytes = std::string(3 - method().code.size() % 4, '\0') + u4(offset_to(words[0]));
    bytes += dense ? u4(number(words[1])) + u4(number(words[1]) + words.size() - 3) : u4(words.size() / 2);
    for (size_t i = dense ? 2 : 1; i < words.size(); ++i) {
      bytes += u4(dense || i % 2 == 0 ? offset_to(words[i]) : number(words[i]));
    }
    return bytes;
  }

  std::string instruction(const std::string& mnemonic, Words words) {
    const OpcodeInfo* found = std::ranges::find(kOpcodes, mnemonic, &OpcodeInfo::mnemonic);
    if (found == std::end(kOpcodes)) throw std::invalid_argument("unknown statement " + mnemonic);
    const std::string opcode = u1(found - kOpcodes);
    auto operand = [&](size_t i) { return i < words.size() ? number(words[i]) : 0; };
    switch (found->operands) {
      case Operands::None: break;
      case Operands::Byte:
      case Operands::Local:
      case Operands::Pool8: return opcode + u1(operand(0));
      case Operands::Short:
      case Operands::Pool: return opcode + u2(operand(0));
      case Operands::Increment: return opcode + u1(operand(0)) + u1(operand(1));
      case Operands::PoolDimensions: return opcode + u2(operand(0)) + u1(operand(1));
      case Operands::PoolCall: return opcode + u2(operand(0)) + u1(operand(1)) + u1(operand(2));
      case Operands::Branch: return opcode + u2(offset_to(words[0]));
      case Operands::WideBranch: return opcode + u4(offset_to(words[0]));
      case Operands::Switch: return opcode + switch_operands(mnemonic == "tableswitch", words);
      case Operands::Wide: return opcode + instruction(words[0], {}).substr(0, 1) + values(words.subspan(1));
    }
    return u1(found - kOpcodes);
  }

  Labels& labels_;
  Class result_;
  int major_ = kJava17;
  int minor_ = 0;
  Table pool_{1, ""};
  std::map<std::string, size_t> constants_;
  std::string header_;
  std::deque<Member> fields_;
  std::deque<Member> methods_;
  Table attributes_;
  Table* current_attributes_ = &attributes_;
};

using Statements = std::vector<std::vector<std::string>>;

std::vector<Statements> split_into_classes(std::string_view text) {
  std::vector<Statements> classes;
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    std::istringstream statements(line.substr(0, line.find('#')));
    for (std::string statement; std::getline(statements, statement, ',');) {
      std::istringstream stream(statement);
      std::vector<std::string> words;
      for (std::string word; stream >> word;) words.push_back(word);
      if (words.empty()) continue;
      if (words[0] == "class") classes.emplace_back();
      classes.at(classes.size() - 1).push_back(words);
    }
  }
  return classes;
}

Class write_class(const Statements& statements, Labels& labels) {
  ClassWriter writer(labels);
  for (const std::vector<std::string>& words : statements) writer.statement(words);
  return writer.finish();
}

}  // namespace

std::vector<Class> assemble(std::string_view text) {
  std::vector<Class> classes;
  for (const Statements& statements : split_into_classes(text)) {
    Labels labels;
    write_class(statements, labels);  // Finds the labels.
    classes.push_back(write_class(statements, labels));
  }
  return classes;
}

}  // namespace craton::assembler
