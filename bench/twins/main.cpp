// cuda-twin WORKLOAD MODULE.ptx tiny|medium|cpu|gpu ROUNDS
//
// The host side of each twin. It makes the data of bench/workloads/WORKLOAD.java, launches the kernels as often, and
// prints the same checksum line, so a twin cannot drift from its workload unnoticed. Each round's kernel time goes to
// stderr.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <span>

#include "bench/twins/gpu.hpp"
#include "bench/twins/java_random.hpp"
#include "tests/harness/files.hpp"

namespace craton::twins {
namespace {

using cuda::DevicePtr;

enum class Size { Tiny, Medium, Cpu, Gpu };

int pick(Size size, int tiny, int cpu, int gpu) {
  if (size == Size::Medium) throw std::runtime_error("this workload has no medium size");
  return size == Size::Tiny ? tiny : size == Size::Cpu ? cpu : gpu;
}

int pick(Size size, int tiny, int medium, int cpu, int gpu) {
  return size == Size::Medium ? medium : pick(size, tiny, cpu, gpu);
}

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

uint64_t checksum_of_doubles(std::span<const double> values, uint64_t sum = 0) {
  for (double value : values) sum = (sum ^ sum >> 32) * kChecksumFactor + std::bit_cast<uint64_t>(value);
  return sum;
}

DevicePtr upload_uniform(Gpu& gpu, JavaRandom& random, int count, double low, double high) {
  return gpu.upload(generate(count, [&] { return low + (high - low) * random.next_double(); }));
}

uint64_t saxpy(Gpu& gpu, Size size) {
  int n = pick(size, 10'007, 4'000'000, 32'000'000);
  JavaRandom random(1);
  auto next = [&] { return random.next_float() + 0.5F; };
  DevicePtr x = gpu.upload(generate(n, next));
  DevicePtr y = gpu.upload(generate(n, next));
  for (int call = 0; call < pick(size, 20, 300, 1200); ++call) {
    gpu.launch("saxpy", line(n), 1.0F / static_cast<float>(call + 3), x, y, n);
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
    gpu.launch("dot", shape, a, b, lag, n, totals + lag * sizeof(int64_t));
  }
  return checksum(gpu.download<int64_t>(totals, lags));
}

uint64_t mat_mul(Gpu& gpu, Size size) {
  int n = pick(size, 75, 256, 700, 2200);
  JavaRandom random(2);
  auto next = [&] { return random.next_float() - 0.5F; };
  DevicePtr a = gpu.upload(generate(n * n, next));
  DevicePtr b = gpu.upload(generate(n * n, next));
  DevicePtr c = gpu.allocate<float>(n * n);
  gpu.launch("multiply", plane(n, n), a, b, c, n);
  return checksum(gpu.download<int32_t>(c, n * n));
}

uint64_t jacobi_2d(Gpu& gpu, Size size) {
  int n = pick(size, 83, 601, 1000, 4000);
  JavaRandom random(3);
  std::vector<double> initial = generate(n * n, [&] { return 20 + 80 * random.next_double(); });
  DevicePtr plate = gpu.upload(initial);
  DevicePtr spare = gpu.upload(initial);
  for (int step = 0; step < pick(size, 21, 3, 241, 481); ++step) {
    gpu.launch("sweep", plane(n - 2, n - 2), plate, spare, n);
    std::swap(plate, spare);
  }
  return checksum_of_doubles(gpu.download<double>(plate, n * n));
}

uint64_t mandelbrot(Gpu& gpu, Size size) {
  int width = pick(size, 101, 1000, 4000);
  int height = pick(size, 75, 750, 3000);
  DevicePtr counts = gpu.allocate<int32_t>(width * height);
  gpu.launch("render", plane(width, height), counts, width, height, -2.1, 1.05, 3.0 / width,
             pick(size, 100, 500, 1000));
  return checksum(gpu.download<int32_t>(counts, width * height));
}

uint64_t convolve(Gpu& gpu, Size size) {
  int width = pick(size, 91, 1283, 1920, 7680);
  int height = pick(size, 67, 901, 1080, 4320);
  int pixels = width * height;
  JavaRandom random(6);
  // Random.nextBytes takes four bytes from each int, lowest first.
  DevicePtr image = gpu.upload(generate(blocks(pixels, 4), [&] { return random.bits(32); }));
  DevicePtr out = gpu.allocate<uint8_t>(pixels);
  uint64_t sum = 0;
  for (int filter = 0; filter < pick(size, 2, 1, 4, 8); ++filter) {
    std::vector<int32_t> weights = generate(25, [&] { return random.bits(6) - 28; });
    weights[12] += 256 - std::reduce(weights.begin(), weights.end());
    gpu.launch("convolve", plane(width, height), image, out, width, height, gpu.upload(weights));
    sum = checksum(gpu.download<uint8_t>(out, pixels), sum);
  }
  return sum;
}

uint64_t n_body(Gpu& gpu, Size size) {
  int n = pick(size, 203, 4000, 24'000);
  JavaRandom random(7);
  DevicePtr mass = upload_uniform(gpu, random, n, 0.5 / n, 1.5 / n);
  std::array<DevicePtr, 6> state = {};  // Positions, then velocities.
  for (size_t column = 0; column < state.size(); ++column) {
    double reach = column < 3 ? 1 : 0.1;
    state[column] = upload_uniform(gpu, random, n, -reach, reach);
  }
  for (int step = 0; step < pick(size, 3, 4, 4); ++step) {
    gpu.launch("kick", line(n), mass, state[0], state[1], state[2], state[3], state[4], state[5], n);
    for (size_t axis = 0; axis < 3; ++axis) gpu.launch("drift", line(n), state[axis], state[3 + axis], n);
  }
  uint64_t sum = 0;
  for (DevicePtr column : state) sum = checksum_of_doubles(gpu.download<double>(column, n), sum);
  return sum;
}

uint64_t black_scholes(Gpu& gpu, Size size) {
  int n = pick(size, 5003, 1'000'000, 10'000'000);
  JavaRandom random(8);
  DevicePtr spot = upload_uniform(gpu, random, n, 60, 140);
  DevicePtr strike = upload_uniform(gpu, random, n, 70, 130);
  DevicePtr years = upload_uniform(gpu, random, n, 0.25, 5);
  DevicePtr volatility = upload_uniform(gpu, random, n, 0.1, 0.6);
  DevicePtr calls = gpu.allocate<double>(n);
  DevicePtr puts = gpu.allocate<double>(n);
  uint64_t sum = 0;
  for (int scenario = 0; scenario < pick(size, 2, 3, 8); ++scenario) {
    gpu.launch("price", line(n), spot, strike, years, volatility, 0.01 + 0.005 * scenario, calls, puts, n);
    for (double put : gpu.download<double>(puts, n)) sum = sum * kChecksumFactor + std::llround(put * 100);
  }
  return sum;
}

uint64_t div_chain(Gpu& gpu, Size size) {
  int n = pick(size, 5003, 1'000'000, 32'000'000);
  JavaRandom random(9);
  std::vector<int32_t> values(n);
  std::vector<int32_t> divisors(n);
  for (int i = 0; i < n; ++i) {
    values[i] = random.bits(32);
    divisors[i] = 3 + random.bits(10);
  }
  DevicePtr out = gpu.allocate<int32_t>(n);
  gpu.launch("scramble", line(n), gpu.upload(values), gpu.upload(divisors), out, n);
  return checksum(gpu.download<int32_t>(out, n));
}

uint64_t k_means(Gpu& gpu, Size size) {
  int n = pick(size, 4201, 80'000, 400'000);
  int dimensions = pick(size, 5, 16, 16);
  int clusters = pick(size, 9, 64, 256);
  JavaRandom random(10);
  std::vector<double> points = generate(n * dimensions, [&] {
    int cell = random.bits(2);
    return 3 * cell + random.next_double();
  });
  std::vector<double> centres(points.begin(), points.begin() + clusters * dimensions);
  DevicePtr device_points = gpu.upload(points);
  DevicePtr device_labels = gpu.allocate<int32_t>(n);
  std::vector<int32_t> labels;
  std::vector<int32_t> counts;
  for (int iteration = 0; iteration < pick(size, 3, 5, 8); ++iteration) {
    DevicePtr device_counts = gpu.upload(std::vector<int32_t>(clusters));
    gpu.launch("assign", line(n), device_points, gpu.upload(centres), device_labels, device_counts, n, dimensions,
               clusters);
    labels = gpu.download<int32_t>(device_labels, n);
    counts = gpu.download<int32_t>(device_counts, clusters);
    // The sums depend on the order of the points, so the host makes them.
    std::vector<double> sums(centres.size());
    for (size_t i = 0; i < points.size(); ++i) sums[labels[i / dimensions] * dimensions + i % dimensions] += points[i];
    for (size_t i = 0; i < centres.size(); ++i) {
      if (int count = counts[i / dimensions]; count > 0) centres[i] = sums[i] / count;
    }
  }
  uint64_t sum = checksum(labels);
  for (int c = 0; c < clusters; ++c) {
    sum =
        checksum_of_doubles(std::span(centres).subspan(c * dimensions, dimensions), sum * kChecksumFactor + counts[c]);
  }
  return sum;
}

uint64_t ray_tracer(Gpu& gpu, Size size) {
  int width = pick(size, 83, 1024, 4096);
  int height = pick(size, 59, 576, 2304);
  int spheres = pick(size, 7, 48, 80);
  JavaRandom random(11);
  auto next = [&] { return random.next_double(); };
  // In the order of the kernel's Sphere. A braced list is evaluated from left to right.
  DevicePtr scene = gpu.upload(generate(spheres, [&] {
    return std::array{10 * next() - 5, 6 * next() - 3, 6 * next(),         next(),
                      next(),          next(),         0.3 + 0.7 * next(), 0.6 * next()};
  }));
  DevicePtr pixels = gpu.allocate<int32_t>(width * height);
  gpu.launch("render", plane(width, height), scene, spheres, pixels, width, height);
  return checksum(gpu.download<int32_t>(pixels, width * height));
}

void run(const std::string& workload, const std::string& module, const std::string& size, int rounds) {
  const std::map<std::string, uint64_t (*)(Gpu&, Size)> twins = {
      {"BlackScholes", black_scholes}, {"Convolve", convolve},  {"DivChain", div_chain},
      {"DotProduct", dot_product},     {"Jacobi2D", jacobi_2d}, {"KMeans", k_means},
      {"Mandelbrot", mandelbrot},      {"MatMul", mat_mul},     {"NBody", n_body},
      {"RayTracer", ray_tracer},       {"Saxpy", saxpy}};
  const std::map<std::string, Size> sizes = {
      {"tiny", Size::Tiny}, {"medium", Size::Medium}, {"cpu", Size::Cpu}, {"gpu", Size::Gpu}};
  if (!twins.contains(workload)) throw std::runtime_error(workload + " has no twin");
  if (!sizes.contains(size)) throw std::runtime_error("the size must be tiny, medium, cpu or gpu");

  Gpu gpu(harness::read_file(module));
  uint64_t sum = 0;
  for (int round = 0; round < rounds; ++round) {
    sum = twins.at(workload)(gpu, sizes.at(size));
    fmt::print(stderr, "kernel_ms {}\n", gpu.take_kernel_ms());
  }
  fmt::print("checksum {:x}\n", sum);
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
