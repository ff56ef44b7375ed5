// Mapped files that have no writer, which are not compared with their mirrors again until they may have one.

#include <linux/magic.h>
#include <sys/vfs.h>

#include "tests/offload/resident_run.hpp"

namespace craton::offload {
namespace {

constexpr int kSteps = 6;
constexpr std::string_view kCompared = "a mapped file is compared";

Setting with_auto_rules(Setting setting) {
  setting.env.insert({"CRATONVM_LOG", "gpu.offload=debug"});
  setting.options.insert(setting.options.end(), {"--gpu-admit=auto", "--gpu-exclude=java.*"});
  return setting;
}

Setting on_device() { return with_auto_rules(resident_on_any_device()); }
Setting on_cores() { return with_auto_rules(with_options({"--cpu-threads=3"}, kNoDriver)); }

bool are_temporary_files_on_local_disk() {
  struct statfs system{};
  return statfs("/tmp", &system) == 0 && (system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC);
}

TEST(QuietFiles, AreComparedOnceInEachPiece) {
  if (!are_temporary_files_on_local_disk()) GTEST_SKIP() << "/tmp is on neither ext4 nor XFS";
  const ResidentRun device({"QuietFile", "nothing"}, on_device());
  EXPECT_EQ(device.launches("fold"), kSteps);
  EXPECT_EQ(device.details(kCompared), 2);
  const ResidentRun cores({"QuietFile", "nothing"}, on_cores());
  EXPECT_EQ(cores.runs_on_cores("fold"), kSteps);
  EXPECT_EQ(cores.details(kCompared), 2);
}

TEST(QuietFiles, ShowTheChangeOfAnyWriter) {
  for (const char* change :
       {"write", "private", "earlyMapping", "lateMapping", "link", "process", "truncation", "anotherFile"}) {
    SCOPED_TRACE(change);
    EXPECT_EQ(ResidentRun({"QuietFile", change}, on_device()).launches("fold"), kSteps);
    EXPECT_EQ(ResidentRun({"QuietFile", change}, on_cores()).runs_on_cores("fold"), kSteps);
  }
}

TEST(QuietFiles, KeepTheProgramsLocks) {
  const ResidentRun run({"QuietFile", "lock"}, on_device());
  EXPECT_EQ(run.launches("fold"), kSteps);
  EXPECT_TRUE(run.outcome.out.ends_with(" true\n")) << run.outcome.out;
}

// Twelve tokens each use all the weights but the embeddings. The rest that is sent is vectors.
TEST(Decoder, SendsItsWeightsOnce) {
  Setting setting = on_device();
  setting.options.insert(setting.options.end(), {"--gpu-exclude=Decoder.*", "--gpu-exclude=Decoder$Block.*"});
  const ResidentRun run({"-cp", harness::classes("decoder"), "Decoder", "tiny", "3"}, setting);
  const int64_t weights = std::stoll(run.outcome.out);
  EXPECT_EQ(run.launches("times"), 12 * 9);
  EXPECT_GT(run.sent(), weights * 3 / 4);
  EXPECT_LT(run.sent(), weights * 3 / 2);
}

}  // namespace
}  // namespace craton::offload
