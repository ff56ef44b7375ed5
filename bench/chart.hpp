#pragma once

#include <string>
#include <vector>

namespace craton::bench {

// HotSpot's time over ours. Names and titles go into the SVG as they are, so they must hold no markup.
struct ChartRow {
  std::string name;
  double warm = 1;
  double process = 1;
};

struct ChartGroup {
  std::string title;
  std::vector<ChartRow> rows;  // The last sums up the others, and is set in bold.
};

// An SVG with no background, whose bars grow left and right from 1x on a logarithmic scale.
std::string speed_chart(const std::vector<ChartGroup>& groups);

}  // namespace craton::bench
