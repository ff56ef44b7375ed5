#include "offload-cache/verify/dry_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "classfile/modified_utf8.hpp"
#include "offload-cache/kernels/write_back.hpp"
#include "vm/runtime/class.hpp"
#include "vm/runtime/object.hpp"

namespace craton::offload {
namespace {

using ir::Element;

// Two values are spelt alike exactly if Java cannot tell them apart, a NaN's raw bits aside.
std::string spell(Element element, const void* place) {
  const vm::Slot value = vm::load_value(element, place);
  const auto floating = [](auto number) { return std::isnan(number) ? "NaN" : fmt::format("{}", number); };
  if (element == Element::Float) return floating(value.as<float>());
  if (element == Element::Double) return floating(value.as<double>());
  return std::to_string(element == Element::Long ? value.as<int64_t>() : value.as<int32_t>());
}

std::optional<Difference> compare_values(Element element, const void* kernel, const void* cpu, std::string_view name) {
  Difference difference = {.name = classfile::to_standard_utf8(name),
                           .kernel_value = spell(element, kernel),
                           .cpu_value = spell(element, cpu)};
  if (difference.kernel_value == difference.cpu_value) return std::nullopt;
  return difference;
}

}  // namespace

DryRun::DryRun(const analyzer::KernelPlan& plan, const analyzer::Frame& frame, const analyzer::Binding& binding)
    : plan_(plan),
      slots_(frame.slots.begin(), frame.slots.end()),
      frame_(frame),
      real_binding_(binding),
      binding_(binding) {
  frame_.slots = slots_;
  for (size_t i = 0; i < binding.buffers.size(); ++i) {
    const analyzer::Buffer& real = binding.buffers[i];
    if (real.written.empty()) continue;
    const int64_t size = classfile::size_of(real.element);
    const std::byte* const elements = java_elements(real);
    // Pages that lie outside the launch's reach are never touched.
    const Copy& copy =
        copies_.emplace_back(Copy{i,
                                  {std::calloc(sizeof(vm::Array) + real.length * size, 1), std::free},
                                  {elements + real.written.begin * size, elements + real.written.end * size}});
    if (copy.array == nullptr) throw std::bad_alloc();
    static_cast<vm::Array*>(copy.array.get())->length = real.length;
    analyzer::Buffer& own = binding_.buffers[i];
    own.reference = reinterpret_cast<uintptr_t>(copy.array.get());
    const analyzer::Extent reach = touched(real);
    std::copy_n(elements + reach.begin * size, reach.size() * size, java_elements(own) + reach.begin * size);
    std::ranges::copy(copy.before, java_elements(own) + real.written.begin * size);
    std::ranges::replace(slots_, real.reference, own.reference);
  }
}

void DryRun::copy_back(uint64_t reference) const {
  for (const Copy& copy : copies_) {
    const analyzer::Buffer& real = real_binding_.buffers[copy.buffer];
    if (real.reference != reference) continue;
    const int64_t first = real.written.begin * classfile::size_of(real.element);
    std::copy_n(java_elements(binding_.buffers[copy.buffer]) + first, copy.before.size(), java_elements(real) + first);
  }
}

std::optional<Difference> DryRun::compare(const uint64_t* slots, bool alone) const {
  for (const Copy& copy : copies_) {
    if (std::optional<Difference> difference = compare(copy, alone)) return difference;
  }
  const bool reassociates = analyzer::has_floating_sum(plan_);
  for (const auto& [slot, type, name] : plan_.carried) {
    if (reassociates && ir::is_floating(type)) continue;
    if (auto difference = compare_values(ir::element_for(type), &slots_[slot], &slots[slot], name)) return difference;
  }
  return std::nullopt;
}

std::optional<Difference> DryRun::compare(const Copy& copy, bool alone) const {
  const analyzer::Buffer& own = binding_.buffers[copy.buffer];
  const int64_t size = classfile::size_of(own.element);
  const std::byte* const by_kernel = java_elements(own);
  const std::byte* const by_cpu = java_elements(real_binding_.buffers[copy.buffer]);
  size_t argument = 0;
  while (binding_.buffer_of[argument] != copy.buffer || !plan_.arrays[argument].written) ++argument;
  for (int64_t index = own.written.begin; index < own.written.end; ++index) {
    const std::byte* const value = by_kernel + index * size;
    if (std::memcmp(value, by_cpu + index * size, size) == 0) continue;
    if (!alone && std::memcmp(value, &copy.before[(index - own.written.begin) * size], size) == 0) continue;
    if (auto difference = compare_values(own.element, value, by_cpu + index * size, plan_.arrays[argument].name)) {
      difference->index = index;
      return difference;
    }
  }
  return std::nullopt;
}

}  // namespace craton::offload
