// Memory that the host lends, on each JDK. A process gets one VM, so each test runs in a process of its own.

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <cratonvm/cratonvm.hpp>
#include <cstdlib>

#include "tests/harness/jdks.hpp"

namespace cratonvm {
namespace {

namespace harness = craton::harness;

template <typename Action>
std::string thrown_by(const Action& action) {
  try {
    action();
  } catch (const JavaException& exception) {
    return exception.class_name();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing";
}

uint64_t runs_of(const Vm& vm, std::string_view method, uint64_t OffloadDecision::* counter) {
  uint64_t runs = 0;
  for (const OffloadDecision& decision : vm.offload_report().decisions) {
    if (decision.method == method) runs += decision.*counter;
  }
  return runs;
}

void lend_each_type(const Vm& vm) {
  const auto first_of = [&]<typename T>(T value) {
    return vm.lend(std::span(&value, 1)).buffer().template call<T>("get", 0);
  };
  EXPECT_EQ(first_of(int8_t{-3}), -3);
  EXPECT_EQ(first_of(u'\x1234'), u'\x1234');
  EXPECT_EQ(first_of(int16_t{-300}), -300);
  EXPECT_EQ(first_of(70'000), 70'000);
  EXPECT_EQ(first_of(int64_t{1} << 40), int64_t{1} << 40);
  EXPECT_EQ(first_of(0.1), 0.1);
  EXPECT_EQ(vm.lend(std::span<float>()).buffer().call<int>("capacity"), 0);
}

void end_every_view(const Vm& vm, const Class& borrower, int feature) {
  std::array<int32_t, 4> ints = {1, 2, 3, 4};
  Loan first = vm.lend(std::as_writable_bytes(std::span(ints)));
  Loan loan = std::move(first);
  borrower.call_static("keepAView", loan.buffer());
  ints[3] = 44;
  EXPECT_EQ(borrower.call_static<int>("readKept"), 44);
  Object segment;
  EXPECT_EQ(thrown_by([&] { segment = loan.segment(); }),
            feature >= 21 ? "nothing" : "a memory segment needs JDK 21 or later");
  if (segment) segment.call("fill", int8_t{1});
  loan.end();
  EXPECT_EQ(thrown_by([&] { borrower.call_static("readKept"); }), "java.lang.IllegalStateException");
  EXPECT_EQ(thrown_by([&] { loan.buffer(); }), "the loan has ended");
  if (!segment) return;
  EXPECT_EQ(thrown_by([&] { segment.call("fill", int8_t{2}); }), "java.lang.IllegalStateException");
  EXPECT_EQ(ints[0], 0x01010101);
}

void offload_over_loans(const Vm& vm, const Class& borrower, uint64_t OffloadDecision::* counter) {
  const std::vector<float> from(5000, 3.0F);
  std::vector<float> to(from.size());
  const Loan input = vm.lend(std::span(from));
  Loan output = vm.lend(std::span(to));
  const Object written = output.buffer();
  borrower.call_static("scale", input.buffer(), written, 0.5F);
  EXPECT_EQ(std::ranges::count(to, 1.5F), std::ssize(to));
  EXPECT_EQ(runs_of(vm, "scale", counter), 1);
  EXPECT_EQ(thrown_by([&] { borrower.call_static("scale", written, input.buffer(), 2.0F); }),
            "java.nio.ReadOnlyBufferException");
  output.end();
  EXPECT_EQ(thrown_by([&] { borrower.call_static("scale", input.buffer(), written, 2.0F); }),
            "java.lang.IllegalStateException");
  EXPECT_EQ(std::ranges::count(to, 1.5F), std::ssize(to));
}

void end_during_use(const Vm& vm, const Class& borrower, uint64_t OffloadDecision::* counter) {
  constexpr size_t kInts = 1 << 12;
  for (int round = 0; round < 5; ++round) {
    void* const pages = mmap(nullptr, 4 * kInts, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    borrower.call_static("countForEver", vm.lend(std::span(static_cast<int32_t*>(pages), kInts)).buffer());
    mprotect(pages, 4 * kInts, PROT_NONE);
    EXPECT_EQ(borrower.call_static<std::string>("outcome"), "refused");
  }
  EXPECT_GT(runs_of(vm, "count", counter), 50);

  int8_t byte = 0;
  borrower.call_static("readSlowly", vm.lend(std::span(&byte, 1)).buffer());
  EXPECT_EQ(byte, 7);
  EXPECT_EQ(borrower.call_static<std::string>("outcome"), "read 1");
}

[[noreturn]] void lend(int feature, bool has_device) {
  setenv("CRATONVM_CACHE_SIZE", "0", 1);
  setenv("CRATONVM_CUDA_DRIVER", has_device ? harness::test_driver().c_str() : "no-such-driver.so", 1);
  const auto counter = has_device ? &OffloadDecision::gpu_launches : &OffloadDecision::cpu_parallel_runs;
  const Vm vm(
      {.class_path = {harness::classes("embed")}, .java_home = harness::java_home(), .gpu = true, .gpu_min_work = 0});
  const Class borrower = vm.find_class("Borrower");
  lend_each_type(vm);
  end_every_view(vm, borrower, feature);
  offload_over_loans(vm, borrower, counter);
  end_during_use(vm, borrower, counter);

  // A death test's child reports nothing by itself.
  const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
  std::_Exit(result.Failed() ? 1 : 0);
}

class Loans : public testing::TestWithParam<int> {
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_P(Loans, ServeCoresUntilTheyEnd) {
  CRATON_USE_JDK(GetParam());
  EXPECT_EXIT(lend(GetParam(), false), testing::ExitedWithCode(0), "");
}

TEST_P(Loans, ServeADeviceUntilTheyEnd) {
  CRATON_USE_JDK(GetParam());
  EXPECT_EXIT(lend(GetParam(), true), testing::ExitedWithCode(0), "");
}

INSTANTIATE_TEST_SUITE_P(Jdks, Loans, testing::ValuesIn(harness::kJdkFeatures), testing::PrintToStringParamName());

}  // namespace
}  // namespace cratonvm
