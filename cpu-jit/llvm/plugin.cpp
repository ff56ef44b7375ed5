#include "cpu-jit/llvm/plugin.hpp"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Object.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/ErrorHandling.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <stdexcept>

namespace craton::jit {
namespace {

// An error that LLVM has returned. Any other exception has come through LLVM's own frames, which do not clean up: its
// objects may be half changed and its locks held, so it is not used again.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};
std::atomic<bool> is_broken = false;

template <auto Dispose>
struct Disposer {
  template <typename T>
  void operator()(T* handle) const {
    if (std::uncaught_exceptions() == 0) Dispose(handle);
  }
};
template <typename Handle, auto Dispose>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Disposer<Dispose>>;
using Message = Owned<char*, LLVMDisposeMessage>;
using Machine = Owned<LLVMTargetMachineRef, LLVMDisposeTargetMachine>;

void check(LLVMErrorRef error) {
  if (error != nullptr) throw Refusal(Owned<char*, LLVMDisposeErrorMessage>(LLVMGetErrorMessage(error)).get());
}

// `step` returns true on failure, with a message.
template <typename Step>
void check_message(Step step) {
  char* text = nullptr;
  const bool failed = step(&text) != 0;
  const Message message(text);
  if (failed) throw Refusal(text);
}

LLVMOrcLLJITRef linker() {
  static auto* const jit = [] {
    // By default both end the process.
    LLVMInstallFatalErrorHandler([](const char* reason) { throw std::runtime_error(reason); });
    llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
    // LLVM is linked in, so its options are ours.
    const char* const options[] = {
        "cratonvm",
        // A short loop that straddles two cache lines takes a quarter longer.
        "-x86-experimental-pref-innermost-loop-alignment=5",
        // Each check is an exit from its loop. Only small loops repay the time that unrolling takes.
        "-unroll-runtime-multi-exit",
        "-unroll-partial-threshold=64",
        "-unroll-max-count=4",
        // An address is cheaper to load again than to keep in a register, or on the stack across a call.
        "-disable-constant-hoisting",
        // These take a tenth of the time, and a processor that runs out of order gains nothing by them.
        "-disable-post-ra",
        "-grow-region-complexity-budget=1000",
    };
    LLVMParseCommandLineOptions(std::ssize(options), options, nullptr);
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

LLVMMemoryBufferRef compile_to_object(const Module& source, std::string* optimized) {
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
  if (optimized != nullptr) *optimized = Message(LLVMPrintModuleToString(parsed)).get();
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

void require_intact() {
  if (is_broken) throw Refusal("LLVM has failed earlier");
}

// One thread links at a time, so that none waits for a lock that a failure has left held.
std::mutex& link_mutex() {
  static auto& mutex = *new std::mutex;
  return mutex;
}

void link(LLVMMemoryBufferRef object, const Module& module, MachineCode& code) {
  const std::scoped_lock lock(link_mutex());
  require_intact();
  try {
    LLVMOrcJITDylibRef library = LLVMOrcLLJITGetMainJITDylib(linker());
    LLVMOrcResourceTrackerRef tracker = module.is_releasable ? LLVMOrcJITDylibCreateResourceTracker(library) : nullptr;
    code.handle = tracker;
    check(tracker != nullptr ? LLVMOrcLLJITAddObjectFileWithRT(linker(), tracker, object)
                             : LLVMOrcLLJITAddObjectFile(linker(), library, object));
    for (size_t i = 0; i < module.symbols.size(); ++i) {
      LLVMOrcExecutorAddress address = 0;
      check(LLVMOrcLLJITLookup(linker(), &address, module.symbols[i].c_str()));
      code.functions[i].address = reinterpret_cast<void*>(address);
    }
  } catch (const Refusal&) {
    throw;
  } catch (const std::exception&) {
    is_broken = true;
    throw;
  }
}

void release(void* handle) {
  const std::scoped_lock lock(link_mutex());
  if (is_broken) return;
  try {
    auto* const tracker = static_cast<LLVMOrcResourceTrackerRef>(handle);
    check(LLVMOrcResourceTrackerRemove(tracker));
    LLVMOrcReleaseResourceTracker(tracker);
    LLVMOrcSymbolStringPoolClearDeadEntries(
        LLVMOrcExecutionSessionGetSymbolStringPool(LLVMOrcLLJITGetExecutionSession(linker())));
  } catch (const std::exception&) {
    is_broken = true;
  }
}

std::string describe() {
  return std::string("LLVM " LLVM_VERSION_STRING " ") + Message(LLVMGetHostCPUName()).get() + " " +
         Message(LLVMGetHostCPUFeatures()).get();
}

void compile(const Module& module, bool keeps_optimized, MachineCode& code) try {
  require_intact();
  LLVMMemoryBufferRef object =
      module.object.empty() ? compile_to_object(module, keeps_optimized ? &code.optimized : nullptr)
                            : LLVMCreateMemoryBufferWithMemoryRangeCopy(module.object.data(), module.object.size(), "");
  if (module.keeps_object) code.object.assign(LLVMGetBufferStart(object), LLVMGetBufferSize(object));
  code.functions.resize(module.symbols.size());
  measure_functions(object, module, code);
  link(object, module, code);
} catch (const Refusal& error) {
  code.error = error.what();
} catch (const std::exception& error) {
  is_broken = true;
  code.error = error.what();
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const Plugin cratonvm_jit_5 = {compile, release, describe};

// The process may exit while a background thread is compiling, so LLVM's static objects must never be destroyed.
extern "C" int __wrap___cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/, void* /*library*/) { return 0; }

}  // namespace craton::jit
