// `gpubench history`, from its options to its exit code.
#pragma once

#include "src/report/history/output.hpp"

namespace gpubench {

struct HistoryRequest {
  std::string folder;
  std::string repository;
  Selection selection;
  HistoryOptions options;
  bool skips_damaged = false;
  HistoryFormat format = HistoryFormat::table;
  std::string html;
};

// Throws UsageError, or MachineError if the page cannot be written.
ExitCode show_history(HistoryRequest request);

}  // namespace gpubench
