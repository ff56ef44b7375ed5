#pragma once

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "vm/runtime/class.hpp"

// What the VM knows of the module graph: enough for access checks. Package names have slashes.
namespace craton::vm {

struct Module {
  Object* object = nullptr;  // Null for java.base and the boot loader's unnamed module until Java has made them.
  Loader* loader = nullptr;
  std::string name;  // Empty in an unnamed module.
  std::string version;
  std::string location;
  bool is_open = false;
  bool reads_all_unnamed = false;
  std::unordered_set<const Module*> reads;

  bool is_named() const { return !name.empty(); }
  // As in "module java.base" or "unnamed module @0x1b6d3586".
  std::string describe() const;
  // The record of a java.lang.Module.
  static Module& of(Object* module_object);
};

struct ModuleDefinition {
  Object* object;
  bool is_open;
  std::string version;
  std::string location;
  std::vector<std::string> packages;
};

// These check their arguments, and throw what Module's natives are specified to throw.
void define_module(Thread& thread, ModuleDefinition definition);
void set_boot_unnamed_module(Object* module_object);
// A null `to` is every unnamed module.
void add_reads(Module& from, const Module* to);
void export_to(Thread& thread, Module& from, std::string_view package, const Module& to);
void export_to_all(Thread& thread, Module& from, std::string_view package);
void export_to_all_unnamed(Thread& thread, Module& from, std::string_view package);

// A module with code that an agent has written may call the agent's classes. It runs Java code.
void let_read_agents(Thread& thread, const Module& module);

// The named module of that loader that holds the package, else the loader's unnamed module.
Module& module_for(Loader& loader, std::string_view package);
// Those of the living loaders. Nothing may be allocated before they have been put somewhere safe.
std::vector<Object*> module_objects();
bool can_read(const Module& from, const Module& to);
bool is_exported(const Module& from, std::string_view package, const Module& to);
// As in "A and B are in unnamed module of loader 'app'", for messages.
std::string describe_origins(const Class& first, const Class& second);
std::string describe_origin(const Class& klass);
// False until java.base has been defined; until then every boot class belongs to it.
bool modules_are_defined();

// Frees the modules of unloaded loaders, and drops the edges to them.
void forget_modules_of_unloaded();

}  // namespace craton::vm
