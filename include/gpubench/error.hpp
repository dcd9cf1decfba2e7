// Errors, and the exit codes they lead to. Their messages say what, where, and the remedy.
#pragma once

#include <stdexcept>

namespace gpubench {

// `verdict` means that a case failed or was slower. For `usage` and `machine`, see the two errors
// below.
enum class ExitCode { done = 0, verdict = 1, usage = 2, machine = 3, interrupted = 130 };

// The command line or an input file is wrong: exit code 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// This machine cannot do it: exit code 3.
class MachineError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A call to the GPU's runtime, or to one of its libraries, failed. Inside a case, it fails the
// case.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What was measured gave a wrong result. A body that finds one by itself throws this, and its case
// fails with the reason code wrong_result.
class WrongResult : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace gpubench
