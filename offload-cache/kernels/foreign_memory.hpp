#pragma once

#include <functional>
#include <span>
#include <vector>

#include "analyzer/bind/binding.hpp"
#include "support/thread_pool.hpp"

// Reads a buffer's memory, which may map a file and so lose a page at any moment. A kernel could not survive that.
namespace craton::offload {

inline constexpr int64_t kBytesOfPiece = int64_t{128} << 10;

// The bytes that a launch may touch, cut into tasks at the multiples of that.
std::vector<analyzer::Extent> pieces_of(const analyzer::Buffer& buffer);

// These two share out the pieces, and fail if one has a lost page. `pool` may be null. `access` may end at any
// instruction that touches the file, so it must hold nothing that needs destroying.
[[nodiscard]] bool try_each_piece(ThreadPool* pool, std::span<analyzer::Extent> pieces,
                                  const std::function<void(analyzer::Extent&)>& access);
[[nodiscard]] bool try_to_copy(ThreadPool* pool, std::span<analyzer::Extent> pieces, const std::byte* from,
                               std::byte* to);

}  // namespace craton::offload
