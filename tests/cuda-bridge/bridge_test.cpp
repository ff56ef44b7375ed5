#include <dlfcn.h>

#include <cstdlib>
#include <numeric>
#include <thread>

#include "cuda-bridge/memory.hpp"
#include "cuda-bridge/stream.hpp"
#include "tests/harness/files.hpp"
#include "tests/harness/toolkit.hpp"

namespace craton::cuda {
namespace {

constexpr const char* kAddPtx = R"(
.version 6.3
.target sm_75
.address_size 64
.visible .entry add(.param .u64 values, .param .u32 amount) {
  .reg .b32 %r<4>;
  .reg .b64 %a<2>;
  ld.param.u64 %a0, [values];
  ld.param.u32 %r0, [amount];
  mov.u32 %r1, %tid.x;
  mul.wide.u32 %a1, %r1, 4;
  add.s64 %a0, %a0, %a1;
  ld.global.u32 %r2, [%a0];
  add.s32 %r3, %r2, %r0;
  st.global.u32 [%a0], %r3;
  ret;
})";

constexpr unsigned kCount = 64;
constexpr size_t kBytes = kCount * sizeof(int);

#define CRATON_LET(name, expression)        \
  auto name##_or = (expression);            \
  if (!name##_or) return name##_or.error(); \
  auto& name = *name##_or

template <typename T>
testing::AssertionResult succeeds(const Result<T>& result) {
  return result ? testing::AssertionSuccess() : testing::AssertionFailure() << result.error().message;
}

template <typename T>
testing::AssertionResult fails_with(const Result<T>& result, std::string_view text) {
  if (result) return testing::AssertionFailure() << "it succeeded";
  if (result.error().message.find(text) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << result.error().message;
}

Result<std::unique_ptr<Device>> open_device(const std::string& path) {
  CRATON_LET(driver, Driver::load(path));
  return Device::open(driver, 0);
}

std::vector<int> counting_from(int first) {
  std::vector<int> values(kCount);
  std::iota(values.begin(), values.end(), first);
  return values;
}

// Uploads 0, 1, 2..., adds `amount` to each on the device and downloads them.
Result<std::vector<int>> add_on(Device& device, int amount) {
  CRATON_LET(module, Module::compile(device, kAddPtx));
  CRATON_LET(add, module.function("add"));
  CRATON_LET(buffer, DeviceBuffer::allocate(device, kBytes));
  CRATON_LET(stream, Stream::create(device));
  std::vector<int> values = counting_from(0);
  auto enqueue = [&]() -> Result<void> {
    CRATON_TRY(stream.upload(buffer.address(), values.data(), kBytes));
    const Argument arguments[] = {buffer.address(), argument(amount)};
    CRATON_TRY(stream.launch(add, {.grid = {}, .block = {kCount}}, arguments));
    return stream.download(values.data(), buffer.address(), kBytes);
  };
  Result<void> enqueued = enqueue();
  CRATON_TRY(stream.synchronize());
  if (!enqueued) return enqueued.error();
  return values;
}

// The simulator reads its settings once and keeps a sticky error for good, so each failure gets a copy of its own.
class FailingSimulator {
 public:
  explicit FailingSimulator(const std::string& failure) {
    harness::write_file(path(), harness::read_file(harness::simulator()));
    setenv("CUDA_SIM_FAIL", failure.c_str(), 1);
  }
  ~FailingSimulator() { unsetenv("CUDA_SIM_FAIL"); }

  std::string path() const { return folder_ / "libcuda.so.1"; }

 private:
  harness::TempDir folder_;
};

class OnDevice : public testing::Test {
 protected:
  void SetUp() override {
    Result<std::unique_ptr<Device>> opened = open_device(harness::test_driver());
    ASSERT_TRUE(succeeds(opened));
    device_ = *std::move(opened);
  }

  std::unique_ptr<Device> device_;
};

TEST_F(OnDevice, DescribesItself) {
  const DeviceInfo& info = device_->info();
  EXPECT_NE(info.name, "");
  EXPECT_GE(info.major * 10 + info.minor, 75);
  EXPECT_GT(info.multiprocessors, 0);
  EXPECT_GE(info.shared_bytes_per_block, 48 * 1024);
  Result<size_t> free = device_->free_memory();
  ASSERT_TRUE(succeeds(free));
  EXPECT_LE(*free, info.memory_bytes);
}

TEST_F(OnDevice, RunsKernelsFromThreadsThatHaveNoContext) {
  std::vector<std::jthread> threads;
  for (int amount : {-7, 1, 1000, 1 << 30}) {
    threads.emplace_back([this, amount] {
      Result<std::vector<int>> values = add_on(*device_, amount);
      ASSERT_TRUE(succeeds(values));
      EXPECT_EQ(*values, counting_from(amount));
    });
  }
}

TEST_F(OnDevice, OrdersTwoStreamsByAnEvent) {
  auto fill_then_copy = [&]() -> Result<std::vector<uint32_t>> {
    CRATON_LET(filled, DeviceBuffer::allocate(*device_, 8));
    CRATON_LET(copied, DeviceBuffer::allocate(*device_, 8));
    CRATON_LET(pinned, PinnedBuffer::allocate(*device_, 8));
    CRATON_LET(first, Stream::create(*device_));
    CRATON_LET(second, Stream::create(*device_));
    CRATON_LET(start, Event::create(*device_));
    CRATON_LET(end, Event::create(*device_));
    CRATON_TRY(first.record(start));
    CRATON_TRY(first.fill_words(filled.address(), 0x11223344, 2));
    CRATON_TRY(first.fill_bytes(filled.address() + 4, 0xFF, 2));
    CRATON_TRY(first.record(end));
    CRATON_TRY(second.wait_for(end));
    CRATON_TRY(second.copy(copied.address(), filled.address(), 8));
    CRATON_TRY(second.download(pinned.data(), copied.address(), 8));
    CRATON_TRY(second.synchronize());
    CRATON_LET(milliseconds, end.milliseconds_since(start));
    EXPECT_GE(milliseconds, 0);
    const auto* words = reinterpret_cast<const uint32_t*>(pinned.data());
    return std::vector(words, words + 2);
  };
  Result<std::vector<uint32_t>> words = fill_then_copy();
  ASSERT_TRUE(succeeds(words));
  EXPECT_EQ(*words, (std::vector<uint32_t>{0x11223344, 0x1122FFFF}));
}

// The driver refuses each of these, and Java's arrays and loops may well be empty.
TEST_F(OnDevice, TreatsNothingAsDone) {
  auto do_nothing = [&]() -> Result<void> {
    CRATON_LET(buffer, DeviceBuffer::allocate(*device_, 0));
    CRATON_LET(module, Module::compile(*device_, kAddPtx));
    CRATON_LET(add, module.function("add"));
    CRATON_LET(stream, Stream::create(*device_));
    CRATON_TRY(stream.upload(buffer.address(), nullptr, 0));
    CRATON_TRY(stream.launch(add, {.grid = {0}, .block = {kCount}}, {}));
    return stream.synchronize();
  };
  EXPECT_TRUE(succeeds(do_nothing()));
}

TEST_F(OnDevice, SuggestsABlockThatTheKernelAllows) {
  Result<Module> module = Module::compile(*device_, kAddPtx);
  ASSERT_TRUE(succeeds(module));
  Result<Function> add = module->function("add");
  ASSERT_TRUE(succeeds(add));
  EXPECT_GT(add->attributes().registers, 0);
  EXPECT_EQ(add->attributes().max_threads_per_block, 1024);
  Result<Occupancy> best = add->best_occupancy(0, 256);
  ASSERT_TRUE(succeeds(best));
  EXPECT_LE(best->threads_per_block, 256);
  EXPECT_GE(best->blocks_to_fill_device, device_->info().multiprocessors);
}

TEST_F(OnDevice, GoesOnAfterPassingErrors) {
  EXPECT_TRUE(fails_with(DeviceBuffer::allocate(*device_, size_t{1} << 50), "cuMemAlloc: out of memory"));
  std::string broken = kAddPtx;
  broken.replace(broken.find("add.s32"), 3, "frobnicate");
  Result<Module> refused = Module::compile(*device_, broken);
  EXPECT_TRUE(fails_with(refused, "CUDA_ERROR_INVALID_PTX"));
  EXPECT_TRUE(fails_with(refused, "frobnicate"));
  EXPECT_TRUE(fails_with(Module::load(*device_, "no image at all"), "CUDA_ERROR_INVALID_IMAGE"));
  EXPECT_TRUE(fails_with(Module::compile(*device_, kAddPtx)->function("absent"), "CUDA_ERROR_NOT_FOUND"));
  EXPECT_TRUE(succeeds(add_on(*device_, 1)));
}

TEST_F(OnDevice, RefusesWorkOnceAbandoned) {
  device_->abandon();
  EXPECT_TRUE(fails_with(device_->synchronize(), "CUDA_ERROR_DEINITIALIZED"));
}

// What a host could see of the calling thread.
std::pair<RawContext*, int> thread_state(const Api& api) {
  RawContext* context = nullptr;
  int mode = 0;
  EXPECT_TRUE(succeeds(api.cuCtxGetCurrent(&context)));
  EXPECT_TRUE(succeeds(api.cuThreadExchangeStreamCaptureMode(&mode)));
  int found = mode;
  EXPECT_TRUE(succeeds(api.cuThreadExchangeStreamCaptureMode(&found)));
  return {context, mode};
}

TEST(HostThread, IsLeftAsItWasFound) {
  setenv("CUDA_SIM_DEVICE", "sm_90,sm_75", 1);
  const FailingSimulator simulator("cuLaunchKernel:4:719");
  const Result<Driver> driver = Driver::load(simulator.path());
  unsetenv("CUDA_SIM_DEVICE");
  ASSERT_TRUE(succeeds(driver));
  const Api& api = driver->api();
  const Result<std::unique_ptr<Device>> device = Device::open(*driver, 0);
  ASSERT_TRUE(succeeds(device));
  RawContext* hosts = nullptr;
  ASSERT_TRUE(succeeds(api.cuDevicePrimaryCtxRetain(&hosts, 1)));
  for (RawContext* const context : {static_cast<RawContext*>(nullptr), hosts}) {
    ASSERT_TRUE(succeeds(api.cuCtxSetCurrent(context)));
    EXPECT_TRUE(succeeds(add_on(**device, 1)));
    EXPECT_EQ(thread_state(api), std::pair(context, 0));
    {
      const Device::Scope scope(**device);
      EXPECT_EQ(static_cast<bool>(add_on(**device, 1)), context == nullptr) << "the fourth launch loses the device";
      EXPECT_EQ(thread_state(api).second, kRelaxedCaptureMode);
    }
    EXPECT_EQ(thread_state(api), std::pair(context, 0));
  }
}

TEST(Installed, IsToldWithoutLoadingTheDriver) {
  const FailingSimulator simulator("");
  EXPECT_TRUE(Driver::is_installed(simulator.path()));
  EXPECT_EQ(dlopen(simulator.path().c_str(), RTLD_LAZY | RTLD_NOLOAD), nullptr);
  EXPECT_TRUE(Driver::is_installed("libm.so.6"));
  EXPECT_FALSE(Driver::is_installed("no-such-driver.so"));
  EXPECT_FALSE(Driver::is_installed(simulator.path() + ".absent"));
}

TEST(OlderDriver, LoadsWithoutTheNewestSymbols) {
  Result<Driver> driver = Driver::load(harness::build_path("lib/cratonvm/sim/12.0/libcuda.so.1"));
  ASSERT_TRUE(succeeds(driver));
  EXPECT_EQ(driver->version(), 12000);
}

TEST(NoDriver, NamesTheCause) {
  EXPECT_TRUE(fails_with(Driver::load("no-such-driver.so"), "no-such-driver.so"));
  EXPECT_TRUE(fails_with(Driver::load("libm.so.6"), "libm.so.6 is not a usable CUDA driver: it lacks cuInit"));
  EXPECT_TRUE(fails_with(Driver::load(FailingSimulator("cuInit:1:100").path()), "no CUDA device is visible"));
  EXPECT_TRUE(fails_with(Driver::load(harness::simulator())->describe(7), "there is no CUDA device 7"));
}

TEST(NoDriver, IsWhatTheToolkitsStubCountsAs) {
  const std::optional<std::string> stub = harness::toolkit_stub();
  if (!stub) CRATON_MISSING_TOOLKIT("stubs/libcuda.so");
  EXPECT_TRUE(fails_with(Driver::load(*stub), "CUDA_ERROR_STUB_LIBRARY"));
}

TEST(Failure, ThatPassesLeavesTheDeviceWorking) {
  for (const char* failure :
       {"cuMemAlloc:1:2", "cuModuleLoadDataEx:1:222", "cuLaunchKernel:1:701", "cuMemcpyDtoHAsync:1:1",
        "cuStreamSynchronize:1:1", "cuCtxSetCurrent:1:201", "cuMemAlloc:1:900", "cuMemAlloc:1:998"}) {
    SCOPED_TRACE(failure);
    FailingSimulator simulator(failure);
    Result<std::unique_ptr<Device>> device = open_device(simulator.path());
    ASSERT_TRUE(succeeds(device));
    Result<std::vector<int>> failed = add_on(**device, 1);
    ASSERT_FALSE(failed);
    EXPECT_FALSE((*device)->lost());
    Result<std::vector<int>> again = add_on(**device, 2);
    ASSERT_TRUE(succeeds(again));
    EXPECT_EQ(*again, counting_from(2));
  }
}

TEST(Failure, ThatSticksLosesTheDevice) {
  for (const char* failure : {"cuLaunchKernel:1:719", "cuStreamSynchronize:1:702", "cuMemAlloc:1:226"}) {
    SCOPED_TRACE(failure);
    FailingSimulator simulator(failure);
    Result<std::unique_ptr<Device>> device = open_device(simulator.path());
    ASSERT_TRUE(succeeds(device));
    Result<std::vector<int>> failed = add_on(**device, 1);
    ASSERT_FALSE(failed);
    EXPECT_TRUE((*device)->lost());
    Result<DeviceBuffer> later = DeviceBuffer::allocate(**device, 1);
    ASSERT_FALSE(later);
    EXPECT_EQ(later.error().code, failed.error().code);
  }
}

}  // namespace
}  // namespace craton::cuda
