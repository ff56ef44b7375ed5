#pragma once

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstdint>

namespace craton::offload {

// Bounds the cost of trying again what keeps losing. Gains build up a balance, and losses draw on it. Each loss that
// overdraws it is a strike, which is paid for with a pause; enough strikes end the tries for good.
//
// The owner chooses the unit of the balance and supplies the clock, which may count nanoseconds or calls. Safe from any
// thread, though a race may lose an update.
class Backoff {
 public:
  struct Rule {
    double (*pause)(double debt, int earlier_strikes) = [](double /*debt*/, int /*earlier_strikes*/) { return 0.0; };
    int most_strikes = INT_MAX;
  };

  constexpr explicit Backoff(const Rule& rule, double balance = 0) : rule_(rule), balance_(balance) {}

  double balance() const { return balance_; }
  int strikes() const { return strikes_; }
  int64_t pause_left(int64_t now) const { return paused_until_ - now; }
  bool is_paused(int64_t now) const { return pause_left(now) > 0; }
  bool is_retired() const { return strikes_ >= rule_.most_strikes; }

  // A negative gain draws on the balance, but is never a strike.
  void earn(double gain, double highest_balance) { balance_ = std::min(balance_ + gain, highest_balance); }

  // True for the one loss that retires it. A loss that does not `escalate` pauses it, but adds no strike.
  bool lose(double loss, int64_t now = 0, bool escalates = true) {
    const double left = balance_ - loss;
    balance_ = std::max(left, 0.0);
    if (left >= 0) return false;
    paused_until_ = now + static_cast<int64_t>(rule_.pause(-left, strikes_));
    return escalates && !is_retired() && ++strikes_ == rule_.most_strikes;
  }

  void forgive() { paused_until_ = strikes_ = 0; }

 private:
  const Rule& rule_;
  std::atomic<double> balance_;
  std::atomic<int64_t> paused_until_ = 0;
  std::atomic<int> strikes_ = 0;
};

namespace backoffs {

// Offload that was slower than the loop in place, in nanoseconds; residency that saved nothing, in launches.
inline constexpr Backoff::Rule kLoss = {[](double debt, int strikes) { return debt * (16 << std::min(strikes, 6)); }};
// An analysis that came to nothing, and a launch that was slow, perhaps because of another process. In nanoseconds.
inline constexpr Backoff::Rule kWastedAnalysis = {[](double debt, int /*strikes*/) { return 50 * debt; }};
inline constexpr Backoff::Rule kSlowDevice = {[](double debt, int /*strikes*/) { return 100 * debt; }};
// A stream that was left to the JDK, in calls. The pause grows slowly, since such calls add up to a compile.
inline constexpr Backoff::Rule kRefusedStream = {
    [](double debt, int strikes) { return std::min(debt * ((strikes + 1) >> 2), 1000.0); }};
// Memory or a mapping that the system has refused, in milliseconds. The pauses add up to five seconds.
inline constexpr Backoff::Rule kRefusedMemory = {[](double debt, int strikes) { return debt * std::min(strikes, 45); },
                                                 135};
// Faults and splits. A few costly ones prove nothing.
inline constexpr Backoff::Rule kInterruptions = {.most_strikes = 8};
// Calls of a site that has never been of use. They are dear in a short loop of compiled code.
inline constexpr Backoff::Rule kIdleEntries = {.most_strikes = 5000};

}  // namespace backoffs

}  // namespace craton::offload
