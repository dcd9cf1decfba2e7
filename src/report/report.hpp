// Saved results, shown again: as a table, Markdown, CSV or an HTML page.
#pragma once

#include <string>
#include <vector>

#include "src/model/selection.hpp"

namespace gpubench {

struct ReportRequest {
  std::vector<std::string> inputs;
  Selection selection;
  std::vector<std::string> best_axes;  // if any, each shape's fastest values replace the table
  // Output files. If none is named, the table goes to standard output.
  std::string html;
  std::string markdown;
  std::string csv;
};

void write_report(const ReportRequest& request);

}  // namespace gpubench
