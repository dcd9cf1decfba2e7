// Keeps standard output whole under Open MPI 5's mpirun. That holds back the start of a line until
// its end comes, and writes it to standard error if a message arrives there in between.
#pragma once

#include <gpubench/detail/descriptor.hpp>

namespace gpubench {

// Under that mpirun, collects standard output while it lives, and writes it after the last
// message. Elsewhere it does nothing.
class HeldOutput {
 public:
  HeldOutput();
  HeldOutput(const HeldOutput&) = delete;
  ~HeldOutput();

 private:
  Descriptor original_;
};

}  // namespace gpubench
