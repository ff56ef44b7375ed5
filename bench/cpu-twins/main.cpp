// Usage: cpu-twin NAME 1|2|plain ROUNDS SIZE... Runs a twin on one thread or two, or with the loops of plain.c.

#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>

#include "bench/cpu-twins/threads.hpp"
#include "bench/cpu-twins/twin.hpp"

namespace craton::twins {

void Run::measure(const std::function<void()>& reset, const std::function<void()>& round,
                  const std::function<Checksum()>& result) const {
  for (int number = 1; number <= rounds; number++) {
    reset();
    const auto start = std::chrono::steady_clock::now();
    round();
    const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
    std::fprintf(stderr, "round %d %.3f\n", number, took.count());
  }
  std::printf("checksum %" PRIx64 "\n", result().hash);
}

}  // namespace craton::twins

int main(int argc, char** argv) try {
  using namespace craton::twins;
  const std::map<std::string, void (*)(const Run&)> twins = {{"AlternatingSweeps", alternating_sweeps},
                                                             {"BufferLayers", buffer_layers},
                                                             {"Cavity", cavity},
                                                             {"ColumnProduct", column_product},
                                                             {"Correlation", correlation},
                                                             {"CursorFilter", cursor_filter},
                                                             {"GramSchmidt", gram_schmidt},
                                                             {"HeatPlate", heat_plate},
                                                             {"Knapsack", knapsack},
                                                             {"Multigrid", multigrid},
                                                             {"PivotedLu", pivoted_lu},
                                                             {"PowerIteration", power_iteration},
                                                             {"RankUpdate", rank_update},
                                                             {"Regression", regression},
                                                             {"ShallowWater", shallow_water},
                                                             {"TriangularProduct", triangular_product}};
  if (argc < 5 || !twins.contains(argv[1])) throw std::invalid_argument("expected NAME 1|2|plain ROUNDS SIZE...");
  const std::string variant = argv[2];
  if (variant == "2") worker = std::make_unique<Worker>();
  Run run{{}, std::stoi(argv[3]), variant == "plain"};
  for (int i = 4; i < argc; i++) run.size.push_back(std::stol(argv[i]));
  twins.at(argv[1])(run);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "cpu-twin: %s\n", error.what());
  return 1;
}
