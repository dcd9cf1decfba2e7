// A child process with pipes to its standard input and output. It dies if this process does.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "src/support/line_reader.hpp"

namespace gpubench {

class ChildProcess {
 public:
  // A launcher such as mpirun gets SIGTERM before SIGKILL, so that it can clean up after its ranks.
  enum class Kind { plain, launcher };

  // The child ignores the interrupting signals: when it ends is for its parent to decide.
  ChildProcess(const std::string& program, const std::vector<std::string>& arguments,
               Kind kind = Kind::plain);
  ChildProcess(const ChildProcess&) = delete;
  ~ChildProcess() { stop(0); }

  // A child that has gone shows as the end of its output.
  void send(std::string_view text) const { static_cast<void>(input_.write(text)); }
  LineReader& output() { return output_; }

  // Closes its input, and kills it if it is still there after this time. Its descendants then get
  // SIGTERM. Says how it ended.
  std::string end(double timeout_s);
  // Sends it a signal first. Its descendants get SIGTERM even if that signal ends it.
  void end_by(int signal, double timeout_s);

  bool has_succeeded() const { return has_succeeded_; }  // known after end()
  bool was_not_found() const { return was_not_found_; }  // likewise
  bool was_killed() const { return was_killed_; }        // likewise: by SIGKILL, and not from us

 private:
  // The status that waitpid() gave, unless it had ended before.
  std::optional<int> stop(double timeout_s);

  pid_t id_ = 0;
  Kind kind_;
  bool has_succeeded_ = false;
  bool was_not_found_ = false;
  bool was_killed_ = false;
  Descriptor input_;
  LineReader output_{Descriptor()};
};

// Runs a program with our standard output and error, and returns its exit code as a shell would.
// An interruption, and our own death, reach it as SIGTERM.
int run_to_end(const std::vector<std::string>& words);

// The same with no input, and with its output and errors in the file `log`. An interruption, and
// our own death, end all the processes that it has started, as a build does.
int run_logged(const std::vector<std::string>& words, const std::string& log);

// Has the kernel kill this process when its parent ends.
void die_with_parent();

}  // namespace gpubench
