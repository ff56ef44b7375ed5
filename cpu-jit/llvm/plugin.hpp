#pragma once

#include <cstddef>
#include <string>
#include <vector>

// All that libcratonvm knows of LLVM. The two libraries are built together, so C++ types may cross.
namespace craton::jit {

struct Module {
  std::string text;                  // LLVM assembly, with no target: it is compiled for this processor.
  std::string passes;                // A pipeline, as `opt -passes` takes it.
  std::vector<std::string> symbols;  // The functions to return. Their names must be unique in the process.
  bool hurried = false;              // Generate code quickly, not well.
};

struct MachineCode {
  struct Function {
    void* address;
    size_t size;
  };
  std::vector<Function> functions;  // They are never freed.
  std::string error;                // Empty on success.
};

// Safe from any thread.
using CompileFunction = void(const Module& module, MachineCode& code);
inline constexpr const char* kCompileSymbol = "cratonvm_jit_compile_1";

}  // namespace craton::jit
