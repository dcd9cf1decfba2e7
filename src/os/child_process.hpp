// A program that is spoken to through its standard input and output, and that cannot outlive us.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "src/os/line_reader.hpp"

namespace gpubench {

class ChildProcess {
 public:
  // The child ignores the interrupting signals: when it ends is for its parent to decide.
  ChildProcess(const std::string& program, const std::vector<std::string>& arguments);
  ChildProcess(const ChildProcess&) = delete;
  ~ChildProcess() { end(0); }

  // A child that has gone shows as the end of its output.
  void send(std::string_view text) const { static_cast<void>(input_.write(text)); }
  LineReader& output() { return output_; }

  // Closes its input, and kills it if it is still there after this time. Says how it ended.
  std::string end(double patience_s);

 private:
  pid_t id_ = 0;
  Descriptor input_;
  LineReader output_{Descriptor()};
};

// Runs a program with our standard output and error, and returns its exit code as a shell would.
// An interruption, and our own death, reach it as SIGTERM.
int run_to_end(const std::vector<std::string>& words);

// Has the kernel kill this process when its parent ends.
void die_with_parent();

}  // namespace gpubench
