#pragma once

// A PTX module as it is written. The parser checks its shape; what an instruction means is left to isa/.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cuda-sim/base/error.hpp"

namespace craton::sim {

struct Type {
  enum class Kind : char { Predicate = 'p', Bits = 'b', Unsigned = 'u', Signed = 's', Float = 'f' };
  Kind kind = Kind::Bits;
  uint8_t bits = 0;

  // From a spelling without its dot, as in "u32".
  static std::optional<Type> parse(std::string_view text);
  std::string name() const;

  constexpr size_t bytes() const { return bits / 8; }
  constexpr bool is_float() const { return kind == Kind::Float; }
  constexpr bool is_signed() const { return kind == Kind::Signed; }
  bool operator==(const Type&) const = default;
};

inline constexpr Type kPredicate{Type::Kind::Predicate, 1};
inline constexpr Type kB32{Type::Kind::Bits, 32};
inline constexpr Type kU32{Type::Kind::Unsigned, 32};
inline constexpr Type kU64{Type::Kind::Unsigned, 64};
inline constexpr Type kF32{Type::Kind::Float, 32};
inline constexpr Type kF64{Type::Kind::Float, 64};

enum class Space : uint8_t { Generic, Global, Constant, Shared, Local, Parameter, Register };
inline constexpr std::array<std::string_view, 7> kSpaceNames = {"generic", "global", "const", "shared",
                                                                "local",   "param",  "reg"};

using Dimensions = std::array<uint32_t, 3>;
constexpr uint64_t volume(const Dimensions& size) { return uint64_t{size[0]} * size[1] * size[2]; }

namespace ptx {

struct Operand {
  enum class Kind : uint8_t {
    Name,     // name, !name, name+4
    Integer,  // 12, -0x3
    Float32,  // 0f3F800000
    Float64,  // 0d3FF0000000000000, 1.5
    Address,  // [name+4]
    Vector,   // {a, b}
    List,     // (a, b)
    Pair,     // a|b
  };
  Kind kind = Kind::Name;
  std::string name;
  uint64_t bits = 0;  // a literal's value, or the offset from `name`
  bool negated = false;
  std::vector<Operand> parts;
};

struct Variable {
  uint32_t line = 0;
  std::string name;
  Space space = Space::Register;
  Type type;
  uint32_t alignment = 1;
  uint64_t bytes = 0;  // 0 for an array with no size, which is dynamic shared memory
  std::vector<Operand> initializer;
};

struct Statement {
  uint32_t line = 0;
  size_t scope = 0;
  std::optional<Operand> guard;
  std::string opcode;  // with its suffixes, as in "ld.global.u32"
  std::vector<Operand> operands;
};

// What a pair of braces declares. Scope 0 is the function's own, and its own parent.
struct Scope {
  size_t parent = 0;
  std::map<std::string, Variable> variables;
  std::map<std::string, size_t> labels;  // to the index of a statement
  std::map<std::string, std::vector<std::string>> branch_tables;
};

struct Function {
  uint32_t line = 0;
  std::string name;
  bool is_kernel = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::optional<Dimensions> max_threads;
  std::optional<Dimensions> required_threads;
  std::vector<Scope> scopes;
  std::vector<Statement> body;
};

struct Module {
  int version = 0;       // 63 for .version 6.3
  int architecture = 0;  // 75 for .target sm_75
  bool is_generated = false;
  std::vector<Variable> variables;
  std::vector<Function> functions;  // definitions only
};

// Refuses a module, naming the line at fault.
template <class... Args>
[[noreturn]] void reject(uint32_t line, fmt::format_string<Args...> format, Args&&... args) {
  violate(CUDA_ERROR_INVALID_PTX, "PTX line {}: {}", line, fmt::format(format, std::forward<Args>(args)...));
}

// A module whose version is above `newest_version` fails as it does on a driver that is too old for it.
Module parse(std::string_view text, int newest_version);

}  // namespace ptx
}  // namespace craton::sim
