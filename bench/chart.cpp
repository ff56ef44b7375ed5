#include "bench/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace craton::bench {
namespace {

// Middle tones, which can be read on white and on black.
constexpr const char* kInk = "#768390";
constexpr const char* kWarm = "#2f81f7";
constexpr const char* kProcess = "#d4761a";

constexpr double kWidth = 760;
constexpr double kMargin = 10;
constexpr double kNamesRight = 130;
constexpr double kPlotLeft = 180;  // With room on both sides of the plot for a full bar's label.
constexpr double kPlotRight = kWidth - 50;
constexpr double kLine = 26;
constexpr double kBar = 10;

class Chart {
 public:
  explicit Chart(const std::vector<ChartGroup>& groups) {
    for (const ChartGroup& group : groups) {
      for (const ChartRow& row : group.rows) {
        lowest_ = std::min(lowest_, static_cast<int>(std::floor(std::log2(std::min(row.warm, row.process)))));
        highest_ = std::max(highest_, static_cast<int>(std::ceil(std::log2(std::max(row.warm, row.process)))));
      }
    }
    legend();
    for (const ChartGroup& group : groups) draw(group);
  }

  std::string svg() const {
    return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                       R"(font-family="Helvetica, Arial, sans-serif" fill="{2}">)"
                       "\n<title>The speed of cratonvm relative to HotSpot</title>\n{3}</svg>\n",
                       kWidth, y_, kInk, body_);
  }

 private:
  double x_of(double speed) const {
    return kPlotLeft + (kPlotRight - kPlotLeft) * (std::log2(speed) - lowest_) / (highest_ - lowest_);
  }

  void text(double x, double y, std::string_view words, int size, const char* anchor = "start", bool bold = false) {
    body_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" font-size="{}" text-anchor="{}"{}>{}</text>{})", x, y, size,
                         anchor, bold ? R"( font-weight="bold")" : "", words, '\n');
  }

  void box(double x, double y, double width, double height, const char* colour, double opacity = 1) {
    body_ +=
        fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}" fill-opacity="{}"/>{})", x,
                    y, width, height, colour, opacity, '\n');
  }

  void legend() {
    text(kMargin, y_, "Speed relative to the fastest HotSpot (1x). To the right, cratonvm is faster.", 13);
    auto key = [&](double x, const char* colour, const char* meaning) {
      box(x, y_ - kBar, kBar, kBar, colour);
      text(x + kBar + 5, y_, meaning, 13);
    };
    key(kWidth - 200, kWarm, "warm");
    key(kWidth - 130, kProcess, "whole process");
    y_ += kLine;
  }

  void grid(double height) {
    for (int power = lowest_; power <= highest_; ++power) {
      double speed = std::exp2(power);
      box(x_of(speed) - 0.5, y_, 1, height, kInk, power == 0 ? 1 : 0.25);
      text(x_of(speed), y_ + height + 13, fmt::format("{:.3g}x", speed), 11, "middle");
    }
  }

  void bar(double y, double speed, const char* colour) {
    double end = x_of(speed);
    box(std::min(end, x_of(1)), y, std::abs(end - x_of(1)), kBar, colour);
    text(speed < 1 ? end - 4 : end + 4, y + kBar - 1, fmt::format("{:.2f}", speed), 11, speed < 1 ? "end" : "start");
  }

  void draw(const ChartGroup& group) {
    text(kMargin, y_ + 6, group.title, 14, "start", true);
    y_ += kLine / 2;
    grid(kLine * static_cast<double>(group.rows.size()));
    for (const ChartRow& row : group.rows) {
      text(kNamesRight, y_ + kLine / 2 + 4, row.name, 13, "end", &row == &group.rows.back());
      bar(y_ + kLine / 2 - kBar, row.warm, kWarm);
      bar(y_ + kLine / 2 + 1, row.process, kProcess);
      y_ += kLine;
    }
    y_ += kLine;
  }

  int lowest_ = -1;  // The ends of the scale, as powers of two.
  int highest_ = 1;
  double y_ = 20;
  std::string body_;
};

}  // namespace

std::string speed_chart(const std::vector<ChartGroup>& groups) { return Chart(groups).svg(); }

}  // namespace craton::bench
