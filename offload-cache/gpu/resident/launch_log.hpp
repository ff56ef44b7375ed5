#pragma once

#include <map>
#include <memory>
#include <variant>
#include <vector>

#include "offload-cache/gpu/resident/resident_array.hpp"

namespace craton::offload {

class CoresPlan;

// Enough to make a launch again on the CPU.
struct LoggedLaunch {
  struct Operand {
    ResidentArray* resident = nullptr;
    std::vector<std::byte> input = {};  // Of an array that is not resident: the part that is read.
    ResidentArray::View view = {};      // The log sets it.
  };

  const analyzer::KernelPlan* plan;
  CoresPlan* on_cores;  // May be null.
  analyzer::Binding binding;
  std::vector<Operand> operands;  // One for each buffer.
  double operations;
};

// The launches whose results only the device has, so that to lose it loses no data.
//
// They started from the host's pages, so the log needs a before-image of each chunk that one touches. Those are copied
// on write: only when the host is about to change the chunk. So its reads and writes force no other transfer.
//
// The addresses for those copies and for a replay are reserved with each launch, since a refusal later would lose data.
// They take no memory until they are used.
class LaunchLog {
 public:
  // Takes the launch's contents. False if there is no room, and then the launch must not count.
  [[nodiscard]] bool add(LoggedLaunch& launch);
  // Call it before the host's pages of a chunk change. With `is_replaced`, nobody else needs what they hold.
  void release(ResidentArray& resident, size_t chunk, bool is_replaced);
  // What has been done to the device's memory between launches. Neither throws once there is room for so many.
  void reserve_edits(size_t count);
  void add_store(ResidentArray& resident, int64_t offset_on_device, uint8_t bytes, uint64_t bits);
  void add_exchange(ResidentArray& resident, int64_t a, int64_t b);
  // Unmaps a dead array, once no launch here needs it.
  void dispose_of(std::unique_ptr<ResidentArray> dead);

  bool is_empty() const { return launches_.empty(); }
  // It holds so much memory, or would take so long to replay, that all results should be fetched. So they should if a
  // dead class may be waiting for it to let go of a plan.
  bool is_full() const;

  // Runs them all on the CPU, and puts the dirty ranges of living arrays into the host's pages. After
  // std::bad_alloc it may be called again.
  void replay();
  void clear();

  const LoggedLaunch& latest() const { return launches_.back(); }

 private:
  struct BeforeImage {
    ResidentArray* resident;
    size_t chunk;
    size_t launch;  // The first that counts on it.
    std::byte* copy;
    bool is_read = false;
    bool is_copied = false;
  };

  struct Store {
    int64_t offset;
    uint8_t bytes;
    uint64_t bits;
  };
  struct Exchange {
    int64_t a;
    int64_t b;
  };
  struct Edit {
    ResidentArray* resident;
    size_t launch;  // The first after it.
    std::variant<Store, Exchange> change;
  };

  // It stands in for an array's memory on the device.
  struct Replica {
    Mapping memory;
    RowOrder first_order;
    RowOrder order = first_order;
  };

  void add_edit(ResidentArray& resident, std::variant<Store, Exchange> change);
  void make_again(const Edit& edit);
  void restore(const BeforeImage& image);
  bool reserve(const LoggedLaunch& launch, std::vector<BeforeImage>& images);
  void run_again(const LoggedLaunch& launch);

  std::shared_ptr<const void> hold_on_plans_;
  std::vector<LoggedLaunch> launches_;
  std::vector<BeforeImage> images_;
  std::vector<Edit> edits_;
  std::vector<Mapping> copies_;
  // What a replay runs on: one for each resident array, and room for the others of any one launch.
  std::map<ResidentArray*, Replica> replicas_;
  Mapping plain_replicas_;
  std::vector<std::unique_ptr<ResidentArray>> dead_;
  size_t bytes_ = 0;
  size_t mappings_ = 0;
  double operations_ = 0;
};

}  // namespace craton::offload
