// Reductions finish where their data are, and a floating-point sum has the same bits on every target.

#include <fmt/core.h>

#include <cmath>

#include "tests/offload/execution.hpp"

namespace craton::offload {
namespace {

Setting on_simulator(harness::Environment env = {}) {
  Setting setting = simulated(std::move(env));
  setting.env.insert({"CUDA_SIM_PTXAS", "off"});
  setting.options.insert(setting.options.end(), {"--gpu-resident-min", "1k"});
  return setting;
}

std::vector<double> numbers_in(const std::string& text) {
  std::istringstream lines(text);
  return {std::istream_iterator<double>(lines), {}};
}

TEST(FloatingSums, HaveTheSameBitsOnEveryTarget) {
  const Words program = {"Reductions", "groupings", "70001"};
  const Words methods = {"floats", "dot", "box", "byColumns", "ofRows", "uneven", "mixed", "gathered", "upToMark"};
  const Execution device(program, {});
  for (const std::string& method : methods) EXPECT_GE(device.launches(method), 3) << method;

  const std::vector<double> ours = numbers_in(device.outcome.out);
  const std::vector<double> in_order = numbers_in(hotspot_output(program));
  ASSERT_EQ(ours.size(), in_order.size());
  EXPECT_NE(ours, in_order) << "these sums would not show their grouping";
  for (size_t i = 0; i < ours.size(); ++i) EXPECT_NEAR(ours[i], in_order[i], 1e-3 * std::abs(in_order[i])) << i;

  const Execution other_device(program, on_simulator({{"CUDA_SIM_DEVICE", "sm_75"}, {"CUDA_SIM_SEED", "2"}}));
  EXPECT_EQ(other_device.outcome.out, device.outcome.out);
  for (const Words& options : {Words{"--cpu-threads=3"}, {"--cpu-threads=1", "-XX:UseAVX=0"}}) {
    const Execution cores(program, with_options(options, kNoDriver));
    EXPECT_EQ(cores.outcome.out, device.outcome.out) << options.back();
    for (const std::string& method : methods) EXPECT_GE(cores.runs_on_cores(method), 3) << method;
  }
  const Execution small_device(program, on_simulator({{"CUDA_SIM_MEMORY", "200000"}}));
  EXPECT_EQ(small_device.outcome.out, device.outcome.out);
  EXPECT_EQ(small_device.runs_on_cores("floats"), 1);
}

TEST(FloatingSums, FollowTheirDataToTheDevice) {
  Setting setting = on_simulator();
  setting.options = {"--gpu", "--gpu-resident-min=1k", "--cpu-threads=2", "--gpu-rates", "core=0.1,bus=0.1"};
  const int length = 20'000;
  const Execution run({"Reductions", "chosen", std::to_string(length)}, setting);
  EXPECT_GT(run.launches("dot"), 40);
  EXPECT_LT(run.launches("dot"), 60) << "its first call cannot pay for an upload";
  EXPECT_GT(run.launches("relax"), 40);
  EXPECT_LE(run.report.at("bytes_to_device"), 2 * 2 * 8 * length) << "twice the least, at worst";
  EXPECT_EQ(run.report.at("bytes_to_host"), 8 * run.launches("dot"));
}

TEST(FloatingSums, OfAStreamAreCompensatedToTheLastBit) {
  const Words program = {"Reductions", "compensated", "20000"};
  const Execution device(program, {});
  EXPECT_EQ(device.launches("streamed"), 1);
  EXPECT_EQ(device.outcome.out, "0.0\n");
  const Execution cores(program, with_options({}, kNoDriver));
  EXPECT_EQ(cores.runs_on_cores("streamed"), 1);
  EXPECT_EQ(cores.outcome.out, "0.0\n");
}

TEST(Reductions, OverResidentDataMoveAFewBytes) {
  const auto bytes_of = [](int steps) {
    const Execution run({"Reductions", "solver", std::to_string(steps)}, on_simulator());
    for (const char* method : {"dot", "largestAt", "streamed"}) EXPECT_EQ(run.launches(method), steps) << method;
    return run.simulator.at("bytes_to_device").get<int64_t>() + run.simulator.at("bytes_to_host").get<int64_t>();
  };
  EXPECT_LT(bytes_of(3) - bytes_of(2), 256) << "for a sum, a selection and a stream together";
}

}  // namespace
}  // namespace craton::offload
