#include "bench/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/comparison.hpp"

namespace craton::bench {

using harness::Outcome;
using harness::Words;

double least(const std::vector<harness::Outcome>& runs, double (*measure)(const harness::Outcome&)) {
  return measure(std::ranges::min(runs, {}, measure));
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double warm_round_ms(const Outcome& outcome) {
  std::vector<double> rounds = numbers_in(outcome.err, R"(round \d+ ([\d.]+))");
  return median({rounds.begin() + std::ssize(rounds) / 2, rounds.end()});
}

void require_same_output(const Outcome& ours, const Outcome& hotspot) {
  require_success(ours, "cratonvm");
  require_success(hotspot, "HotSpot");
  if (ours.out != hotspot.out) {
    throw std::runtime_error(fmt::format("cratonvm printed\n{}and HotSpot\n{}", ours.out, hotspot.out));
  }
}

double process_ms(const Outcome& outcome) { return outcome.seconds * 1000; }
double resident_bytes(const Outcome& outcome) { return static_cast<double>(outcome.peak_resident_bytes); }

double geometric_mean(const std::vector<double>& values) {
  double logarithms = 0;
  for (double value : values) logarithms += std::log(value);
  return std::exp(logarithms / static_cast<double>(values.size()));
}

std::string whole(uint64_t count) { return std::to_string(count); }
std::string decimal(double value, int places) { return fmt::format("{:.{}f}", value, places); }
std::string ratio(double value) { return decimal(value, 2); }
std::string megabytes(double bytes) { return decimal(bytes / 1e6); }

Table::Table(std::string_view title, Words headings) : headings_(std::move(headings)) {
  constexpr size_t kNameWidth = 18;
  headings_[0].resize(kNameWidth, ' ');
  fmt::print("{}\n\n| {} |\n|", title, fmt::join(headings_, " | "));
  for (const std::string& heading : headings_) fmt::print(" {:->{}} |", "", heading.size());
  fmt::print("\n");
}

Table::~Table() { std::puts(""); }

void Table::row(std::string_view name, Words cells) const {
  cells.resize(headings_.size() - 1);
  fmt::print("| {:{}} |", name, headings_[0].size());
  for (size_t column = 1; const std::string& cell : cells) fmt::print(" {:>{}} |", cell, headings_[column++].size());
  fmt::print("\n");
  std::fflush(stdout);
}

}  // namespace craton::bench
