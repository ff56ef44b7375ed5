#pragma once

#include <map>
#include <optional>
#include <string>

#include "cuda-sim/isa/compile.hpp"

namespace craton::sim {

// What a name in an instruction stands for.
struct Symbol {
  enum class Kind : uint8_t { Register, SpecialRegister, Variable, Function };
  Kind kind;
  Slot slot;  // holds the register, or the address of the variable or function
  Type type = kU64;
  Space space = Space::Register;
  size_t frame_index = 0;  // of a variable in the local space
};

// What the functions of one module share while they are compiled.
struct ModuleSymbols {
  const ptx::Module& syntax;
  const VariableAddresses& addresses;
  Program& program;
  std::map<const ptx::Variable*, size_t> shared_variables;
};

// Resolves the names of one function. A name gets its slot when it is first used, so a thread carries no others.
class Symbols {
 public:
  Symbols(ModuleSymbols& module, const ptx::Function& syntax, Function& function);

  Symbol resolve(const ptx::Statement& where, const std::string& name);
  // The index of the statement at a label.
  size_t label(const ptx::Statement& where, const std::string& name) const;
  std::vector<size_t> branch_table(const ptx::Statement& where, const std::string& name) const;

  Slot constant(uint64_t bits);
  Slot add_slot(Value initial);

  const ptx::Module& module() const { return module_.syntax; }
  Function& function() const { return function_; }

 private:
  template <class Map>
  const typename Map::mapped_type* find(size_t scope, Map ptx::Scope::* member, const std::string& name) const;
  const ptx::Variable* find_variable(size_t scope, const std::string& name) const;
  Symbol bind(const ptx::Variable& variable, uint32_t line);
  Symbol bind_frame_variable(const ptx::Variable& variable);
  Symbol bind_shared_variable(const ptx::Variable& variable);
  std::optional<Symbol> special_register(const std::string& name);

  ModuleSymbols& module_;
  const ptx::Function& syntax_;
  Function& function_;
  std::map<const ptx::Variable*, Symbol> bound_;
  std::map<std::string, Slot> special_registers_;
  std::map<uint64_t, Slot> constants_;
};

// The index of a device function in the module.
std::optional<size_t> find_device_function(const ptx::Module& module, const std::string& name);

}  // namespace craton::sim
