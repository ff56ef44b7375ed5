#pragma once

#include <map>

#include "vm/agents/environment.hpp"
#include "vm/runtime/thread.hpp"

// What agents keep about a thread. All of this needs `mutex`, and a thread that is the caller or is stopped.
namespace craton::vm::agents {

struct ThreadState {
  struct OfEnvironment {
    const void* storage = nullptr;
    EventSet enabled = 0;
    std::set<ptrdiff_t> watched_frames;  // By depth.
  };

  std::map<const Environment*, OfEnvironment> parts;
};

// It is made at first use.
ThreadState::OfEnvironment& state_of(Thread& thread, const Environment& env);

// Sets Thread::wanted_probes, after anything that it depends on has changed.
void update_probes(Thread& thread);

// Every thread that has a stack. It needs no lock, but the world stopped.
std::vector<Thread*> all_threads();

}  // namespace craton::vm::agents
