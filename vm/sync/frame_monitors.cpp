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

}  // namespace

void for_each_monitor(const Frame& frame, uint32_t bci, const std::function<void(Object*)>& visit) {
  if (const std::optional<classfile::Code>& code = frame.method->info->code; code && frame.ip != nullptr) {
    for (const classfile::ExceptionHandler& handler : code->handlers) {
      if (bci < handler.start || bci >= handler.end || handler.catch_type != 0) continue;
      const std::optional<uint16_t> local = local_unlocked_by(*code, handler);
      if (auto* object = local ? frame.slots[*local].as<Object*>() : nullptr) visit(object);
    }
  }
  if (frame.method->is(classfile::kSynchronized) && frame.locked != nullptr) visit(frame.locked);
}

}  // namespace craton::vm
