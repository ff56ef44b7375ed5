#include "cpu-jit/methods/compilation.hpp"

#include <chrono>

#include "cpu-jit/core/engine.hpp"
#include "cpu-jit/fast/pipeline.hpp"
#include "cpu-jit/methods/pipeline.hpp"
#include "cpu-jit/methods/title.hpp"
#include "ir/passes/pipeline.hpp"
#include "support/kernel_activity.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::jit {
namespace {

constexpr size_t kLinesOfLargeCode = 500;
constexpr size_t kBytesOfLargeFastCode = 3000;

Result<MachineText> generate_with_llvm(Unit unit, const Order& order) {
  Lowered lowered = CRATON_TRY_VALUE(lower_unit(std::move(unit)));
  order.point.has_large_code = lowered.lines > kLinesOfLargeCode;
  lowered.module.is_releasable = true;
  lowered.module.hurried = order.is_hurried;
  if (order.is_hurried) lowered.module.passes.clear();
  const MachineCode code = CRATON_TRY_VALUE(compile(lowered.module, title_of(order.point)));
  const auto [first, last] = std::ranges::minmax(code.functions, {}, &MachineCode::Function::address);
  return MachineText{
      reinterpret_cast<vm::EntryPoint::Code>(code.functions.front().address),
      code.functions.back().address,
      {static_cast<const uint8_t*>(first.address), static_cast<const uint8_t*>(last.address) + last.size},
      [handle = code.handle] { release(handle); }};
}

}  // namespace

Result<MachineText> Compilations::generate_quickly(Unit unit, const Order& order) {
  const CompilerActivity activity;
  const fast::Text text = CRATON_TRY_VALUE(fast::compile(std::move(unit), !order.is_top_tier));
  if (text.bytes.size() > kBytesOfLargeFastCode) order.point.has_large_code = true;
  const std::span<uint8_t> placed = CRATON_TRY_VALUE(space_.place(text.bytes));
  return MachineText{reinterpret_cast<vm::EntryPoint::Code>(placed.data()), &placed[text.body], placed,
                     [this, placed] { space_.free(placed); }};
}

Compiled Compilations::run(vm::Thread& thread, const Order& order) {
  const auto start = std::chrono::steady_clock::now();
  vm::EntryPoint& point = order.point;
  const ir::CurrentMethod current(fmt::format("{}.{}", point.method->holder->java_name(), point.method->name));
  const auto abandon = [this](CodeCache::Code* code) { cache.abandon(*code); };
  std::unique_ptr<CodeCache::Code, decltype(abandon)> code(&cache.begin(point), abandon);

  Result<Unit> unit = build_unit({*code, order.tier, order.is_top_tier, order.prunes, order.is_early,
                                  order.stresses_exits, [&](const void* fact) { return cache.assume(*code, fact); }});
  if (unit) CodeCache::keep_constants(*code, std::move(unit->constants));
  const vm::SafeRegion region(thread);
  const bool is_fast = order.tier == Tier::Fast;
  Result<MachineText> text = !unit     ? unit.error()
                             : is_fast ? generate_quickly(*std::move(unit), order)
                                       : generate_with_llvm(*std::move(unit), order);
  const std::string title = title_of(point);
  if (!text) {
    kLog.log(LogLevel::Info, "{} is refused by {}: {}", title, is_fast ? "the fast tier" : "LLVM",
             text.error().message);
    return {Compiled::Outcome::Refused};
  }
  if (is_fast) {
    const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
    list_for_perf({const_cast<uint8_t*>(text->extent.data()), text->extent.size()}, title + " (fast)");
    kLog.log(LogLevel::Info, "compiled {}: {} bytes in {:.2f} ms, by the fast tier", title, text->extent.size(),
             elapsed.count());
  }
  const size_t bytes = text->extent.size();
  const bool is_valid = cache.install(*code.release(), *std::move(text));
  return {is_valid ? Compiled::Outcome::Installed : Compiled::Outcome::Invalidated, bytes};
}

}  // namespace craton::jit
