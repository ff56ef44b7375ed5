// Preloaded into the VM, it plays a system that gives residency less than Linux does. REFUSAL says how:
//
//   gvisor       a fault does not tell a write from a read, and MREMAP_DONTUNMAP is unknown
//   once:N       the Nth call of mmap, mprotect or mremap fails
//   halfway:N    the Nth mremap fails after it has unmapped its target
//   full:N       from the Nth such call on, the process has no mapping to spare
//   sealed:      the thread that serves faults can neither protect nor move pages, for good
//   new:N        the Nth operator new on the thread that serves faults fails
//
// It counts the VM's own calls on small ranges, from when the handler of faults is installed. A chunk is one page.

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string_view>

namespace {

constexpr size_t kPage = 4096;
constexpr size_t kLargestRange = 16 * kPage;

std::atomic<void (*)(int, siginfo_t*, void*)> vm_handler = nullptr;
std::atomic<long> calls = 0;
std::atomic<void*> last_moved_to = nullptr;

// What follows the name, or null if the refusal is another.
const char* refusal(std::string_view name) {
  const char* const text = std::getenv("REFUSAL");
  return text != nullptr && std::string_view(text).starts_with(name) ? text + name.size() : nullptr;
}

bool is_vm(const void* caller) {
  Dl_info library = {};
  return dladdr(caller, &library) != 0 && std::strstr(library.dli_fname, "libcratonvm.so") != nullptr;
}

bool strikes(std::string_view name, const void* caller, bool lasts = false) {
  const char* const number = refusal(name);
  if (number == nullptr || vm_handler == nullptr || !is_vm(caller)) return false;
  const long late = ++calls - std::strtol(number, nullptr, 10);
  if (late == 0) std::fputs("the system refuses\n", stderr);
  return late == 0 || (lasts && late > 0);
}

bool serves_faults() {
  std::array<char, 16> thread = {};
  pthread_getname_np(pthread_self(), thread.data(), thread.size());
  return std::string_view(thread.data()) == "craton-faults";
}

bool refuses(const void* caller, size_t bytes, bool needs_mapping) {
  if (bytes > kLargestRange) return false;
  const bool is_sealed = refusal("sealed:") != nullptr && serves_faults() && is_vm(caller);
  if (!is_sealed && !strikes("once:", caller) && !(strikes("full:", caller, true) && needs_mapping)) return false;
  errno = ENOMEM;
  return true;
}

void handle_fault(int number, siginfo_t* info, void* context) {
  static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_ERR] = 0;
  vm_handler.load()(number, info, context);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved ones.
#pragma GCC visibility push(default)

extern "C" int sigaction(int number, const struct sigaction* action, struct sigaction* old) noexcept {
  static const auto real = reinterpret_cast<decltype(&sigaction)>(dlsym(RTLD_NEXT, "sigaction"));
  struct sigaction changed = {};
  if (number == SIGSEGV && action != nullptr && is_vm(reinterpret_cast<void*>(action->sa_sigaction))) {
    vm_handler = action->sa_sigaction;
    changed = *action;
    if (refusal("gvisor") != nullptr) changed.sa_sigaction = handle_fault;
    action = &changed;
  }
  const int result = real(number, action, old);
  if (old != nullptr && old->sa_sigaction == handle_fault) old->sa_sigaction = vm_handler;
  return result;
}

extern "C" void* mmap(void* address, size_t bytes, int protection, int flags, int file, off_t offset) noexcept {
  if (refuses(__builtin_return_address(0), bytes, true)) return MAP_FAILED;
  return reinterpret_cast<void*>(syscall(SYS_mmap, address, bytes, protection, flags, file, offset));
}

// To change one chunk splits a mapping, unless the chunk has just been moved there.
extern "C" int mprotect(void* address, size_t bytes, int protection) noexcept {
  if (refuses(__builtin_return_address(0), bytes, bytes == kPage && address != last_moved_to)) return -1;
  return static_cast<int>(syscall(SYS_mprotect, address, bytes, protection));
}

extern "C" void* mremap(void* from, size_t old_bytes, size_t bytes, int flags, ...) noexcept {
  va_list rest;
  va_start(rest, flags);
  void* const to = (flags & MREMAP_FIXED) != 0 ? va_arg(rest, void*) : nullptr;
  va_end(rest);
  if (refusal("gvisor") != nullptr && (flags & MREMAP_DONTUNMAP) != 0) {
    errno = EINVAL;
    return MAP_FAILED;
  }
  if (strikes("halfway:", __builtin_return_address(0))) {
    munmap(to, bytes);
    errno = ENOMEM;
    return MAP_FAILED;
  }
  if (refuses(__builtin_return_address(0), bytes, true)) return MAP_FAILED;
  last_moved_to = to;
  return reinterpret_cast<void*>(syscall(SYS_mremap, from, old_bytes, bytes, flags, to));
}

void* operator new(size_t bytes) {
  const bool fails = refusal("new:") != nullptr && serves_faults() && strikes("new:", __builtin_return_address(0));
  void* const memory = fails ? nullptr : std::malloc(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }

#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
