// The simulator on PTX that nvcc made from kernels.cu, with known results.

#include <bit>
#include <limits>
#include <numeric>

#include "cuda-sim/base/random.hpp"
#include "tests/cuda-sim/formulas.hpp"
#include "tests/cuda-sim/sandbox.hpp"
#include "tests/harness/files.hpp"
#include "tests/harness/toolkit.hpp"

namespace craton::sim {
namespace {

class NvccKernels : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    CRATON_REQUIRE_TOOL("nvcc");
    ptx_ = harness::read_file(harness::build_path("tests/cuda-sim/kernels-" + GetParam() + ".ptx"));
    // A later nvcc names its own PTX version, needed or not, which the simulated 13.0 driver would refuse.
    size_t version = ptx_.find(".version ");
    ptx_.replace(version, ptx_.find('\n', version) - version, ".version 9.0");
  }

  CUfunction kernel(const char* name) const { return function_of(load(ptx_), name); }

  std::string ptx_;
};

INSTANTIATE_TEST_SUITE_P(Simulator, NvccKernels, testing::Values("O3", "G"),
                         [](const auto& info) { return info.param; });

std::vector<int> numbers(size_t count) {
  Random random(7);
  std::vector<int> values(count);
  for (int& value : values) value = static_cast<int>(random.below(2001)) - 1000;
  return values;
}

// Corner cases of every type, numbers of everyday size, and random bits.
uint64_t operand(Random& random) {
  using Limits = std::numeric_limits<double>;
  constexpr uint64_t kIntegers[] = {0, 1, ~0ULL, 31, 64, 0x7FFFFFFF, 0x80000000, 0x7F800000, 1ULL << 63, ~0ULL >> 1};
  constexpr double kReals[] = {0.5, -2.5, 1e-40, 3e38, Limits::infinity(), Limits::quiet_NaN(), Limits::denorm_min()};
  uint32_t kind = random.below(4);
  if (kind == 0) return kIntegers[random.below(std::size(kIntegers))];
  if (kind == 1) return random.next() >> random.below(64) ^ -uint64_t{random.below(2)};
  double x = kind == 2 ? kReals[random.below(std::size(kReals))] : (random.below(2000000) - 1e6) / 977;
  return random.below(2) == 0 ? std::bit_cast<uint64_t>(x) : std::bit_cast<uint32_t>(static_cast<float>(x));
}

TEST_P(NvccKernels, ComputeWhatTheHostComputes) {
  expect_clean([&] {
    constexpr unsigned kCount = 2048;
    Random random(1);
    std::vector<uint64_t> a(kCount), b(kCount);
    for (unsigned i = 0; i < kCount; ++i) a[i] = operand(random), b[i] = operand(random);
    CUdeviceptr out = allocate(sizeof(uint64_t) * kCount * formulas::kExactCount);
    EXPECT_OK(
        launch(kernel("exact"), {{kCount / 64, formulas::kExactCount, 1}, {64, 1, 1}}, upload(a), upload(b), out));
    std::vector<uint64_t> results = download<uint64_t>(out, kCount * formulas::kExactCount);
    for (unsigned n = 0; n < results.size(); ++n) {
      unsigned formula = n / kCount, i = n % kCount;
      ASSERT_EQ(results[n], formulas::exact(formula, a[i], b[i]))
          << formula << std::hex << " of " << a[i] << ", " << b[i];
    }
  });
}

TEST_P(NvccKernels, RunLibdevice) {
  expect_clean([&] {
    constexpr unsigned kCount = 100;
    std::vector<double> x(kCount);
    for (unsigned i = 0; i < kCount; ++i) x[i] = 0.01 + 0.37 * i;
    CUdeviceptr out = allocate(sizeof(double) * kCount * formulas::kApproximateCount);
    EXPECT_OK(launch(kernel("approximate"), line(formulas::kApproximateCount, kCount), upload(x), out));
    std::vector<double> results = download<double>(out, kCount * formulas::kApproximateCount);
    for (unsigned n = 0; n < results.size(); ++n) {
      int formula = static_cast<int>(n / kCount);
      double expected = formulas::approximate(formula, x[n % kCount]);
      double ulp = fabs(expected) * (formula < formulas::kFirstFloat ? 0x1p-52 : 0x1p-23);
      ASSERT_NEAR(results[n], expected, 4 * ulp) << formula << " of " << x[n % kCount];
    }
  });
}

TEST_P(NvccKernels, MultiplyMatricesInSharedTiles) {
  expect_clean([&] {
    constexpr int kSize = 21;
    std::vector<int> whole = numbers(kSize * kSize);
    std::vector<float> a(whole.begin(), whole.end()), b(whole.rbegin(), whole.rend()), product(a.size());
    for (size_t n = 0; n < product.size(); ++n) {
      for (int k = 0; k < kSize; ++k) product[n] += a[n / kSize * kSize + k] * b[k * kSize + n % kSize];
    }
    CUdeviceptr out = allocate(sizeof(float) * product.size());
    EXPECT_OK(launch(kernel("tiled_product"), {{3, 3, 1}, {8, 8, 1}}, upload(a), upload(b), out, kSize));
    EXPECT_EQ(download<float>(out, product.size()), product);
  });
}

TEST_P(NvccKernels, ReduceInAnyOrder) {
  auto scenario = [&] {
    CUmodule module = load(ptx_);
    std::vector<int> values = numbers(1280);
    int sum = std::reduce(values.begin(), values.end());
    CUdeviceptr in = upload(values), total = upload<int64_t>({0});
    EXPECT_OK(launch(function_of(module, "sum_by_shuffles"), line(3, 96), in, 1280, total));
    EXPECT_EQ(download<int64_t>(total, 1)[0], sum);

    EXPECT_OK(cuMemsetD32_v2(total, 0, 1));
    EXPECT_OK(
        launch(function_of(module, "sum_in_last_block"), {{10, 1, 1}, {128, 1, 1}, 512}, in, allocate(40), total));
    EXPECT_EQ(download<int>(total, 1)[0], sum);

    std::vector<unsigned> expected(16);
    CUdeviceptr counts = upload(expected);
    for (int value : values) ++expected[value & 15];
    EXPECT_OK(launch(function_of(module, "histogram"), line(10, 128), in, counts));
    EXPECT_EQ(download<unsigned>(counts, 16), expected);

    CUdeviceptr count = upload<int>({0});
    EXPECT_OK(launch(function_of(module, "count_under_lock"), line(5, 40), upload<int>({0}), count));
    EXPECT_EQ(download<int>(count, 1)[0], 200);
  };
  for (const char* seed : {"1", "2", "3"}) expect_clean(scenario, {{"CUDA_SIM_SEED", seed}});
}

TEST_P(NvccKernels, ExchangeValuesInAWarp) {
  expect_clean([&] {
    CUdeviceptr out = allocate(1024);
    EXPECT_OK(launch(kernel("warp_operations"), line(1, 32), out));
    std::vector<unsigned> results = download<unsigned>(out, 256);
    for (unsigned lane = 0; lane < 32; ++lane) {
      const unsigned expected[] = {lane * (lane + 1) / 2,
                                   lane ^ 5,
                                   lane / 8 * 8 + 3,
                                   lane % 8 < 5 ? lane + 3 : lane,
                                   0x11111111,
                                   lane < 8 ? 1U : 2U,
                                   0xFU << (lane & ~3),
                                   11};
      for (unsigned i = 0; i < 8; ++i) EXPECT_EQ(results[32 * i + lane], expected[i]) << i << " in lane " << lane;
    }
  });
}

TEST_P(NvccKernels, UseGlobalsVectorsStructuresAndFunctionPointers) {
  expect_clean([&] {
    struct Affine {
      char scale;
      double shift;
    };
    CUmodule module = load(ptx_);
    CUdeviceptr bias = 0, out = allocate(32);
    size_t bytes = 0;
    EXPECT_OK(cuModuleGetGlobal_v2(&bias, &bytes, module, "bias"));
    EXPECT_EQ(bytes, 4U);
    EXPECT_EQ(download<int>(bias, 1)[0], 100);
    EXPECT_OK(cuMemsetD32_v2(bias, 1000, 1));
    CUdeviceptr in = upload<int>({1, 2, 3, 4, 5, 0, 0, -1});
    EXPECT_OK(launch(function_of(module, "globals"), line(1, 2), Affine{3, 0.5}, in, out));
    EXPECT_EQ(download<double>(out, 4), (std::vector<double>{1051, 6.5, 1003, 75.5}));
  });
}

TEST_P(NvccKernels, TouchMoreSectorsWithAStride) {
  // Four warps. Each stores to 4 sectors, and loads from 1, 4, 8 and 32.
  for (auto [stride, sectors] : {std::pair(0, 20U), {1, 32U}, {2, 48U}, {8, 144U}}) {
    Simulation simulation = expect_clean([&, stride = stride] {
      EXPECT_OK(launch(kernel("gather"), line(2, 64), upload(std::vector<float>(1024)), allocate(512), stride));
      EXPECT_OK(cuCtxSynchronize());
    });
    EXPECT_EQ(simulation.counters.at("/global_sectors"), sectors) << stride;
  }
}

TEST_P(NvccKernels, HaveTheirBugsCaught) {
  auto fails = [&](const char* name, CUresult code) {
    return [=, this] {
      EXPECT_OK(launch(kernel(name), line(1, 64), upload(std::vector<int>(64)), 63U));
      EXPECT_OK(launch(kernel(name), line(2, 64), upload(std::vector<int>(64)), 64U));
      EXPECT_EQ(cuCtxSynchronize(), code);
    };
  };
  expect_violation("kernel reverse_without_barrier", fails("reverse_without_barrier", CUDA_ERROR_LAUNCH_FAILED));
  expect_violation("block (1,0,0) thread (0,0,0): out of bounds: 4 bytes at offset 256 of",
                   fails("clear_one_too_many", CUDA_ERROR_ILLEGAL_ADDRESS));
  expect_violation("an assertion failed", fails("require_positive", CUDA_ERROR_ASSERT));
}

TEST_P(NvccKernels, CannotRelyOnLockstep) {
  expect_clean([&] {
    CUdeviceptr values = upload(std::vector<int>(32, 1));
    EXPECT_OK(launch(kernel("sum_in_lockstep"), line(1, 32), values));
    EXPECT_LT(download<int>(values, 1)[0], 32);
  });
}

}  // namespace
}  // namespace craton::sim
