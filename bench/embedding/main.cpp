// Times calls from C++ into Java, and loops over a lent span beside the same loops over Java arrays.
// The arguments are options for the VM, such as --gpu.

#include <fmt/core.h>
#include <jni.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cratonvm/cratonvm.hpp>
#include <cstdlib>

#include "tests/harness/paths.hpp"

namespace {

using cratonvm::Object;

// The nanoseconds of one call, in the best of the batches that fit in half a second.
template <typename Call>
double best_nanos(int calls, const Call& call) {
  using Clock = std::chrono::steady_clock;
  double best = INFINITY;
  for (const auto end = Clock::now() + std::chrono::milliseconds(500); Clock::now() < end;) {
    const auto start = Clock::now();
    for (int i = 0; i < calls; ++i) call();
    best = std::min(best, std::chrono::duration<double, std::nano>(Clock::now() - start).count() / calls);
  }
  return best;
}

void time_calls(const cratonvm::Vm& vm, const cratonvm::Class& guest) {
  constexpr int kCalls = 10'000;
  JavaVM* java = nullptr;
  JNIEnv* env = nullptr;
  jsize count = 0;
  JNI_GetCreatedJavaVMs(&java, 1, &count);
  java->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8);
  jclass klass = env->FindClass("Guest");
  jmethodID id = env->GetStaticMethodID(klass, "add", "(II)I");
  const auto add = guest.static_method<int32_t(int32_t, int32_t)>("add");
  std::array<float, 1> lent{};

  fmt::print("| call | ns |\n| --- | --- |\n");
  fmt::print("| by name | {:.0f} |\n", best_nanos(kCalls, [&] { guest.call_static<int32_t>("add", 1, 2); }));
  fmt::print("| looked up once | {:.0f} |\n", best_nanos(kCalls, [&] { add(1, 2); }));
  fmt::print("| JNI | {:.0f} |\n", best_nanos(kCalls, [&] { env->CallStaticIntMethod(klass, id, 1, 2); }));
  fmt::print("| a whole loan of a buffer | {:.0f} |\n", best_nanos(10, [&] { vm.lend(std::span(lent)).buffer(); }));
}

void time_loop(const cratonvm::Vm& vm, const cratonvm::Class& guest, const std::string& name, size_t length) {
  const auto x = vm.new_array<float>(length);
  const auto y = vm.new_array<float>(length);
  std::ranges::fill(x, 1.0F);
  // Aligned to a cache line, as a long Java array is.
  const std::unique_ptr<void, decltype(&std::free)> block(std::aligned_alloc(64, 2 * length * sizeof(float)),
                                                          std::free);
  const std::span own(static_cast<float*>(block.get()), 2 * length);
  std::ranges::fill(own, 1.0F);
  const cratonvm::Loan input = vm.lend(own.first(length));
  const cratonvm::Loan output = vm.lend(own.last(length));

  const auto time = [&](const std::string& method, const Object& from, const Object& to) {
    const auto loop = guest.static_method<void(Object, Object)>(method);
    return best_nanos(5, [&] { loop(from, to); }) / 1000;
  };
  double of_array = INFINITY;
  double of_span = INFINITY;
  for (int turn = 0; turn < 2; ++turn) {
    of_array = std::min(of_array, time(name + "Array", x, y));
    of_span = std::min(of_span, time(name + "Buffer", input.buffer(), output.buffer()));
  }
  fmt::print("| {} | {} | {:.1f} | {:.1f} | {:.2f} |\n", name, length, of_array, of_span, of_span / of_array);
}

}  // namespace

int main(int argc, char** argv) try {
  const cratonvm::Vm vm({.class_path = {craton::harness::classes("embedding")},
                         .java_home = craton::harness::java_home(),
                         .arguments = {argv + 1, argv + argc}});
  const cratonvm::Class guest = vm.find_class("Guest");
  time_calls(vm, guest);
  fmt::print("\n| loop | floats | array, µs | span, µs | ratio |\n| --- | --- | --- | --- | --- |\n");
  for (const char* name : {"scale", "horner"}) {
    for (const size_t length : {1 << 18, 1 << 22}) time_loop(vm, guest, name, length);
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
