// Fills two Java arrays in place, has Java mix them on the GPU, and says where the loop ran.

#include <algorithm>
#include <cratonvm/cratonvm.hpp>
#include <cstdio>

int main() try {
  constexpr size_t kSamples = 1 << 16;
  const cratonvm::Vm vm({.class_path = {MIXER_JAR}, .gpu = true, .gpu_min_work = kSamples});
  const auto first = vm.new_array<float>(kSamples);
  const auto second = vm.new_array<float>(kSamples);
  const auto mix = vm.new_array<float>(kSamples);
  std::ranges::fill(first, 1.0F);
  std::ranges::fill(second, 3.0F);

  vm.find_class("Mixer").call_static("crossfade", first, second, mix);
  std::printf("start %g, middle %g\n", mix[0], mix[kSamples / 2]);

  for (const cratonvm::OffloadDecision& decision : vm.offload_report().decisions) {
    std::printf("%s ran on the %s\n", decision.method.c_str(), decision.gpu_launches > 0 ? "GPU" : "CPU");
  }
} catch (const cratonvm::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
