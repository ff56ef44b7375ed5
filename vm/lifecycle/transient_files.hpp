#pragma once

#include <string>

// Files that stand for a running VM.
namespace craton::vm {

// Removes the file when the VM ends, or the process exits.
void remove_at_end(std::string path);
void remove_transient_files();

}  // namespace craton::vm
