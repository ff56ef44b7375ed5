// The disk cache, and the policies that choose among kernels, each on its own.

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "analyzer/kernel/host_plan.hpp"
#include "offload-cache/kernels/variants.hpp"
#include "offload-cache/policy/trial.hpp"
#include "support/disk_cache.hpp"
#include "tests/harness/files.hpp"

namespace craton::offload {
namespace {

using harness::list_files;
using harness::read_file;
using harness::write_file;

DiskCache::Key key(int number) { return DiskCache::Key({std::to_string(number)}); }
std::string contents(int number, size_t bytes = 968) { return std::string(bytes, static_cast<char>(number)); }

class DiskCacheTest : public testing::Test {
 protected:
  std::string path(int number) const { return folder_ / (key(number).text() + ".kernel"); }

  static void set_last_use(const std::string& path, time_t seconds) {
    const timespec times[] = {{seconds, 0}, {seconds, 0}};
    ASSERT_EQ(utimensat(AT_FDCWD, path.c_str(), times, 0), 0);
  }

  const harness::TempDir folder_;
  DiskCache cache_{folder_.path(), 10'000};
};

TEST_F(DiskCacheTest, KeysTellWhereTheirPartsEnd) {
  EXPECT_NE(DiskCache::Key({"ab", "c"}).text(), DiskCache::Key({"a", "bc"}).text());
}

TEST_F(DiskCacheTest, MissesAfterAnyTruncationOrFlippedBit) {
  cache_.store(key(1), contents(1, 20));
  const std::string whole = read_file(path(1));
  for (size_t bit = 0; bit < 8 * whole.size(); ++bit) {
    std::string damaged = whole;
    damaged[bit / 8] ^= 1 << bit % 8;
    write_file(path(1), damaged);
    EXPECT_FALSE(cache_.find(key(1))) << bit;
  }
  for (size_t bytes = 0; bytes <= whole.size() + 1; ++bytes) {
    write_file(path(1), (whole + "x").substr(0, bytes));
    EXPECT_EQ(cache_.find(key(1)).has_value(), bytes == whole.size()) << bytes;
  }
  cache_.store(key(1), contents(1, 20));
  EXPECT_EQ(cache_.find(key(1)), contents(1, 20));
}

TEST_F(DiskCacheTest, MissesWhatIsNotItsOwnEntry) {
  cache_.store(key(1), contents(1));
  write_file(path(2), read_file(path(1)));
  ASSERT_EQ(mkfifo(path(3).c_str(), 0600), 0);
  ASSERT_EQ(mkdir(path(4).c_str(), 0700), 0);
  cache_.store(key(4), contents(4));
  ASSERT_EQ(chmod(path(1).c_str(), 0666), 0);
  for (const int number : {1, 2, 3, 4}) EXPECT_FALSE(cache_.find(key(number))) << number;
  EXPECT_EQ(list_files(folder_.path()).size(), 4);
}

TEST_F(DiskCacheTest, StillReadsAFolderThatItCannotWrite) {
  cache_.store(key(1), contents(1));
  ASSERT_EQ(chmod(folder_.path().c_str(), 0555), 0);
  const auto use_without_privilege = [&] {
    constexpr uid_t kNobody = 65534;
    const bool obeys_modes = geteuid() != 0 || seteuid(kNobody) == 0;
    cache_.store(key(2), contents(2));
    _exit(!obeys_modes || (cache_.find(key(1)) == contents(1) && !cache_.find(key(2))) ? 0 : 1);
  };
  EXPECT_EXIT(use_without_privilege(), testing::ExitedWithCode(0), "^$");
  chmod(folder_.path().c_str(), 0700);
}

TEST_F(DiskCacheTest, EvictsWhatHasGoneUnusedForLongestAndNothingElse) {
  const std::string others = folder_ / "notes.kernel";
  const std::string abandoned = path(90) + ".1f";
  const std::string being_written = path(91) + ".2e";
  for (const std::string& file : {others, abandoned, being_written}) write_file(file, contents(0, 20'000));
  for (const std::string& file : {others, abandoned}) set_last_use(file, 1);
  for (int number = 1; number <= 20; ++number) {
    cache_.store(key(number), contents(number));
    set_last_use(path(number), 1000 + number);
    EXPECT_TRUE(cache_.find(key(1)));
  }
  cache_.store(key(21), contents(21, 10'000));
  for (int number = 2; number <= 21; ++number) {
    EXPECT_EQ(cache_.find(key(number)).has_value(), number > 12 && number < 21) << number;
  }
  EXPECT_EQ(list_files(folder_.path(), "notes.kernel").size(), 1);
  EXPECT_EQ(list_files(folder_.path(), ".1f").size(), 0);
  EXPECT_EQ(list_files(folder_.path(), ".2e").size(), 1);
}

// Each has a cache of its own, and so shares only the folder, as a process would.
TEST_F(DiskCacheTest, NeverShowsHalfAnEntryToAnotherUser) {
  constexpr size_t kBytes = 100'000;
  std::vector<std::jthread> users(4);
  for (int user = 0; user < std::ssize(users); ++user) {
    users[user] = std::jthread([&, user] {
      DiskCache cache(folder_.path(), 10 * kBytes);
      for (int round = 0; round < 100; ++round) {
        cache.store(key(0), contents(user, kBytes));
        const std::optional<std::string> found = cache.find(key(0));
        EXPECT_TRUE(found && *found == contents(found->front(), kBytes));
      }
    });
  }
  users.clear();
  EXPECT_EQ(list_files(folder_.path()).size(), 1);
}

// a[i + offset] = i / first % second
class VariantsTest : public testing::Test {
 protected:
  VariantsTest() {
    using enum ir::Op;
    ir::Function& fn = plan_.body;
    fn.add_block();
    const auto add = [&](ir::Op op, std::vector<ir::ValueId> operands, int64_t immediate = 0) {
      return fn.add(ir::kEntry, {op, ir::Type::Int, std::move(operands), immediate});
    };
    const ir::ValueId array = fn.add(ir::kEntry, {Array, ir::Type::Ref});
    const ir::ValueId i = add(GridIndex, {});
    const ir::ValueId value = add(Rem, {add(Div, {i, add(Param, {}, 0)}), add(Param, {}, 1)});
    const ir::ValueId subscript = add(Add, {i, add(Param, {}, 2)});
    fn.add(ir::kEntry, {Store, ir::Type::Void, {array, subscript, value}, static_cast<int64_t>(ir::Element::Int)});
    fn.add(ir::kEntry, {Return});
    plan_.scalars.assign(3, ir::Type::Int);
    const auto host = std::make_shared<analyzer::HostPlan>();
    host->scalar_forms.resize(plan_.scalars.size());
    plan_.host = host;
  }

  // What is compiled into the kernel that the launch gets. Two repeats earn a variant.
  std::string launch(int first, int second, int offset = 0, int trips = 100) {
    if (!variants_) variants_.emplace(plan_, Variants::Target{true, [](analyzer::Role, ir::Bits) { return true; }});
    const analyzer::Binding binding = {{{trips, 1, 1}, trips}, {first, second, offset}, {}, {}};
    return variants_->describe(variants_->for_launch(binding, [] { return 0.5; }));
  }

  std::string thrice(int first, int second, int offset = 0, int trips = 100) {
    for (int repeat = 0; repeat < 2; ++repeat) launch(first, second, offset, trips);
    return launch(first, second, offset, trips);
  }

  analyzer::KernelPlan plan_;
  std::optional<Variants> variants_;
};

TEST_F(VariantsTest, LeaveOpenAShapeThatHasChanged) {
  EXPECT_EQ(thrice(3, 5), "trips 0 = 100, scalar 2 = 0, scalar 0 = 3, scalar 1 = 5");
  EXPECT_EQ(variants_->plan_of(1).fixed_trips, (std::array<int64_t, 3>{100, 0, 0}));
  EXPECT_EQ(launch(3, 5, 1), "");
  EXPECT_EQ(launch(3, 5, 2), "trips 0 = 100, scalar 0 = 3, scalar 1 = 5");
}

TEST_F(VariantsTest, LeaveOpenTheOuterTripsOfAPlanThatMayFault) {
  plan_.may_fault = true;
  EXPECT_EQ(thrice(3, 5), "scalar 2 = 0, scalar 0 = 3, scalar 1 = 5");
}

TEST_F(VariantsTest, TakeWhatIsSteadyBesideWhatKeepsChanging) {
  for (int call = 1; call < 9; ++call) EXPECT_EQ(launch(call, 5, call), "") << call;
  EXPECT_EQ(launch(9, 5, 9), "trips 0 = 100, scalar 1 = 5");
}

TEST_F(VariantsTest, ComeOnceValuesHaveSettled) {
  for (int call = 1; call < 1000; ++call) ASSERT_EQ(launch(call, call), "") << call;
  for (int call = 0; call < 64; ++call) ASSERT_EQ(launch(3, 5), "") << call;
  EXPECT_NE(thrice(3, 5), "");
}

TEST_F(VariantsTest, AreCapped) {
  for (int set = 0; set < 12; ++set) EXPECT_EQ(thrice(2 + set % 4, 2 + set / 4).empty(), set >= 8) << set;
  EXPECT_NE(launch(2, 2), "");
}

TEST_F(VariantsTest, AreNotUsedUpByANamedNestThatRunsInPieces) {
  plan_.named_values = {0, analyzer::kMaxDimensions};
  EXPECT_EQ(launch(3, 5), "trips 0 = 100, scalar 0 = 3");
  for (int trips = 1; trips < 50; ++trips) EXPECT_EQ(launch(3, 5, 0, trips), "scalar 0 = 3");
}

TEST(Trial, KeepsAVariantUnlessItIsSlowerAtItsBest) {
  for (const double best_of_variant : {0.5, 1.0, 1.2}) {
    Trial trial(Trial::kVariant);
    for (const double nanos : {9.0, 1.0, best_of_variant, 9.0, 0.1}) trial.record(trial.runs_challenger(), nanos, 1);
    EXPECT_EQ(trial.runs_challenger(), best_of_variant <= 1) << best_of_variant;
  }
}

TEST(Trial, DropsLanesOnlyForAClearGain) {
  using enum Trial::Phase;
  const struct {
    double scalar_nanos;
    int tiles;
    Trial::Phase verdict;
  } cases[] = {{4000, 6, Lost}, {900, 32, Lost}, {700, 32, Won}};
  for (const auto [scalar_nanos, tiles, verdict] : cases) {
    Trial trial(Trial::kScalarCode);
    trial.record(false, 99e6, 1);
    EXPECT_FALSE(trial.runs_challenger(1));
    trial.record(false, 1e6, 1);
    int tile = 0;
    for (; trial.phase() == Trying; ++tile) {
      trial.record(trial.runs_challenger(tile), trial.runs_challenger(tile) ? scalar_nanos : 1000, 10);
    }
    EXPECT_EQ(tile, tiles);
    EXPECT_EQ(trial.phase(), verdict);
    EXPECT_EQ(trial.runs_challenger(0), verdict == Won);
  }
}

}  // namespace
}  // namespace craton::offload
