#include <CLI/CLI.hpp>
#include <cstdio>

#include "bench/tables.hpp"

int main(int argc, char** argv) try {
  using namespace craton::bench;
  CLI::App app("Measures cratonvm beside a peer, in the same run. docs/internals/benchmarks.md describes the methods.");
  app.require_subcommand(1);
  app.option_defaults()->always_capture_default();

  SpeedOptions cpu;
  CLI::App* speed = app.add_subcommand("speed", "Time compiled code and loops on CPU cores beside the fastest HotSpot");
  speed->add_option("programs", cpu.programs, "Run only these, such as MatMul");
  speed->add_option("--size", cpu.size)->check(CLI::IsMember({"tiny", "cpu"}));
  speed->add_option("--rounds", cpu.rounds)->check(CLI::PositiveNumber);
  speed->add_option("--chart", cpu.chart, "Write an SVG chart to this file");
  speed->callback([&] { print_speed_tables(cpu); });

  CeilingOptions twins;
  CLI::App* ceiling = app.add_subcommand("ceiling", "Time numeric programs beside hand-scheduled C++ and Polly");
  ceiling->add_option("programs", twins.programs, "Run only these, such as PivotedLu");
  ceiling->add_option("--rounds", twins.rounds)->check(CLI::PositiveNumber);
  ceiling->add_option("--clang", twins.clang, "A Clang that has Polly");
  ceiling->callback([&] { print_ceiling_table(twins); });

  int cost_runs = 3;
  CLI::App* costs = app.add_subcommand("costs", "Time programs that offload could slow down, with and without --gpu");
  costs->add_option("--runs", cost_runs)->check(CLI::PositiveNumber);
  costs->callback([&] { print_cost_table(cost_runs); });

  int heap_runs = 3;
  CLI::App* heaps = app.add_subcommand("heaps", "Time programs that strain the collector, beside default HotSpot");
  heaps->add_option("--runs", heap_runs)->check(CLI::PositiveNumber);
  heaps->callback([&] { print_heap_table(heap_runs); });

  int thread_runs = 5;
  CLI::App* threads = app.add_subcommand("threads", "Time virtual threads, and their memory, beside default HotSpot");
  threads->add_option("--runs", thread_runs)->check(CLI::PositiveNumber);
  threads->callback([&] { print_thread_table(thread_runs); });

  app.add_subcommand("kernels", "Count our kernels' work on the simulator, beside the CUDA C twins'")
      ->callback(print_kernel_table);

  DeviceOptions device;
  CLI::App* gpu =
      app.add_subcommand("gpu", "Time programs on a GPU, beside their twins, the vendor's best and the CPU");
  gpu->add_option("programs", device.programs, "Run only these programs or suites, such as MatMul or numerics");
  gpu->add_option("--size", device.size)->check(CLI::IsMember({"tiny", "cpu", "gpu"}));
  gpu->add_option("--rounds", device.rounds)->check(CLI::PositiveNumber);
  gpu->add_option("--budget", device.budget_seconds, "Seconds for all workloads")->check(CLI::PositiveNumber);
  gpu->callback([&] { print_device_tables(device); });

  std::string size = "cpu";
  int interpreter_runs = 3;
  CLI::App* interpreter = app.add_subcommand("interpreter", "Time the interpreter beside java -Xint");
  interpreter->add_option("--size", size)->check(CLI::IsMember({"tiny", "cpu"}));
  interpreter->add_option("--runs", interpreter_runs)->check(CLI::PositiveNumber);
  interpreter->callback([&] { print_interpreter_table(size, interpreter_runs); });

  int startup_runs = 21;
  CLI::App* startup = app.add_subcommand("startup", "Time two tiny programs, and their memory, beside default HotSpot");
  startup->add_option("--runs", startup_runs)->check(CLI::PositiveNumber);
  startup->callback([&] { print_startup_table(startup_runs); });

  int jdk_runs = 3;
  CLI::App* jdks = app.add_subcommand("jdks", "Time the workloads on JDK 21 and 25, beside JDK 17");
  jdks->add_option("--runs", jdk_runs)->check(CLI::PositiveNumber);
  jdks->callback([&] { print_jdk_table(jdk_runs); });

  std::vector<std::string> operations;
  CLI::App* library = app.add_subcommand("library", "Time common operations of the class library, beside HotSpot");
  library->add_option("operations", operations, "Run only those whose names start so, such as SHA");
  library->callback([&] { print_library_table(operations); });

  app.add_subcommand("class-path", "Time the loading of 10,000 and of 100,000 classes, beside HotSpot")
      ->callback(print_class_path_table);

  CLI11_PARSE(app, argc, argv);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "cratonvm-bench: %s\n", error.what());
  return 1;
}
