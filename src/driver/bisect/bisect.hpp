// `gpubench bisect`, from its options to its exit code.
#pragma once

#include <gpubench/error.hpp>

#include "src/driver/options.hpp"

namespace gpubench {

struct BisectOptions {
  std::string repository = ".";
  std::string good;
  std::string bad;
  // Git ignores the local.cmake of a project from `gpubench new`, so a worktree lacks it.
  std::string build =
      R"sh([ ! -e "$GPUBENCH_CHECKOUT/local.cmake" ] || cp "$GPUBENCH_CHECKOUT/local.cmake" .; )sh"
      R"sh(cmake -S . -B build && cmake --build build --parallel "$(nproc)")sh";
  std::string program = "build/gpubench";
  std::string metric;  // empty for the time
  double threshold_percent = 0.3;
  RunOptions run;  // the selection, and how it is measured
};

// Exit code 0 only if one commit was found and confirmed. Throws UsageError or MachineError.
ExitCode bisect(BisectOptions options);

}  // namespace gpubench
