#include "cuda-sim/isa/symbols.hpp"

#include "cuda-sim/machine/block.hpp"

namespace craton::sim {
namespace {

struct SpecialName {
  std::string_view name;
  bool has_axes;
  uint32_t (*read)(const Thread&, size_t axis);
};

constexpr SpecialName kSpecialNames[] = {
    {"%tid", true, [](const Thread& t, size_t axis) { return coordinate(t.index, t.grid.launch.block_size, axis); }},
    {"%ntid", true, [](const Thread& t, size_t axis) { return t.grid.launch.block_size[axis]; }},
    {"%ctaid", true,
     [](const Thread& t, size_t axis) { return coordinate(t.block.index, t.grid.launch.grid_size, axis); }},
    {"%nctaid", true, [](const Thread& t, size_t axis) { return t.grid.launch.grid_size[axis]; }},
    {"%laneid", false, [](const Thread& t, size_t) { return t.lane(); }},
    {"%warpid", false, [](const Thread& t, size_t) { return t.index / kWarpSize; }},
    {"%lanemask_eq", false, [](const Thread& t, size_t) { return 1U << t.lane(); }},
    {"%lanemask_lt", false, [](const Thread& t, size_t) { return (1U << t.lane()) - 1; }},
    {"%lanemask_le", false, [](const Thread& t, size_t) { return (2U << t.lane()) - 1; }},
    {"%lanemask_ge", false, [](const Thread& t, size_t) { return ~0U << t.lane(); }},
    {"%lanemask_gt", false, [](const Thread& t, size_t) { return ~1U << t.lane(); }},
    {"%dynamic_smem_size", false, [](const Thread& t, size_t) { return t.grid.launch.dynamic_shared_bytes; }},
    {"WARP_SZ", false, [](const Thread&, size_t) { return kWarpSize; }},
};

Variable describe(const ptx::Variable& variable) { return {variable.name, variable.bytes, variable.alignment}; }

Symbol variable_symbol(Space space, Slot slot, size_t frame_index = 0) {
  return {Symbol::Kind::Variable, slot, kU64, space, frame_index};
}

const ptx::Variable* find_in(const std::vector<ptx::Variable>& variables, const std::string& name) {
  auto found = std::ranges::find(variables, name, &ptx::Variable::name);
  return found == variables.end() ? nullptr : &*found;
}

}  // namespace

std::optional<size_t> find_device_function(const ptx::Module& module, const std::string& name) {
  auto found = std::ranges::find(module.functions, name, &ptx::Function::name);
  if (found == module.functions.end() || found->is_kernel) return std::nullopt;
  return found - module.functions.begin();
}

Symbols::Symbols(ModuleSymbols& module, const ptx::Function& syntax, Function& function)
    : module_(module), syntax_(syntax), function_(function) {
  function.initial_registers.resize(kCarrySlot + 1);
  function.initial_registers[kTrueSlot] = {1};
  function.initial_registers[kCarrySlot] = {0, make_poison(Cause::UnsetRegister, syntax.line)};
  for (const ptx::Variable& result : syntax.results) bound_.emplace(&result, bind_frame_variable(result));
  for (const ptx::Variable& parameter : syntax.parameters) {
    if (syntax.is_kernel) {
      uint64_t address = variable_address(function.kernel_parameters.size(), parameter.alignment);
      function.kernel_parameters.push_back(describe(parameter));
      bound_.emplace(&parameter, variable_symbol(Space::Parameter, constant(address)));
    } else {
      bound_.emplace(&parameter, bind_frame_variable(parameter));
    }
  }
  function.result_count = syntax.results.size();
  function.parameter_count = syntax.parameters.size();
}

Slot Symbols::add_slot(Value initial) {
  function_.initial_registers.push_back(initial);
  return function_.initial_registers.size() - 1;
}

Slot Symbols::constant(uint64_t bits) {
  auto [entry, is_new] = constants_.try_emplace(bits);
  if (is_new) entry->second = add_slot({bits});
  return entry->second;
}

template <class Map>
const typename Map::mapped_type* Symbols::find(size_t scope, Map ptx::Scope::* member, const std::string& name) const {
  for (;; scope = syntax_.scopes[scope].parent) {
    const Map& names = syntax_.scopes[scope].*member;
    if (auto found = names.find(name); found != names.end()) return &found->second;
    if (scope == 0) return nullptr;
  }
}

size_t Symbols::label(const ptx::Statement& where, const std::string& name) const {
  const size_t* statement = find(where.scope, &ptx::Scope::labels, name);
  if (statement == nullptr) ptx::reject(where.line, "unknown label '{}'", name);
  return *statement;
}

std::vector<size_t> Symbols::branch_table(const ptx::Statement& where, const std::string& name) const {
  const std::vector<std::string>* labels = find(where.scope, &ptx::Scope::branch_tables, name);
  if (labels == nullptr) ptx::reject(where.line, "unknown list of branch targets '{}'", name);
  std::vector<size_t> statements;
  statements.reserve(labels->size());
  for (const std::string& target : *labels) statements.push_back(label(where, target));
  return statements;
}

const ptx::Variable* Symbols::find_variable(size_t scope, const std::string& name) const {
  if (const ptx::Variable* variable = find(scope, &ptx::Scope::variables, name)) return variable;
  for (const auto* variables : {&syntax_.parameters, &syntax_.results, &module_.syntax.variables}) {
    if (const ptx::Variable* variable = find_in(*variables, name)) return variable;
  }
  return nullptr;
}

Symbol Symbols::resolve(const ptx::Statement& where, const std::string& name) {
  if (const ptx::Variable* variable = find_variable(where.scope, name)) {
    auto known = bound_.find(variable);
    return known != bound_.end() ? known->second : bound_.emplace(variable, bind(*variable, where.line)).first->second;
  }
  if (std::optional<Symbol> special = special_register(name)) return *special;
  std::optional<size_t> callee = find_device_function(module_.syntax, name);
  if (!callee) ptx::reject(where.line, "'{}' is not defined in this module", name);
  function_.callees.insert(*callee);
  return {Symbol::Kind::Function, constant(kFunctionWindow + *callee)};
}

Symbol Symbols::bind(const ptx::Variable& variable, uint32_t line) {
  switch (variable.space) {
    case Space::Register:
      return {Symbol::Kind::Register, add_slot({0, make_poison(Cause::UnsetRegister, line)}), variable.type};
    case Space::Local:
    case Space::Parameter: return bind_frame_variable(variable);
    case Space::Shared: return bind_shared_variable(variable);
    default:
      if (find_in(module_.syntax.variables, variable.name) != &variable) {
        ptx::reject(variable.line, "declare {} outside the function", variable.name);
      }
      return variable_symbol(variable.space, constant(module_.addresses.at(variable.name)));
  }
}

Symbol Symbols::bind_frame_variable(const ptx::Variable& variable) {
  if (variable.space == Space::Local) function_.local_bytes += variable.bytes;
  if (std::max(function_.local_bytes, variable.bytes) > kMaxLocalBytes || function_.frame.size() == kMaxVariables) {
    ptx::reject(variable.line, "{} has too much local memory", function_.name);
  }
  Slot slot = add_slot({});
  function_.frame.push_back({describe(variable), slot});
  return variable_symbol(Space::Local, slot, function_.frame.size() - 1);
}

Symbol Symbols::bind_shared_variable(const ptx::Variable& variable) {
  std::vector<Variable>& variables = module_.program.shared_variables;
  size_t index = Program::kDynamicShared;
  if (variable.bytes != 0) {
    index = module_.shared_variables.try_emplace(&variable, variables.size()).first->second;
    if (index == kMaxVariables) ptx::reject(variable.line, "too many shared variables");
    if (index == variables.size()) variables.push_back(describe(variable));
  }
  function_.shared_variables.insert(index);
  return variable_symbol(Space::Shared, constant(variable_address(index, variables[index].alignment)));
}

std::optional<Symbol> Symbols::special_register(const std::string& name) {
  for (const SpecialName& special : kSpecialNames) {
    for (size_t axis = 0; axis < (special.has_axes ? 3 : 1); ++axis) {
      if (name != (special.has_axes ? fmt::format("{}.{}", special.name, "xyz"[axis]) : special.name)) continue;
      auto [entry, is_new] = special_registers_.try_emplace(name);
      if (is_new) {
        entry->second = add_slot({});
        function_.special_registers.push_back({entry->second, special.read, axis});
      }
      return Symbol{Symbol::Kind::SpecialRegister, entry->second, kU32};
    }
  }
  return std::nullopt;
}

}  // namespace craton::sim
