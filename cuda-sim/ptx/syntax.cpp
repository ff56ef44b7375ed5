#include "cuda-sim/ptx/syntax.hpp"

namespace craton::sim {

std::optional<Type> Type::parse(std::string_view text) {
  if (text == "pred") return kPredicate;
  if (text == "f32") return kF32;
  if (text == "f64") return kF64;
  if (text.find_first_of("bus") != 0) return std::nullopt;
  for (uint8_t bits : {8, 16, 32, 64}) {
    if (text.substr(1) == std::to_string(bits)) return Type{static_cast<Kind>(text[0]), bits};
  }
  return std::nullopt;
}

std::string Type::name() const {
  return kind == Kind::Predicate ? "pred" : fmt::format("{}{}", static_cast<char>(kind), bits);
}

}  // namespace craton::sim
