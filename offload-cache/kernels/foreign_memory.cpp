#include "offload-cache/kernels/foreign_memory.hpp"

#include <atomic>
#include <cstring>

#include "classfile/descriptor.hpp"
#include "offload-cache/kernels/write_back.hpp"
#include "vm/faults/lost_pages.hpp"

namespace craton::offload {

std::vector<analyzer::Extent> pieces_of(const analyzer::Buffer& buffer) {
  const analyzer::Extent elements = touched(buffer);
  const int64_t size = classfile::size_of(buffer.element);
  const analyzer::Extent bytes = {elements.begin * size, elements.end * size};
  std::vector<analyzer::Extent> pieces;
  for (int64_t at = bytes.begin - bytes.begin % kBytesOfPiece; !bytes.empty() && at < bytes.end; at += kBytesOfPiece) {
    pieces.push_back(intersection({at, at + kBytesOfPiece}, bytes));
  }
  return pieces;
}

bool try_each_piece(ThreadPool* pool, std::span<analyzer::Extent> pieces,
                    const std::function<void(analyzer::Extent&)>& access) {
  std::atomic<bool> holds = true;
  const auto run_task = [&](int64_t task) {
    if (holds && !vm::try_bulk_access([&] { access(pieces[task]); })) holds = false;
  };
  if (pool != nullptr) pool->run(std::ssize(pieces), std::cref(run_task));
  for (int64_t task = 0; pool == nullptr && task < std::ssize(pieces); ++task) run_task(task);
  return holds;
}

bool try_to_copy(ThreadPool* pool, std::span<analyzer::Extent> pieces, const std::byte* from, std::byte* to) {
  return try_each_piece(pool, pieces, [from, to](const analyzer::Extent& bytes) {
    std::memcpy(to + bytes.begin, from + bytes.begin, bytes.size());
  });
}

}  // namespace craton::offload
