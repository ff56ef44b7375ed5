#pragma once

#include <string_view>

namespace craton::vm {

class Thread;

// Does what Options::out_of_memory asks, the first time that memory runs out. It may end the process.
void act_on_out_of_memory(Thread& thread, std::string_view message);

}  // namespace craton::vm
