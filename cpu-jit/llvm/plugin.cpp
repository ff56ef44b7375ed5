#include "cpu-jit/llvm/plugin.hpp"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Object.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace craton::jit {
namespace {

template <auto Dispose>
struct Disposer {
  template <typename T>
  void operator()(T* handle) const {
    Dispose(handle);
  }
};
template <typename Handle, auto Dispose>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Disposer<Dispose>>;
using Message = Owned<char*, LLVMDisposeMessage>;
using Machine = Owned<LLVMTargetMachineRef, LLVMDisposeTargetMachine>;

void check(LLVMErrorRef error) {
  if (error != nullptr)
    throw std::runtime_error(Owned<char*, LLVMDisposeErrorMessage>(LLVMGetErrorMessage(error)).get());
}

// `step` returns true on failure, with a message.
template <typename Step>
void check_message(Step step) {
  char* text = nullptr;
  const bool failed = step(&text) != 0;
  const Message message(text);
  if (failed) throw std::runtime_error(text);
}

LLVMOrcLLJITRef linker() {
  static auto* const jit = [] {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMInitializeNativeAsmParser();
    LLVMOrcLLJITRef created = nullptr;
    check(LLVMOrcCreateLLJIT(&created, nullptr));
    return created;
  }();
  return jit;
}

// A target machine serves one thread at a time.
LLVMTargetMachineRef machine_for(bool hurried) {
  thread_local Machine machines[2];
  Machine& machine = machines[hurried ? 1 : 0];
  if (machine == nullptr) {
    const char* triple = LLVMOrcLLJITGetTripleString(linker());
    LLVMTargetRef target = nullptr;
    check_message([&](char** message) { return LLVMGetTargetFromTriple(triple, &target, message); });
    machine.reset(LLVMCreateTargetMachine(
        target, triple, Message(LLVMGetHostCPUName()).get(), Message(LLVMGetHostCPUFeatures()).get(),
        hurried ? LLVMCodeGenLevelNone : LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelSmall));
  }
  return machine.get();
}

LLVMMemoryBufferRef compile_to_object(const Module& source) {
  LLVMTargetMachineRef machine = machine_for(source.hurried);
  const Owned<LLVMContextRef, LLVMContextDispose> context(LLVMContextCreate());
  const std::string text = std::string("target datalayout = \"") + LLVMOrcLLJITGetDataLayoutStr(linker()) +
                           "\" target triple = \"" + LLVMOrcLLJITGetTripleString(linker()) + "\" " + source.text;
  LLVMModuleRef parsed = nullptr;
  check_message([&](char** message) {
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(text.data(), text.size(), "module", 1);
    return LLVMParseIRInContext(context.get(), buffer, &parsed, message);
  });
  const Owned<LLVMModuleRef, LLVMDisposeModule> module(parsed);
  // LLVM's passes may crash on a malformed module, whereas an error only leaves the method to the interpreter.
  check_message([&](char** message) { return LLVMVerifyModule(parsed, LLVMReturnStatusAction, message); });
  if (!source.passes.empty()) {
    const Owned<LLVMPassBuilderOptionsRef, LLVMDisposePassBuilderOptions> options(LLVMCreatePassBuilderOptions());
    check(LLVMRunPasses(parsed, source.passes.c_str(), machine, options.get()));
  }
  LLVMMemoryBufferRef object = nullptr;
  check_message([&](char** message) {
    return LLVMTargetMachineEmitToMemoryBuffer(machine, parsed, LLVMObjectFile, message, &object);
  });
  return object;
}

void measure_functions(LLVMMemoryBufferRef object, const Module& source, MachineCode& code) {
  Owned<LLVMBinaryRef, LLVMDisposeBinary> binary;
  check_message([&](char** message) {
    binary.reset(LLVMCreateBinary(object, nullptr, message));
    return binary == nullptr;
  });
  const Owned<LLVMSymbolIteratorRef, LLVMDisposeSymbolIterator> symbol(LLVMObjectFileCopySymbolIterator(binary.get()));
  for (; !LLVMObjectFileIsSymbolIteratorAtEnd(binary.get(), symbol.get()); LLVMMoveToNextSymbol(symbol.get())) {
    const auto wanted = std::ranges::find(source.symbols, LLVMGetSymbolName(symbol.get()));
    if (wanted != source.symbols.end())
      code.functions[wanted - source.symbols.begin()].size = LLVMGetSymbolSize(symbol.get());
  }
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void cratonvm_jit_describe_1(std::string& target) {
  target = std::string("LLVM " LLVM_VERSION_STRING " ") + Message(LLVMGetHostCPUName()).get() + " " +
           Message(LLVMGetHostCPUFeatures()).get();
}

extern "C" [[gnu::visibility("default")]] void cratonvm_jit_compile_2(const Module& module, MachineCode& code) try {
  LLVMMemoryBufferRef object =
      module.object.empty() ? compile_to_object(module)
                            : LLVMCreateMemoryBufferWithMemoryRangeCopy(module.object.data(), module.object.size(), "");
  if (module.keeps_object) code.object.assign(LLVMGetBufferStart(object), LLVMGetBufferSize(object));
  code.functions.resize(module.symbols.size());
  measure_functions(object, module, code);
  check(LLVMOrcLLJITAddObjectFile(linker(), LLVMOrcLLJITGetMainJITDylib(linker()), object));
  for (size_t i = 0; i < module.symbols.size(); ++i) {
    LLVMOrcExecutorAddress address = 0;
    check(LLVMOrcLLJITLookup(linker(), &address, module.symbols[i].c_str()));
    code.functions[i].address = reinterpret_cast<void*>(address);
  }
} catch (const std::exception& error) {
  code.error = error.what();
}

// The process may exit while a background thread is compiling, so LLVM's static objects must never be destroyed.
extern "C" int __wrap___cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/, void* /*library*/) { return 0; }

}  // namespace craton::jit
