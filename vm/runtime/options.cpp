#include "vm/runtime/options.hpp"

#include <cstdlib>

#include "support/output.hpp"

namespace craton::vm {
namespace {

auto& current_options = *new Options;
std::chrono::steady_clock::time_point started_at;

}  // namespace

const Options& options() { return current_options; }

void set_options(Options options) {
  current_options = std::move(options);
  started_at = std::chrono::steady_clock::now();
}

std::chrono::steady_clock::time_point start_time() { return started_at; }

void tell_host_of_exit(int status) noexcept try {
  if (options().on_exit) options().on_exit(status);
} catch (...) {
  write_text(stderr, "cratonvm: the host's exit hook threw an exception\n");
}

void abort_vm(std::string_view message) {
  print_message(stderr, "cratonvm: fatal error: {}\n", message);
  if (options().on_abort) options().on_abort();
  std::abort();
}

}  // namespace craton::vm
