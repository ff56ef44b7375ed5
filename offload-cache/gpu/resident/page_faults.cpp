#include "offload-cache/gpu/resident/page_faults.hpp"

#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <memory>
#include <mutex>
#include <system_error>

#include "support/fault_handler.hpp"
#include "support/service_thread.hpp"
#include "vm/heap/pages.hpp"

namespace craton::offload {
namespace {

// x86's error code always has a bit set for a fault in user mode. gVisor passes on none of it.
PageFault::Access access_in(const ucontext_t& context) {
  constexpr greg_t kWasWrite = 2;
  const greg_t error_code = context.uc_mcontext.gregs[REG_ERR];
  if (error_code == 0) return PageFault::Access::Unknown;
  return (error_code & kWasWrite) != 0 ? PageFault::Access::Write : PageFault::Access::Read;
}

// It lives on the stack of the thread that faulted. The driver must not be called from a signal handler.
struct Request {
  enum Answer : int { kPending, kServed, kForeign };

  PageFault fault;
  Request* next = nullptr;
  std::atomic<int> answer = kPending;
};

struct Server {
  FaultServer serve;
  const TicketLock& mutex;
  const Server* next;
};

std::atomic<const Server*> servers = nullptr;
std::atomic<Request*> requests = nullptr;
std::atomic<uint32_t> doorbell = 0;
std::atomic<pid_t> servers_process = 0;  // A forked child has the handler, but not the thread.

template <typename Test>
bool any_server(const Test& test) {
  const Server* server = servers;
  while (server != nullptr && !test(*server)) server = server->next;
  return server != nullptr;
}

bool ask_server(const PageFault& fault) {
  Request request = {fault, requests};
  while (!requests.compare_exchange_weak(request.next, &request)) {
  }
  ++doorbell;
  doorbell.notify_one();
  request.answer.wait(Request::kPending);
  return request.answer == Request::kServed;
}

[[noreturn]] void serve() {
  for (uint32_t rung = doorbell;; rung = doorbell) {
    for (Request* request = requests.exchange(nullptr); request != nullptr;) {
      Request* const next = request->next;
      std::atomic<int>& answer = request->answer;
      const bool is_served = any_server([&](const Server& server) { return server.serve(request->fault); });
      answer = is_served ? Request::kServed : Request::kForeign;
      answer.notify_one();  // It may be gone by now, but only its address is used.
      request = next;
    }
    doorbell.wait(rung);
  }
}

// A chunk is unmapped for a moment if an mremap has failed halfway. A null pointer should not have to wait its turn.
bool may_be_ours(const siginfo_t& info) {
  return info.si_code == SEGV_ACCERR ||
         (info.si_code == SEGV_MAPERR && reinterpret_cast<uintptr_t>(info.si_addr) >= vm::kPageSize);
}

void handle_fault(int number, siginfo_t* info, void* context);
constinit FaultHandler handler(SIGSEGV, handle_fault);

void handle_fault(int /*number*/, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  const bool is_served = may_be_ours(*info) && getpid() == servers_process &&
                         !any_server([](const Server& server) { return server.mutex.is_held_by_caller(); }) &&
                         ask_server({static_cast<std::byte*>(info->si_addr),
                                     access_in(*static_cast<ucontext_t*>(context)), pthread_self()});
  errno = saved_errno;
  if (!is_served) handler.pass_on(info, context);
}

}  // namespace

bool add_fault_server(FaultServer server, const TicketLock& mutex) try {
  static std::mutex adding;
  const std::scoped_lock lock(adding);
  auto added = std::make_unique<Server>(Server{std::move(server), mutex, servers});
  if (servers == nullptr) start_service_thread("craton-faults", serve);
  servers = added.release();
  servers_process = getpid();
  return true;
} catch (const std::system_error&) {
  return false;
}

void install_fault_handler() { handler.install(); }

}  // namespace craton::offload
