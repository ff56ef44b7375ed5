#pragma once

#include <string>
#include <string_view>

#include "cuda-sim/driver/ptxas.hpp"
#include "cuda-sim/driver/scheduler.hpp"
#include "cuda-sim/isa/compile.hpp"
#include "cuda-sim/machine/memory.hpp"

namespace craton::sim {

struct Context;
struct Module;
class Driver;

// An entry of a loaded module, with the resources that decide how many of its threads fit on a multiprocessor.
struct Kernel {
  Context* context;
  Module* module;
  const Function* function;
  int registers;
  int max_dynamic_shared_bytes;

  int max_threads() const;
  int blocks_per_multiprocessor(int threads, size_t dynamic_shared_bytes) const;
};

struct Module {
  // Checks and decodes an image, and allocates its variables in the current context.
  Module(Driver& driver, std::string_view image, CodeForm form);

  Kernel kernel(const Function& function);

  Context* context;
  int ptx_architecture = 0;
  Program program;
  std::string assembler_log;
  Clock launches;

  // Device memory that lives as long as the module.
  class Variables {
   public:
    explicit Variables(GlobalMemory& memory) : memory_(memory) {}
    Variables(const Variables&) = delete;
    Variables& operator=(const Variables&) = delete;
    ~Variables();

    void allocate(const ptx::Module& syntax, const Context* context);
    void initialize(const ptx::Module& syntax);
    const VariableAddresses& addresses() const { return addresses_; }

   private:
    GlobalMemory& memory_;
    VariableAddresses addresses_;
  } variables;
};

}  // namespace craton::sim
