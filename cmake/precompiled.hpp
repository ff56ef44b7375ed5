// What most sources include. The sanitizers' builds and clang-tidy read it once; the release build does without, so a
// missing include is still an error.
#pragma once

// Clang names vformat_to differently from the GCC that built libfmt, so it needs the definition in fmt/format.h.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <charconv>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>
