#include "vm/sync/frame_monitors.hpp"

#include "classfile/bytecode.hpp"

namespace craton::vm {
namespace {

using classfile::Opcode;

// The interpreter keeps no list of a frame's monitors. But compilers keep a synchronized block's object in a local,
// and cover the block with a handler that reads "astore exception; aload local; monitorexit".
std::optional<uint16_t> local_unlocked_by(const classfile::Code& code, const classfile::ExceptionHandler& handler) {
  classfile::Instruction load = classfile::decode(code.bytecode, handler.handler);
  if (load.opcode == Opcode::Astore) {
    const uint16_t exception = load.index;
    load = classfile::decode(code.bytecode, load.next);
    if (load.index == exception) return std::nullopt;
  }
  if (load.opcode != Opcode::Aload) return std::nullopt;
  if (classfile::decode(code.bytecode, load.next).opcode != Opcode::Monitorexit) return std::nullopt;
  return load.index;
}

template <typename Visit>
void for_each_locked_local(const Method& method, uint32_t bci, const Visit& visit) {
  if (!method.info->code) return;
  for (const classfile::ExceptionHandler& handler : method.info->code->handlers) {
    if (bci < handler.start || bci >= handler.end || handler.catch_type != 0) continue;
    if (const std::optional<uint16_t> local = local_unlocked_by(*method.info->code, handler)) visit(*local);
  }
}

}  // namespace

int32_t count_monitors(StackEntry entry) {
  int32_t count = entry.method->is(classfile::kSynchronized) ? 1 : 0;
  for_each_locked_local(*entry.method, entry.bci, [&](uint16_t /*local*/) { ++count; });
  return count;
}

bool is_in_synchronized_code(const Thread& thread) {
  StackWalk walk(thread);
  while (const std::optional<StackEntry> entry = walk.next()) {
    if (count_monitors(*entry) > 0) return true;
  }
  return false;
}

void for_each_monitor(const Frame& frame, uint32_t bci, const std::function<void(Object*)>& visit) {
  if (frame.ip != nullptr) {
    for_each_locked_local(*frame.method, bci, [&](uint16_t local) {
      if (auto* object = frame.slots[local].as<Object*>()) visit(object);
    });
  }
  if (frame.method->is(classfile::kSynchronized) && frame.locked != nullptr) visit(frame.locked);
}

}  // namespace craton::vm
