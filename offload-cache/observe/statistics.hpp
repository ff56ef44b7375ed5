#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "offload-cache/observe/causes.hpp"

namespace craton::offload {

// What became of the entries to one nest, for --gpu-stats. Safe from any thread.
class NestStats {
 public:
  struct Account {
    std::atomic<uint64_t> calls = 0;
    std::atomic<int64_t> nanos = 0;
  };

  NestStats(std::string name, bool is_shown) : name_(std::move(name)), is_shown_(is_shown) {}

  const std::string& name() const { return name_; }  // "Saxpy.saxpy at Saxpy.java:11"
  bool is_shown() const { return is_shown_; }

  // `nanos` went into finding that out. Causes that differ only after a colon count as one.
  void add_fallback(const Cause& cause, int64_t nanos);
  // "cause; fix" for the commonest, unless no entry has been looked at. Transient causes count only if there is no
  // other.
  std::optional<std::string> explain_fallbacks() const;

  Account on_gpu;
  Account on_cores;
  std::atomic<int64_t> inspection_nanos = 0;  // Of the entries that then ran on either.
  std::atomic<int64_t> copy_nanos = 0;        // On the host: rows, objects, and what a kernel that may fault writes.
  std::atomic<uint64_t> bytes_to_device = 0;
  std::atomic<uint64_t> bytes_to_host = 0;  // A resident array counts for the nest that wrote it last.

 private:
  friend class Statistics;

  struct Fallback {
    std::string cause;
    std::string fix;
    bool is_transient;
    uint64_t count = 0;
    int64_t nanos = 0;
  };

  const std::string name_;
  const bool is_shown_;
  mutable std::mutex mutex_;
  std::vector<Fallback> fallbacks_;
};

class Statistics {
 public:
  explicit Statistics(bool is_shown) : is_shown_(is_shown) {}

  // All that have one name, such as the variants of a nest, share one. It lives as long as this.
  NestStats& stats_for(std::string_view method, std::string_view where);

  // The slowest first.
  std::string table() const;

 private:
  const bool is_shown_;
  mutable std::mutex mutex_;
  std::map<std::string, NestStats> nests_;  // By name.
};

// As in "12.5 MB" and "340 us".
std::string spell_bytes(double bytes);
std::string spell_nanos(double nanos);

}  // namespace craton::offload
