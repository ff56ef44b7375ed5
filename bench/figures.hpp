#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tests/harness/program.hpp"

// What the benchmarks share: taking figures from a run, summarising them and printing them.
namespace craton::bench {

// Throws unless both runs succeeded and printed the same.
void require_same_output(const harness::Outcome& ours, const harness::Outcome& hotspot);

// The median of the later half of the rounds that a program timed itself.
double warm_round_ms(const harness::Outcome& outcome);
double process_ms(const harness::Outcome& outcome);
double resident_bytes(const harness::Outcome& outcome);
// The best of several runs by one of those.
double least(const std::vector<harness::Outcome>& runs, double (*measure)(const harness::Outcome&));

double median(std::vector<double> values);
double geometric_mean(const std::vector<double>& values);

std::string whole(uint64_t count);
std::string decimal(double value, int places = 1);
std::string ratio(double value);
std::string megabytes(double bytes);

// A Markdown table on stdout. Each row appears as soon as it is given.
class Table {
 public:
  Table(std::string_view title, harness::Words headings);
  ~Table();
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  void row(std::string_view name, harness::Words cells) const;

 private:
  harness::Words headings_;
};

}  // namespace craton::bench
