// One launch's use of resident arrays.

#include <algorithm>

#include "offload-cache/gpu/resident/residency.hpp"
#include "offload-cache/observe/timeline.hpp"
#include "support/assert.hpp"

namespace craton::offload {
namespace {

using Guard = ResidentArray::Guard;

// A written chunk may make three, of the 65,530 that a process has.
constexpr size_t kMostMappings = 12'000;
constexpr size_t kMappingsIfOnlyRead = 2;

// With more, it is quicker to fetch the rows and send them to their new places.
constexpr int64_t kMostMisplacedRows = 32;

constexpr size_t kUsualResidents = 8;  // Of one launch.

}  // namespace

bool Residency::start(size_t queue) {
  for (std::optional<Bus>* const bus : {&uploads_, &downloads_, &queues_[0].bus, &queues_[queue].bus}) {
    if (bus->has_value()) continue;
    const size_t slot = bus == &uploads_ || bus == &downloads_ ? Bus::kSmallestSlot : LaunchQueue::kBytesOfHalfRing;
    cuda::Result<Bus> made = Bus::create(gpu_.device(), gpu_.copiers(), slot);
    if (!made) {
      gpu_.note_failure(kSubject, made.error().message);
      return false;
    }
    *bus = *std::move(made);
  }
  has_fault_server_ = has_fault_server_ || add_fault_server([this](PageFault& fault) { return serve(fault); }, mutex_);
  return has_fault_server_;
}

// Null if another device has come first.
ResidentArray* Residency::resident_of(vm::PagedArray& array) {
  if (ResidentArray* const known = ResidentArray::of(&array)) return &known->residency() == this ? known : nullptr;
  auto made = std::make_unique<ResidentArray>(*this, array);
  return array.try_set_owner(made.get()) ? (arrays_[array.pages().data()] = std::move(made)).get() : nullptr;
}

Residency::Transaction::Transaction(Residency& residency) : residency_(residency), queue_(own_queue_) {
  CRATON_ASSERT(!residency.mutex_.is_held_by_caller(), "a transaction must be able to release the mutex as it waits");
  residency.mutex_.lock();
  residency.reap();
  residency.queues_[queue_].latest = ++residency.serial_;
  residency.is_in_transaction_ = true;
}

Residency::Transaction::~Transaction() {
  Residency& all = residency_;
  all.is_in_transaction_ = false;
  std::erase(all.paused_, this);  // Only if std::bad_alloc has cut its wait short.
  if (is_writing_) all.recover();
  if (queue().is_full(all.gpu_.device().info().memory_bytes)) all.drain(queue());
  all.trim_log();
  all.mutex_.unlock();
}

// The device has one order of a slab's rows, and one transposed copy. After an error it has lost the earlier uses.
bool Residency::Transaction::suits_other_uses(const ResidentArray& resident, const analyzer::Buffer& buffer) const {
  const SlabTable* const table = Column::slab_table_of(buffer.reference);
  return std::ranges::all_of(uses_, [&](const Use& use) {
    if (use.resident != &resident) return true;
    const int64_t most_misplaced = use.table != nullptr ? 0 : kMostMisplacedRows;
    if (resident.memory.size() == 0 || resident.misplaced_rows(buffer) > most_misplaced) return false;
    return table == nullptr || use.table == nullptr || !table->is_transposed || !use.table->is_transposed ||
           (table->first_row == use.table->first_row && table->positions == use.table->positions);
  });
}

bool Residency::Transaction::take_memory_for(ResidentArray& resident, const analyzer::Buffer& buffer) {
  const auto take = [&](cuda::DeviceBuffer& memory) {
    if (memory.size() != 0) return true;
    cuda::Result<cuda::DeviceBuffer> taken = residency_.take_memory(resident.bytes_on_device());
    if (taken) {
      memory = *std::move(taken);
    } else if (!taken.error().out_of_memory()) {
      residency_.gpu_.note_failure(kSubject, taken.error().message);
    }
    return memory.size() != 0;
  };
  // Making room for the second may meet an error, which drops the first.
  return take(resident.memory) && (!resident.view_of(buffer).transposed || take(resident.transposed.memory)) &&
         resident.memory.size() != 0;
}

cuda::Result<void> Residency::Transaction::arrange_rows(ResidentArray& resident, const analyzer::Buffer& table) {
  const int64_t misplaced = resident.misplaced_rows(table);
  if (misplaced == 0) return {};
  resident.order.reserve();
  residency_.log_.reserve_edits(misplaced);
  const SlabTable& rows = *Column::slab_table_of(table.reference);
  const bool has_contents = resident.has_any();
  resident.is_busy |= has_contents;
  for (int64_t position = 0; position < rows.positions; ++position) {
    const int64_t from = resident.place_of_member(table, position);
    const int64_t to = rows.first_row + position;
    if (from == to) continue;
    if (has_contents) CRATON_TRY(resident.exchange_rows(from, to, bus().stream()));
    resident.order.exchange(from, to);
    residency_.log_.add_exchange(resident, from, to);
  }
  return {};
}

cuda::Result<void> Residency::Transaction::transpose(ResidentArray& resident, const analyzer::Buffer& table) {
  const auto [offset, matrix] = resident.view_of(table);
  if (!matrix || matrix->columns.empty() || !resident.lacks_transposed(table)) return {};
  ResidentArray::Transposed& copy = resident.transposed;
  CRATON_TRY(residency_.transposer_.enqueue(residency_.gpu_.device(), bus().stream(), *matrix,
                                            resident.memory.address() + offset, copy.memory.address()));
  const SlabTable& rows = *Column::slab_table_of(table.reference);
  copy.first_row = rows.first_row;
  copy.positions = rows.positions;
  copy.columns = matrix->columns;
  copy.made_at = residency_.serial_;
  return {};
}

ResidentArray* Residency::Transaction::admit(vm::PagedArray& candidate, const analyzer::Buffer& buffer) {
  Residency& all = residency_;
  ResidentArray* const found = all.start(queue_) ? all.resident_of(candidate) : nullptr;
  if (found == nullptr) return nullptr;
  ResidentArray& resident = *found;
  const Reach reach(buffer);
  const bool writes = !reach.written.empty();
  const int64_t misplaced = resident.misplaced_rows(buffer);
  const auto changes = [&] {
    return writes || misplaced > 0 || resident.lacks_any_of(reach) || resident.lacks_transposed(buffer);
  };
  all.conclude_users_of(resident, changes());
  const size_t mappings = std::max(resident.mappings, writes ? resident.chunks.size() : kMappingsIfOnlyRead);
  bool is_possible =
      all_mappings_ - resident.mappings + mappings <= kMostMappings && suits_other_uses(resident, buffer);
  if (is_possible) all_mappings_ += mappings - std::exchange(resident.mappings, mappings);
  if (is_possible && misplaced > kMostMisplacedRows) is_possible = all.bring_back(resident, {{}, resident.all_bytes()});
  resident.last_launch = all.serial_;
  if (!is_possible || !take_memory_for(resident, buffer) || !resident.protect(reach)) {
    if (!candidate.is_pinned()) resident.leave_to_host();
    return nullptr;
  }
  if (const cuda::Result<void> ordered = all.order_use(resident, queue_, changes()); !ordered) {
    all.gpu_.note_failure(kSubject, ordered.error().message);
    return nullptr;
  }
  if (misplaced > 0 && !all.holds_or_recover(arrange_rows(resident, buffer))) return nullptr;
  uses_.reserve(kUsualResidents);
  uses_.push_back({&resident, writes, Column::slab_table_of(buffer.reference)});
  return &resident;
}

void Residency::Transaction::wait_then(const Conclusion& conclusion) {
  Residency& all = residency_;
  all.paused_.push_back(this);
  conclusion_ = &conclusion;
  all.is_in_transaction_ = false;
  const cuda::Result<void> waited = all.wait_unlocked(all.queues_[queue_]);
  if (conclusion_ != nullptr) all.conclude(*this, waited);
}

cuda::Result<void> Residency::Transaction::upload(std::span<const LoggedLaunch::Operand> operands,
                                                  const analyzer::Binding& binding, NestStats& stats) {
  Bus& uploads = *residency_.uploads_;
  std::optional<timeline::Span> span;
  int64_t bytes = 0;
  for (size_t i = 0; i < operands.size(); ++i) {
    ResidentArray* const resident = operands[i].resident;
    if (resident == nullptr || !resident->lacks_any_of(Reach(binding.buffers[i]))) continue;
    if (!span) span.emplace("upload for", stats.name());
    if (resident->is_busy) CRATON_TRY(uploads.follow(bus()));
    const bool is_only_use = std::ranges::count(uses_, resident, &Use::resident) == 1;
    CRATON_TRY(resident->upload(binding.buffers[i], is_only_use, uploads, bytes));
  }
  if (span && bytes > 0) {
    span->add_bytes(bytes);
    residency_.gpu_.count_upload(stats, bytes);
    CRATON_TRY(bus().follow(uploads));
  }
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].resident != nullptr) CRATON_TRY(transpose(*operands[i].resident, binding.buffers[i]));
  }
  return {};
}

cuda::Result<void> Residency::Transaction::commit(LoggedLaunch launch, NestStats& stats) {
  CRATON_ASSERT(is_writing_, "a launch that has been undone or abandoned cannot commit");
  const LoggedLaunch* made = &launch;
  if (std::ranges::any_of(uses_, &Use::writes)) {
    if (!residency_.log_.add(launch)) {
      for (const Use use : uses_) use.resident->leave_to_host();
      return cuda::DriverError{kRefused, "there is no memory for the log of launches"};
    }
    made = &residency_.log_.latest();
  }
  is_writing_ = false;
  for (size_t i = 0; i < made->operands.size(); ++i) {
    ResidentArray* const resident = made->operands[i].resident;
    if (resident == nullptr) continue;
    const Reach reach(made->binding.buffers[i]);
    if (!reach.written.empty()) {
      resident->last_writer = &stats;
      if (4 * std::exchange(resident->fetched_bytes, 0) >= reach.written.size()) ++residency_.round_trips_;
      if (!resident->is_dirty()) ++residency_.dirty_arrays_;
    }
    resident->commit(reach);
  }
  return {};
}

void Residency::Transaction::checkpoint(ResidentArray& resident, std::span<const std::byte> contents) {
  is_writing_ = false;
  if (resident.is_dirty()) --residency_.dirty_arrays_;
  for (size_t chunk = 0; chunk < resident.chunks.size(); ++chunk) residency_.log_.release(resident, chunk, true);
  // Every chunk is hidden, so they are contiguous.
  copy_bytes(residency_.gpu_.copiers(), resident.pages.find(0), contents.data(), contents.size());
  for (ResidentArray::Chunk& chunk : resident.chunks) chunk = {.valid = chunk.valid, .dirty = {}};
  resident.loosen_all(Guard::ReadOnly);
}

cuda::Result<void> Residency::Transaction::leave_running(std::vector<cuda::DeviceBuffer>& memory,
                                                         std::optional<KernelTimer> timer) {
  const std::shared_ptr<LaunchQueue::Mark> end =
      CRATON_TRY_VALUE(queue().leave_running(residency_.gpu_.device(), memory, std::move(timer)));
  for (const Use use : uses_) {
    if (use.resident->changed_at == end->serial) use.resident->last_queued_change = end;
  }
  return {};
}

}  // namespace craton::offload
