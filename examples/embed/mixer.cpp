// Lends Java two of its own vectors, has it mix a track from one into the other on the GPU, and says where the loop
// ran.

#include <algorithm>
#include <cratonvm/cratonvm.hpp>
#include <cstdio>
#include <span>
#include <vector>

int main() try {
  constexpr size_t kSamples = 1 << 16;
  const cratonvm::Vm vm({.class_path = {MIXER_JAR}, .gpu = true, .gpu_min_work = kSamples});
  const cratonvm::Class mixer = vm.find_class("Mixer");
  const auto sample_of_latest_mix = mixer.static_method<float(int32_t)>("sampleOfLatestMix");

  const std::vector<float> first(kSamples, 1.0F);
  const auto second = vm.new_array<float>(kSamples);
  std::ranges::fill(second, 3.0F);
  std::vector<float> mix(kSamples);
  {
    const cratonvm::Loan input = vm.lend(std::span(first));
    const cratonvm::Loan output = vm.lend(std::span(mix));
    mixer.call_static("crossfade", input.buffer(), second, output.buffer());
  }
  std::printf("start %g, middle %g\n", mix[0], mix[kSamples / 2]);

  try {
    std::printf("Java still reads %g\n", sample_of_latest_mix(0));
  } catch (const cratonvm::JavaException& exception) {
    std::printf("after the loan: %s\n", exception.class_name().c_str());
  }

  for (const cratonvm::OffloadDecision& decision : vm.offload_report().decisions) {
    std::printf("%s ran on the %s\n", decision.method.c_str(), decision.gpu_launches > 0 ? "GPU" : "CPU");
  }
} catch (const cratonvm::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
