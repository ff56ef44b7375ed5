#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace craton::harness {

using Environment = std::map<std::string, std::string>;

struct Command {
  std::vector<std::string> args;  // The program first: a path, or a name on PATH.
  Environment env = {};           // See run().
  std::string input = {};         // All of its standard input.
  std::string directory = {};     // Where it starts; empty for here.
  int timeout_seconds = 300;      // A guard against hangs, never a test of speed.
};

struct Outcome {
  int status = 0;  // As a shell gives it: the exit status, or 128 plus the fatal signal.
  bool timed_out = false;
  std::string out;
  std::string err;
  double seconds = 0;
  size_t peak_resident_bytes = 0;

  bool ok() const { return status == 0; }
  // The status and the end of both streams, for a failure's message.
  std::string describe() const;
};

// Runs a program to its end; at the timeout it is killed. Throws if it cannot be started.
//
// So that a developer's settings cannot change a result, the program inherits our environment less the variables that
// steer a JVM or the simulator, with LC_ALL=C.UTF-8 and JAVA_HOME=java_home(). `env` goes on top of that. There is
// no kernel cache unless `env` gives it a folder or a size.
Outcome run(const Command& command);

}  // namespace craton::harness
