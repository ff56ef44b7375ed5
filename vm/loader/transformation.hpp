#pragma once

#include "vm/loader/loader.hpp"

namespace craton::vm {

// It may run Java code and replace the definition's bytes, and says whether it has. Hidden classes are not shown to it.
using Transformer = bool (*)(Thread& thread, Loader& loader, Definition& definition);
void set_transformer(Transformer transformer);

}  // namespace craton::vm
