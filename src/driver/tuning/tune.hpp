// `gpubench tune`, from its options to its exit code.
#pragma once

#include <gpubench/error.hpp>

#include "src/driver/options.hpp"

namespace gpubench {

struct TuneOptions {
  RunOptions run;
  std::vector<std::string> axes;
  std::string budget = "60s";
  bool prints_json = false;
  std::string header_path;
  std::string dictionary_path;
};

// Searches, prints the choices and writes the files. Throws UsageError or MachineError; the points
// that were raced by then are saved.
ExitCode tune(TuneOptions options);

}  // namespace gpubench
