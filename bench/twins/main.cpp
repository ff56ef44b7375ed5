// cuda-twin WORKLOAD MODULE.ptx tiny|cpu|gpu ROUNDS
//
// The host side of each twin. It makes the data of bench/workloads/WORKLOAD.java, launches the kernel as often, and
// prints the same checksum line, so a twin cannot drift from its workload unnoticed. Kernel time goes to stderr.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "bench/twins/gpu.hpp"
#include "bench/twins/java_random.hpp"
#include "tests/harness/files.hpp"

namespace craton::twins {
namespace {

using cuda::DevicePtr;

enum class Size { Tiny, Cpu, Gpu };

int pick(Size size, int tiny, int cpu, int gpu) { return size == Size::Tiny ? tiny : size == Size::Cpu ? cpu : gpu; }

constexpr unsigned kBlockThreads = 256;

unsigned blocks(int items, unsigned per_block) { return (items + per_block - 1) / per_block; }
cuda::LaunchShape line(int items) { return {.grid = {blocks(items, kBlockThreads)}, .block = {kBlockThreads}}; }
cuda::LaunchShape plane(int width, int height) {
  return {.grid = {blocks(width, 32), blocks(height, 8)}, .block = {32, 8}};
}

template <typename Next>
auto generate(size_t count, Next next) {
  std::vector<decltype(next())> values(count);
  std::ranges::generate(values, next);
  return values;
}

constexpr uint64_t kChecksumFactor = 1'000'003;

template <typename T>
uint64_t checksum(const std::vector<T>& values, uint64_t sum = 0) {
  for (T value : values) sum = sum * kChecksumFactor + value;
  return sum;
}

uint64_t saxpy(Gpu& gpu, Size size) {
  int n = pick(size, 10'007, 4'000'000, 32'000'000);
  JavaRandom random(1);
  auto next = [&] { return random.next_float() + 0.5F; };
  DevicePtr x = gpu.upload(generate(n, next));
  DevicePtr y = gpu.upload(generate(n, next));
  for (int call = 0; call < pick(size, 20, 300, 1200); ++call) {
    gpu.launch(line(n), 1.0F / static_cast<float>(call + 3), x, y, n);
  }
  return checksum(gpu.download<int32_t>(y, n));
}

uint64_t dot_product(Gpu& gpu, Size size) {
  int n = pick(size, 10'007, 4'000'000, 32'000'000);
  int lags = pick(size, 16, 100, 400);
  JavaRandom random(5);
  auto next = [&] { return random.bits(32) >> 8; };
  DevicePtr a = gpu.upload(generate(n, next));
  DevicePtr b = gpu.upload(generate(n + lags, next));
  DevicePtr totals = gpu.upload(std::vector<int64_t>(lags));
  // With few elements to a thread the shuffles would outweigh the work, and make the twin too easy to beat.
  constexpr int kLeastElementsPerThread = 16;
  cuda::LaunchShape shape = line(std::min(n / kLeastElementsPerThread, gpu.resident_threads()));
  for (int lag = 0; lag < lags; ++lag) {
    gpu.launch(shape, a, b, lag, n, totals + lag * sizeof(int64_t));
  }
  return checksum(gpu.download<int64_t>(totals, lags));
}

uint64_t mat_mul(Gpu& gpu, Size size) {
  int n = pick(size, 75, 700, 2200);
  JavaRandom random(2);
  auto next = [&] { return random.next_float() - 0.5F; };
  DevicePtr a = gpu.upload(generate(n * n, next));
  DevicePtr b = gpu.upload(generate(n * n, next));
  DevicePtr c = gpu.allocate<float>(n * n);
  gpu.launch(plane(n, n), a, b, c, n);
  return checksum(gpu.download<int32_t>(c, n * n));
}

uint64_t jacobi_2d(Gpu& gpu, Size size) {
  int n = pick(size, 83, 1000, 4000);
  JavaRandom random(3);
  std::vector<double> initial = generate(n * n, [&] { return 20 + 80 * random.next_double(); });
  DevicePtr plate = gpu.upload(initial);
  DevicePtr spare = gpu.upload(initial);
  for (int step = 0; step < pick(size, 21, 241, 481); ++step) {
    gpu.launch(plane(n - 2, n - 2), plate, spare, n);
    std::swap(plate, spare);
  }
  uint64_t sum = 0;
  for (uint64_t bits : gpu.download<uint64_t>(plate, n * n)) sum = (sum ^ sum >> 32) * kChecksumFactor + bits;
  return sum;
}

uint64_t mandelbrot(Gpu& gpu, Size size) {
  int width = pick(size, 101, 1000, 4000);
  int height = pick(size, 75, 750, 3000);
  DevicePtr counts = gpu.allocate<int32_t>(width * height);
  gpu.launch(plane(width, height), counts, width, height, -2.1, 1.05, 3.0 / width, pick(size, 100, 500, 1000));
  return checksum(gpu.download<int32_t>(counts, width * height));
}

uint64_t convolve(Gpu& gpu, Size size) {
  int width = pick(size, 91, 1920, 7680);
  int height = pick(size, 67, 1080, 4320);
  int pixels = width * height;
  JavaRandom random(6);
  // Random.nextBytes takes four bytes from each int, lowest first.
  DevicePtr image = gpu.upload(generate(blocks(pixels, 4), [&] { return random.bits(32); }));
  DevicePtr out = gpu.allocate<uint8_t>(pixels);
  uint64_t sum = 0;
  for (int filter = 0; filter < pick(size, 2, 4, 8); ++filter) {
    std::vector<int32_t> weights = generate(25, [&] { return random.bits(6) - 28; });
    weights[12] += 256 - std::reduce(weights.begin(), weights.end());
    gpu.launch(plane(width, height), image, out, width, height, gpu.upload(weights));
    sum = checksum(gpu.download<uint8_t>(out, pixels), sum);
  }
  return sum;
}

struct Twin {
  const char* kernel;
  uint64_t (*round)(Gpu&, Size);
};

void run(const std::string& workload, const std::string& module, const std::string& size, int rounds) {
  const std::map<std::string, Twin> twins = {
      {"Convolve", {"convolve", convolve}},   {"DotProduct", {"dot", dot_product}}, {"Jacobi2D", {"sweep", jacobi_2d}},
      {"Mandelbrot", {"render", mandelbrot}}, {"MatMul", {"multiply", mat_mul}},    {"Saxpy", {"saxpy", saxpy}}};
  const std::map<std::string, Size> sizes = {{"tiny", Size::Tiny}, {"cpu", Size::Cpu}, {"gpu", Size::Gpu}};
  if (!twins.contains(workload)) throw std::runtime_error(workload + " has no twin");
  if (!sizes.contains(size)) throw std::runtime_error("the size must be tiny, cpu or gpu");

  const Twin& twin = twins.at(workload);
  Gpu gpu(harness::read_file(module), twin.kernel);
  uint64_t sum = 0;
  for (int round = 0; round < rounds; ++round) sum = twin.round(gpu, sizes.at(size));
  fmt::print("checksum {:x}\n", sum);
  fmt::print(stderr, "kernel_ms {}\n", gpu.kernel_ms());
}

}  // namespace
}  // namespace craton::twins

int main(int argc, char** argv) try {
  if (argc != 5) throw std::runtime_error("usage: cuda-twin WORKLOAD MODULE.ptx tiny|cpu|gpu ROUNDS");
  craton::twins::run(argv[1], argv[2], argv[3], std::stoi(argv[4]));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "cuda-twin: %s\n", error.what());
  return 1;
}
