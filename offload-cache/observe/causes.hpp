#pragma once

#include <string>
#include <string_view>

namespace craton::offload {

// Why an entry to an admitted loop ran in place, and what its author could do about that.
struct Cause {
  std::string_view what;
  std::string_view fix = {};
  bool is_transient = false;  // The cause will not apply to later entries.

  std::string text() const { return std::string(what).append(fix.empty() ? "" : "; ").append(fix); }
};

namespace causes {

inline constexpr Cause kTooLittleWork = {"too little work",
                                         "give each entry more iterations, or make the loop around it parallel"};
inline constexpr Cause kDearInspection = {"finding its objects takes longer than the loop",
                                          "keep the values that it reads in a primitive array"};
inline constexpr Cause kDearGather = {"copying its rows and objects takes longer than the loop",
                                      "keep the data in flat primitive arrays"};
inline constexpr Cause kDearPrivateCopies = {
    "it may fail midway, and copying what it writes takes longer than the loop",
    "write neighbouring elements, or mask the index that may be out of bounds"};
inline constexpr Cause kLargeCopies = {"its copies would take too much memory",
                                       "keep the data in flat primitive arrays"};
inline constexpr Cause kSlower = {"its kernel was slower than the loop in place",
                                  "none is needed; the kernel is tried again now and then"};
inline constexpr Cause kNotCompiled = {"its kernel was not yet compiled", "none is needed; a longer run has it", true};
inline constexpr Cause kTimed = {"it was timed in place, to compare", "none is needed", true};
inline constexpr Cause kOffloaded = {"it was offloaded, and this is the rest: warm-up, timing and short entries",
                                     "none is needed", true};
inline constexpr Cause kFaulted = {"an iteration threw, or needed the CPU",
                                   "move the rare case into a loop of its own"};
inline constexpr Cause kRetired = {"retired for needing the CPU too often", kFaulted.fix};

inline constexpr Cause kNotCounted = {"its number of iterations is not known when it starts",
                                      "count from a start to a bound that the loop does not change"};
inline constexpr Cause kExcluded = {"its method is excluded", "drop @GpuExclude or --gpu-exclude"};
inline constexpr Cause kNoTarget = {"nothing is offloaded", "run with --gpu, and without -Xint if there is no GPU"};

constexpr Cause failed_guard(std::string_view text) {
  return {text, "let each iteration write elements of its own, within the bounds"};
}

}  // namespace causes
}  // namespace craton::offload
