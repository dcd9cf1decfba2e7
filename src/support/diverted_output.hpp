// Keeps what a benchmark prints away from the results on standard output.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include <gpubench/detail/descriptor.hpp>

namespace gpubench {

// While it lives, standard output goes to standard error.
class DivertedOutput {
 public:
  DivertedOutput() { dup2(STDERR_FILENO, STDOUT_FILENO); }
  DivertedOutput(const DivertedOutput&) = delete;
  ~DivertedOutput() {
    std::fflush(stdout);
    dup2(original_.number(), STDOUT_FILENO);
  }

  const Descriptor& original() const { return original_; }

 private:
  Descriptor original_{fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)};
};

}  // namespace gpubench
