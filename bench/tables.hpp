#pragma once

#include <string>
#include <vector>

// Each benchmark prints a Markdown table, a row at a time, in which we stand beside a peer measured in the same run.
namespace craton::bench {

struct DeviceOptions {
  std::vector<std::string> programs;  // Empty for all.
  std::string size = "cpu";
  int rounds = 4;
  int budget_seconds = 3600;  // Workloads that do not finish within it are listed as out of time.
};

struct SpeedOptions {
  std::vector<std::string> programs;  // Empty for all.
  std::string size = "cpu";
  int rounds = 8;
  std::string chart;  // The SVG file to write, if any.
};

struct CeilingOptions {
  std::vector<std::string> programs;  // Empty for all.
  int rounds = 8;
  std::string clang = "clang-22";
};

void print_speed_tables(const SpeedOptions& options);
void print_ceiling_table(const CeilingOptions& options);
void print_cost_table(int runs);
void print_heap_table(int runs);
void print_thread_table(int runs);
void print_kernel_table();
void print_device_tables(const DeviceOptions& options);
void print_interpreter_table(const std::string& size, int runs);
void print_startup_table(int runs);
void print_jdk_table(int runs);
void print_library_table(const std::vector<std::string>& operations);
void print_class_path_table();

}  // namespace craton::bench
