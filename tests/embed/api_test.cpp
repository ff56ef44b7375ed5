#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cfenv>
#include <cratonvm/cratonvm.hpp>
#include <csignal>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <thread>

#include "tests/harness/paths.hpp"
#include "tests/harness/text.hpp"

namespace cratonvm {
namespace {

namespace harness = craton::harness;
using harness::contains;

Options guest_options() {
  return {.class_path = {harness::classes("embed")}, .java_home = harness::java_home(), .max_heap = size_t{64} << 20};
}

std::atomic<int> last_exit_status = 0;

// A process gets one VM, so the tests share it.
const Vm& vm() {
  static const Vm* const shared = [] {
    Options options = guest_options();
    options.properties = {{"colour", "dark red"}};
    options.arguments = {"-ea"};
    options.on_exit = [](int status) { last_exit_status = status; };
    return new Vm(options);
  }();
  return *shared;
}

Class guest() { return vm().find_class("Guest"); }

template <typename Exception = Error, typename Action>
Exception thrown_by(Action action) {
  try {
    action();
  } catch (const Exception& exception) {
    return exception;
  }
  throw std::logic_error("nothing was thrown");
}

#define EXPECT_ERROR(statement, message) EXPECT_STREQ(thrown_by([&] { statement; }).what(), message)

TEST(Api, AppliesOptions) {
  EXPECT_EQ(vm().find_class("java.lang.System").call_static<std::string>("getProperty", "colour"), "dark red");
  EXPECT_TRUE(guest().call<bool>("desiredAssertionStatus"));
  EXPECT_EQ(vm().find_class("java.lang.Runtime").call_static<Object>("getRuntime").call<int64_t>("maxMemory"),
            64 << 20);
  EXPECT_TRUE(vm().find_class("craton.gpu.GpuKernel").call<bool>("isAnnotation"));
  EXPECT_TRUE(vm().offload_report().decisions.empty());
  EXPECT_ERROR(Vm(), "this process has already started a VM, and can start only one");
}

TEST(Api, CallsAMethodThatItHasLookedUp) {
  const Class math = vm().find_class("java.lang.Math");
  EXPECT_EQ(math.static_method<double(double, int32_t)>("scalb")(1.5, 3), 12.0);
  EXPECT_EQ(math.static_method<int64_t(int64_t, int64_t)>("max")(-1, int64_t{1} << 40), int64_t{1} << 40);
  const auto add_exact = math.static_method<void(int32_t, int32_t)>("addExact");
  EXPECT_EQ(thrown_by<JavaException>([&] { add_exact(INT32_MAX, 1); }).class_name(), "java.lang.ArithmeticException");

  const Class list = vm().find_class("java.util.List");
  const auto add = list.method<bool(Object, std::string)>("add");
  const auto get = list.method<std::string(Object, int32_t)>("get");
  for (const char* name : {"java.util.ArrayList", "java.util.LinkedList"}) {
    const Object words = vm().find_class(name).create();
    std::thread([&] { EXPECT_TRUE(add(words, name)); }).join();
    EXPECT_EQ(get(words, 0), name);
  }
  EXPECT_ERROR(get(Object(), 0), "expected java.util.List, but got null");
  EXPECT_ERROR(get(math, 0), "expected java.util.List, but got java.lang.Class");
  const auto parse = vm().find_class("java.lang.Long").static_method<int64_t(Object)>("parseLong");
  EXPECT_ERROR(parse(math), "expected java.lang.String, but got java.lang.Class");
}

TEST(Api, LooksUpOnlyAMethodWhoseTypesFit) {
  const Class math = vm().find_class("java.lang.Math");
  const auto problem_of = [](const auto& look_up) {
    const std::string message = thrown_by(look_up).what();
    return message.substr(0, message.find('\n'));
  };
  EXPECT_EQ(problem_of([&] { math.static_method<double(float)>("sqrt"); }),
            "no static method java.lang.Math.sqrt for the arguments (float)");
  EXPECT_TRUE(problem_of([&] { math.static_method<float(double)>("sqrt"); }).ends_with("has another type of result"));
  EXPECT_ERROR(math.method<int32_t()>("hashCode"),
               "the first parameter of the instance method hashCode must be its receiver");

  const Class string = vm().find_class("java.lang.String");
  EXPECT_EQ(problem_of([&] { string.static_method<std::string(Object)>("valueOf"); }),
            "more than one java.lang.String.valueOf for the arguments (a reference)");
  EXPECT_EQ(string.static_method<std::string(Object)>("valueOf(Ljava/lang/Object;)Ljava/lang/String;")(math),
            "class java.lang.Math");
}

TEST(Api, PassesEveryPrimitiveType) {
  EXPECT_EQ(
      guest().call_static<std::string>("all", true, int8_t{-1}, u'€', int16_t{-2}, -3, -(int64_t{1} << 40), 0.1F, 0.1),
      "true -1 € -2 -3 -1099511627776 0.1 0.1");
  const Class math = vm().find_class("java.lang.Math");
  EXPECT_EQ(math.call_static<int64_t>("max", 1, std::numeric_limits<int64_t>::max()),
            std::numeric_limits<int64_t>::max());
  EXPECT_EQ(math.call_static<double>("sqrt", 16), 4.0);
  EXPECT_EQ(math.call_static<double>("abs", -3), 3.0);
  EXPECT_ERROR(math.call_static<int>("sqrt", 16), "expected int, but got double");
}

TEST(Api, ChoosesOverloadsAsJavaDoes) {
  const auto pick = [](const auto&... arguments) { return guest().call_static<std::string>("pick", arguments...); };
  EXPECT_EQ(pick(int16_t{1}), "int");
  EXPECT_EQ(pick(int64_t{1}), "long");
  EXPECT_EQ(pick(1.0F), "double");
  EXPECT_EQ(pick(true), "Object");
  EXPECT_EQ(pick("text"), "CharSequence");
  EXPECT_EQ(pick(std::vector{1, 2}), "int[]");
  EXPECT_EQ(pick("text", 1, u'x'), "varargs 2");
  EXPECT_EQ(pick("text", std::vector{1, 2, 3}), "varargs 3");
  EXPECT_EQ(guest().call_static<std::string>("pick(D)Ljava/lang/String;", 1), "double");
  EXPECT_TRUE(contains(thrown_by([&] { pick(nullptr); }).what(), "more than one Guest.pick for the arguments (null)"));
  EXPECT_ERROR(guest().call_static("scale", 1),
               "no static method Guest.scale for the arguments (int)\n  candidate: void Guest.scale(float[], float)");
  EXPECT_EQ(vm().find_class("java.lang.String").call_static<std::string>("format", "%s=%d", "x", 3), "x=3");
}

TEST(Api, CreatesAndCallsObjects) {
  const Object account = guest().create(40);
  EXPECT_EQ(account.call<int64_t>("add", 2), 42);
  EXPECT_EQ(account.type(), guest());
  EXPECT_EQ(vm().find_class("Guest$Special").create().call<std::string>("kind"), "special");

  const Object map = vm().find_class("java.util.HashMap").create();
  map.call("put", "answer", 42);
  EXPECT_EQ(map.call<int>("get", "answer"), 42);
  EXPECT_EQ(map.call<std::optional<int>>("get", "question"), std::nullopt);
  EXPECT_EQ(map.call<Object>("values").call<Object>("stream").call<int64_t>("count"), 1);
  EXPECT_ERROR(map.call<int>("get", "question"), "expected int, but got null");
  EXPECT_ERROR(map.call<std::string>("get", "answer"), "expected java.lang.String, but got java.lang.Integer");
  EXPECT_ERROR(map.as<Class>(), "expected java.lang.Class, but got java.util.HashMap");
  EXPECT_ERROR(Object().call("toString"), "cannot use toString of null");
  EXPECT_ERROR(vm().find_class("java.lang.Number").create(), "java.lang.InstantiationException: java.lang.Number");
  const Class classes = vm().find_class("java.lang.Class");
  EXPECT_ERROR(harness::feature_of_jdk() < 25 ? classes.create(nullptr, nullptr)
                                              : classes.create(nullptr, nullptr, u'0', nullptr, false),
               "java.lang.IllegalAccessException: java.lang.Class");
  EXPECT_ERROR(vm().find_class("no.Such"), "java.lang.ClassNotFoundException: no.Such");
  for (const char* name : {"", "[", "[L;", "a;b"}) EXPECT_THROW(vm().find_class(name), JavaException) << name;
  EXPECT_EQ(vm().find_class("[I").call<std::string>("getSimpleName"), "int[]");
}

TEST(Api, ReadsAndWritesFields) {
  const Object account = vm().find_class("Guest$Special").create();
  account.set("total", 5);
  account.set("attachment", 1.5);
  EXPECT_EQ(account.get<int64_t>("total"), 5);
  EXPECT_EQ(account.get<double>("attachment"), 1.5);
  guest().set_static("label", "set");
  EXPECT_EQ(guest().get_static<std::string>("label"), "set");
  EXPECT_EQ(guest().get_static<int>("LIMIT"), 7);
  EXPECT_ERROR(guest().set_static("LIMIT", 8), "Guest.LIMIT is final");
  EXPECT_ERROR(guest().set_static("label", 8), "expected java.lang.String, but got int");
  EXPECT_ERROR(guest().get_static<int>("total"), "no static field Guest.total");
}

TEST(Api, KeepsAllOfAString) {
  const std::string text("a\0é€😀", 11);
  const Object builder = vm().find_class("java.lang.StringBuilder").create(text);
  EXPECT_EQ(builder.call<int>("length"), 6);
  EXPECT_EQ(builder.call<Object>("append", builder).call<std::string>("toString"), text + text);
}

TEST(Api, SharesArraysWithJava) {
  const Array<float> values = vm().new_array<float>(1000);
  const std::span<float> span = values.span();
  std::iota(span.begin(), span.end(), 0.0F);
  vm().find_class("java.lang.System").call_static("gc");
  guest().call_static("scale", values, 2);
  EXPECT_EQ(span[999], 1998.0F);
  EXPECT_EQ(values.as<Array<float>>().span().data(), span.data());
  EXPECT_TRUE(Array<int>().span().empty());
  EXPECT_ERROR(values.as<Array<int>>(), "expected int[], but got float[]");
  EXPECT_ERROR(vm().new_array<int>(size_t{1} << 32), "a Java array cannot have 4294967296 elements");
  EXPECT_EQ(thrown_by<JavaException>([] { vm().new_array<double>(1 << 30); }).class_name(),
            "java.lang.OutOfMemoryError");
}

TEST(Api, CopiesVectors) {
  using Matrix = std::vector<std::vector<int>>;
  EXPECT_EQ(guest().call_static<Matrix>("transpose", Matrix{{1, 2, 3}, {4, 5, 6}}), (Matrix{{1, 4}, {2, 5}, {3, 6}}));
  const Object text = vm().find_class("java.lang.String").create(std::vector<uint8_t>{'a', ',', 0xC3, 0xA9}, "UTF-8");
  EXPECT_EQ(text.call<std::vector<std::string>>("split", ","), (std::vector<std::string>{"a", "é"}));
}

TEST(Api, HoldsObjectsUntilTheLastCopyGoes) {
  Object held;
  Object weak;
  // The collector scans stacks conservatively, so the object must never have been on this one.
  std::thread([&, type = guest()] {
    held = type.create();
    weak = vm().find_class("java.lang.ref.WeakReference").create(held);
  }).join();
  bool is_collected = true;
  std::thread([&] { is_collected = guest().call_static<bool>("isCollected", weak); }).join();
  EXPECT_FALSE(is_collected);
  held = {};
  EXPECT_TRUE(guest().call_static<bool>("isCollected", weak));
}

TEST(Api, ThrowsJavaExceptionsWithTheirTraces) {
  const auto exception = thrown_by<JavaException>([] { guest().call_static("fail"); });
  EXPECT_STREQ(exception.what(), "java.lang.IllegalStateException: outer é");
  EXPECT_EQ(exception.class_name(), "java.lang.IllegalStateException");
  EXPECT_EQ(exception.message(), "outer é");
  EXPECT_TRUE(contains(exception.trace(), "\tat Guest.fail(Guest.java:")) << exception.trace();
  EXPECT_TRUE(contains(exception.trace(), "Caused by: java.io.IOException: inner")) << exception.trace();
  EXPECT_EQ(exception.throwable().call<Object>("getCause").call<std::string>("getMessage"), "inner");

  const auto mute = thrown_by<JavaException>([] { guest().call_static("failToSayWhy"); });
  EXPECT_STREQ(mute.what(), "Guest$Mute");
  EXPECT_TRUE(contains(mute.trace(), "Guest.failToSayWhy")) << mute.trace();
}

TEST(Api, RunsMain) {
  EXPECT_EQ(guest().run_main({"a", "b c"}), 0);
  EXPECT_EQ(guest().get_static<std::string>("label"), "a+b c");
  testing::internal::CaptureStderr();
  EXPECT_EQ(guest().run_main(), 1);
  EXPECT_TRUE(contains(testing::internal::GetCapturedStderr(), "java.lang.IllegalStateException: outer"));
}

TEST(Api, RunsLambdasAsNativeMethods) {
  guest().define_native("mixed", [](bool z, int8_t b, char16_t c, int16_t s, int i, int64_t j, float f, double d) {
    return guest().call_static<std::string>("all", z, b, c, s, i, j, f, d);
  });
  EXPECT_EQ(guest().call_static<std::string>("mixed", true, int8_t{-1}, u'€', int16_t{-2}, -3, -4, 0.5F, 0.25),
            "true -1 € -2 -3 -4 0.5 0.25");
  guest().define_native("half", [](float value) { return value / 2; });
  EXPECT_EQ(guest().call_static<float>("half", 3), 1.5F);
  guest().define_native("negate", [](int8_t value) { return static_cast<int8_t>(-value); });
  EXPECT_EQ(guest().call_static<int>("negate", int8_t{5}), -5);

  std::string seen;
  guest().define_native("weigh", [&](const Object& self, const Array<double>& values, const std::string& unit) {
    seen = unit;
    return self.get<int64_t>("total") + static_cast<int>(std::accumulate(values.begin(), values.end(), 0.0));
  });
  EXPECT_EQ(guest().create(100).call<int64_t>("weigh", std::vector{1.5, 2.5}, "kg"), 104);
  EXPECT_EQ(seen, "kg");

  EXPECT_ERROR(guest().define_native("half", [](double value) { return value; }),
               "no native method Guest.half takes the function's parameters");
  guest().define_native("mistyped", [] { return 1; });
  EXPECT_ERROR(guest().call_static("mistyped"),
               "java.lang.RuntimeException: expected java.lang.CharSequence, but got int");
}

TEST(Api, CarriesExceptionsThroughNativeMethods) {
  const auto java_sees = [](auto function) {
    guest().define_native("callback", function);
    return guest().call_static<std::string>("catchFromCallback");
  };
  EXPECT_EQ(java_sees([] { throw std::out_of_range("too far"); }), "java.lang.RuntimeException: too far");
  EXPECT_EQ(java_sees([] { throw 1; }), "java.lang.RuntimeException: a C++ exception of unknown type");
  EXPECT_EQ(java_sees([] { guest().call_static("fail"); }), "java.lang.IllegalStateException: outer é");
  EXPECT_EQ(java_sees([] { throw JavaException(vm().find_class("java.lang.ArithmeticException").create("mine")); }),
            "java.lang.ArithmeticException: mine");

  guest().define_native("callback", [] { guest().call_static("callback"); });
  EXPECT_EQ(guest().call_static<std::string>("overflowThroughCallback"), "overflow");
}

TEST(Api, TakesCallsFromAnyThread) {
  constexpr int kThreads = 8;
  constexpr int kCalls = 200;
  const auto counter = guest().get_static<Object>("COUNTER");
  std::vector<Object> java_threads(kThreads);
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (Object& java_thread : java_threads) {
    threads.emplace_back([&] {
      java_thread = vm().find_class("java.lang.Thread").call_static<Object>("currentThread");
      // Far more than the heap holds, in all.
      for (int i = 0; i < kCalls; ++i) counter.call("addAndGet", 1 + vm().new_array<int>(1 << 15)[0]);
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(counter.call<int>("get"), kThreads * kCalls);
  for (const Object& thread : java_threads) EXPECT_FALSE(thread.call<bool>("isAlive"));
}

TEST(Api, SurvivesSystemExit) {
  const auto status_of = [](auto action) { return thrown_by<ExitRequest>(action).status(); };
  const Object runtime = vm().find_class("java.lang.Runtime").call_static<Object>("getRuntime");
  EXPECT_EQ(status_of([] { vm().find_class("java.lang.System").call_static("exit", 3); }), 3);
  EXPECT_EQ(status_of([&] { runtime.call("halt", 4); }), 4);
  EXPECT_EQ(status_of([] { guest().call_static("exitAndSwallow", 5); }), 5);
  guest().define_native("callback", [&] { runtime.call("exit", 6); });
  EXPECT_EQ(status_of([] { guest().call_static("catchFromCallback"); }), 6);
  guest().call_static("exitOnAnotherThread", 7);
  EXPECT_EQ(last_exit_status, 7);
  EXPECT_EQ(guest().call_static<std::string>("pick", 1), "int");
}

// Each of these runs in a process of its own, which has started no VM.
class Life : public testing::Test {
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

void say(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void fail_to_start_then_exit() {
  Options options = guest_options();
  options.arguments = {"-Xmx1q"};
  say(thrown_by([&] { Vm{options}; }).what());
  options.arguments = {"--java-home=/no/such/jdk"};
  say(thrown_by([&] { Vm{options}; }).what());
  options.arguments = {};
  options.allow_exit = true;
  options.on_exit = [](int status) { say(";told " + std::to_string(status)); };
  static const Vm vm(options);
  vm.find_class("java.lang.System").call_static("exit", 42);
}

TEST_F(Life, StartsAfterBadOptionsAndExitsIfAllowed) {
  EXPECT_EXIT(fail_to_start_then_exit(), testing::ExitedWithCode(42), "-Xmx1q.*/no/such/jdk.*;told 42");
}

void outlive_the_vm() {
  Object survivor;
  try {
    const Vm vm(guest_options());
    survivor = vm.find_class("Guest").create();
    survivor.type().call_static("leaveWorkBehind");
    survivor.type().call_static("fail");
  } catch (const JavaException& exception) {
    say(exception.class_name() + ";");
  }
  say(thrown_by([&] { survivor.call("kind"); }).what());
  survivor = {};
  std::exit(0);
}

TEST_F(Life, EndsAfterThreadsAndHooks) {
  EXPECT_EXIT(outlive_the_vm(), testing::ExitedWithCode(0),
              "^worker;hook;java.lang.IllegalStateException;the VM is not running$");
}

void raise_interrupt() {
  std::signal(SIGINT, [](int) { std::_Exit(17); });
  const Vm vm(guest_options());
  std::raise(SIGINT);
}

TEST_F(Life, LeavesTheHostItsSignalHandlers) { EXPECT_EXIT(raise_interrupt(), testing::ExitedWithCode(17), ""); }

void offload_and_report() {
  setenv("CRATONVM_CACHE_SIZE", "0", 1);
  setenv("CRATONVM_CUDA_DRIVER", harness::test_driver().c_str(), 1);
  Options options = guest_options();
  options.gpu = true;
  options.gpu_min_work = 0;
  options.arguments = {"--gpu-admit=strict"};
  options.log_levels = "cratonvm_vm::runtime::offload=info";
  options.log = [](LogLevel level, std::string_view /*logger*/, std::string_view message) {
    if (level == LogLevel::Info && contains(message, "Guest.scale")) say("logged;");
  };
  const Vm vm(options);
  const Array<float> values = vm.new_array<float>(256);
  std::ranges::fill(values, 3.0F);
  vm.find_class("Guest").call_static("scale", values, 0.5F);
  vm.find_class("Guest").call_static("transpose", std::vector<std::vector<int>>{{1}});
  const OffloadReport report = vm.offload_report();
  for (const OffloadDecision& decision : report.decisions) {
    say(decision.method + " " + (decision.eligible ? std::to_string(decision.gpu_launches) : decision.reason) + ";");
  }
  std::exit(report.device && report.bytes_to_host >= 1024 && std::ranges::count(values, 1.5F) == 256 ? 0 : 1);
}

// A server blocks every signal in its threads, and keeps a handler for its own crashes.
void use_a_resident_array() {
  setenv("CRATONVM_CACHE_SIZE", "0", 1);
  setenv("CRATONVM_CUDA_DRIVER", harness::test_driver().c_str(), 1);
  std::signal(SIGSEGV, [](int) { std::_Exit(23); });
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  Options options = guest_options();
  options.arguments = {"--gpu", "--gpu-min-work=0", "--gpu-resident-min=4k"};
  const Vm vm(options);
  const Array<float> values = vm.new_array<float>(16'384);
  const auto twice = [&] { vm.find_class("Guest").call_static("scale", values, 2.0F); };
  const std::span<float> kept = values.span();
  std::ranges::fill(kept, 1.0F);
  twice();
  twice();
  if (vm.offload_report().bytes_to_host == 0) say("stays;");
  if (kept[9000] == 4 && vm.offload_report().bytes_to_host == 4096) say("one page;");
  values[0] = 5;
  twice();
  if (values[0] == 10 && values[9000] == 8) say("written;");
  twice();
  std::FILE* const file = std::tmpfile();
  if (write(fileno(file), values.span().data(), 65'536) == 65'536 && kept.back() == 16) say("saved;");
  *static_cast<volatile char*>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) = 1;
}

// As audio software and -ffast-math leave a thread, and worse.
void set_hostile_floating_point_mode() {
  _mm_setcsr(_mm_getcsr() | 0x8040);  // Flush to zero, and take subnormals for zero.
  std::fesetround(FE_UPWARD);
  std::feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_INVALID | FE_DIVBYZERO);
}

bool has_hostile_floating_point_mode() {
  return (_mm_getcsr() & 0xFFC0) == 0xDD40 && std::fegetround() == FE_UPWARD &&
         fegetexcept() == (FE_INVALID | FE_DIVBYZERO);
}

void compute_for_a_hostile_host() {
  setenv("CRATONVM_CACHE_SIZE", "0", 1);
  setenv("CRATONVM_CUDA_DRIVER", "no-such-driver.so", 1);
  set_hostile_floating_point_mode();
  Options options = guest_options();
  options.arguments = {"--gpu", "--gpu-min-work=0", "--cpu-threads=3"};
  options.log = [](LogLevel, std::string_view, std::string_view) { set_hostile_floating_point_mode(); };
  {
    const Vm vm(options);
    const Class guest = vm.find_class("Guest");
    guest.define_native("meddle", set_hostile_floating_point_mode);
    const double tiny = std::numeric_limits<double>::denorm_min();
    say(guest.call_static<std::string>("arithmeticEverywhere", tiny, 1.0) + "; ");
    std::thread([&] { say(guest.call_static<std::string>("arithmetic", tiny, 1.0) + "; "); }).join();

    const auto bits = [](float value) { return std::bit_cast<uint32_t>(value); };
    const auto six_units = std::bit_cast<float>(6);
    if (bits(guest.call_static<float>("halve", six_units)) == 3) say("passed;");
    const Array<float> values = vm.new_array<float>(1 << 20);
    std::ranges::fill(values, six_units);
    guest.call_static("scale", values, 0.5F);
    const bool ran_on_cores = vm.offload_report().decisions.at(0).cpu_parallel_runs == 1;
    if (ran_on_cores && std::ranges::count(values, 3U, bits) == 1 << 20) say("scaled;");
    if (has_hostile_floating_point_mode()) say("kept;");
  }
  std::exit(has_hostile_floating_point_mode() ? 0 : 1);
}

TEST_F(Life, ComputesAsJavaDoesWhateverTheHostsFloatingPointMode) {
  EXPECT_EXIT(compute_for_a_hostile_host(), testing::ExitedWithCode(0),
              "^((9.9E-324|1.0E-323) 0.3333333333333333 NaN; ){4}passed;scaled;kept;$");
}

void touch_a_lost_page_outside_java() {
  std::signal(SIGBUS, [](int) { std::_Exit(29); });
  const Vm vm(guest_options());
  say(std::to_string(*static_cast<volatile char*>(mmap(nullptr, 1, PROT_READ, MAP_SHARED, fileno(std::tmpfile()), 0))));
}

TEST_F(Life, PassesOnTheHostsBusErrors) {
  EXPECT_EXIT(touch_a_lost_page_outside_java(), testing::ExitedWithCode(29), "");
}

// Uses up the address space, and then all that malloc has in hand.
void run_out_of_native_memory() {
  const Vm vm(guest_options());
  const Class guest = vm.find_class("Guest");
  std::vector<Object> handles(1000);
  for (Object& handle : handles) handle = guest.create();
  rlimit before{};
  getrlimit(RLIMIT_AS, &before);
  const rlimit none = {0, before.rlim_max};
  setrlimit(RLIMIT_AS, &none);
  void* hoard = nullptr;
  for (size_t size = size_t{1} << 20; size >= sizeof hoard; size -= size > 1024 ? size / 2 : sizeof hoard) {
    while (void* block = std::malloc(size)) hoard = new (block) void*(hoard);
  }
  handles.clear();
  setrlimit(RLIMIT_AS, &before);
  std::exit(guest.create() && hoard != nullptr ? 0 : 1);
}

TEST_F(Life, DropsHandlesWhenMemoryHasRunOut) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer's allocator ends the process instead of failing";
#endif
  EXPECT_EXIT(run_out_of_native_memory(), testing::ExitedWithCode(0), "");
}

TEST(Explain, HeedsExclusionsAndHints) {
  const auto verdict_on = [](const std::string& method, Options options) {
    options.java_home = harness::java_home();
    const std::string text = explain(harness::classes("embed"), options).text;
    const size_t verdict = text.find("loop: ", text.find("Guest." + method)) + 6;
    return text.substr(verdict, text.find('\n', verdict) - verdict);
  };
  EXPECT_EQ(verdict_on("scale", {.gpu_exclude = {"Guest.s*"}}), "Excluded(--gpu-exclude Guest.s*)");
  Options strict = {.arguments = {"--gpu-admit=strict"}};
  EXPECT_EQ(verdict_on("transpose", strict), "Rejected(ReferenceArray)");
  strict.gpu_hints = {{"Guest.transpose", "AUTO"}};
  EXPECT_NE(verdict_on("transpose", strict), "Rejected(ReferenceArray)");
}

TEST_F(Life, SharesResidentArraysWithTheHostAndPassesOnItsCrashes) {
  EXPECT_EXIT(use_a_resident_array(), testing::ExitedWithCode(23), "^stays;one page;written;saved;$");
}

TEST_F(Life, GivesOffloadDecisionsAsDataAndLogsToTheSink) {
  EXPECT_EXIT(offload_and_report(), testing::ExitedWithCode(0), "^logged;scale 1;transpose ReferenceArray;$");
}

}  // namespace
}  // namespace cratonvm
