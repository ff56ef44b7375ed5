#pragma once

// CRATON_ASSERT(condition, "reason") states an invariant of our own code, never a fact about its input. Test builds
// and the sanitizers' builds check it. Other builds do not evaluate it, since the library never aborts its host.
#ifdef CRATON_ASSERTIONS
#define CRATON_ASSERT(condition, reason) \
  ((condition) ? void() : ::craton::assertion_failed(#condition, reason, __FILE__, __LINE__))
#else
#define CRATON_ASSERT(condition, reason) ((false && (condition)) ? void(reason) : void())
#endif

namespace craton {

[[noreturn, gnu::cold]] void assertion_failed(const char* condition, const char* reason, const char* file, int line);

}  // namespace craton
