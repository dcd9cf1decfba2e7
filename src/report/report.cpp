#include "src/report/report.hpp"

#include <algorithm>

#include <gpubench/console.hpp>
#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/analysis/file_selection.hpp"
#include "src/analysis/pattern_use.hpp"
#include "src/io/result_files.hpp"
#include "src/io/results_csv.hpp"
#include "src/io/stored_times.hpp"
#include "src/report/best_table.hpp"
#include "src/report/result_markdown.hpp"
#include "src/report/result_page.hpp"
#include "src/report/result_table.hpp"
#include "src/support/output_file.hpp"

namespace gpubench {
namespace {

struct Output {
  PathRole file;
  std::string (*render)(const std::vector<Results>&);
};

std::string runs_text(const std::vector<Results>& runs) {
  std::string text;
  for (const Results& run : runs) {
    text += text.empty() ? "" : "\n";
    text += runs.size() > 1 ? "== " + printable(run.source) + "\n" : "";
    text += results_text(run);
  }
  return text;
}

std::vector<Output> outputs_of(const ReportRequest& request) {
  std::vector<Output> outputs{{{"--html", request.html}, runs_page},
                              {{"--markdown", request.markdown}, runs_markdown},
                              {{"--csv", request.csv}, runs_csv}};
  std::erase_if(outputs, [](const Output& output) { return output.file.path.empty(); });
  for (const Output& output : outputs) {
    refuse_result_file_name(output.file.role, output.file.path);
  }
  if (outputs.empty()) {
    outputs.push_back({{"standard output", "-"}, runs_text});
  }
  return outputs;
}

void refuse_overlap(const std::vector<Results>& runs, const std::vector<Output>& outputs) {
  for (const Results& run : runs) {
    std::vector<PathRole> roles{{"FILE", run.source}};
    std::ranges::transform(outputs, std::back_inserter(roles), &Output::file);
    refuse_shared_paths(roles);
  }
}

}  // namespace

void write_report(const ReportRequest& request) {
  if (request.inputs.empty()) {
    throw UsageError("write gpubench report FILE... [--html FILE] [--markdown FILE] [--csv FILE]");
  }
  const std::vector<Output> outputs = outputs_of(request);
  std::vector<Results> runs;
  for (const std::string& input : request.inputs) {
    std::ranges::move(read_result_files(input), std::back_inserter(runs));
  }
  refuse_overlap(runs, outputs);
  require_matches_in_files(files_of(runs), request.selection);
  keep_selected({&runs}, request.selection);
  if (!request.best_axes.empty()) {
    print_output(best_text(runs, request.best_axes));
    return;
  }
  const bool has_time = std::ranges::any_of(runs, [](const Results& run) {
    return std::ranges::any_of(run.cases, [](auto& result) { return result.time_us.has_value(); });
  });
  for (const auto& [file, render] : outputs) {
    const StoredTimes form = render == runs_csv ? StoredTimes::csv : StoredTimes::report;
    refuse_to_lose_times(file.role, file.path, has_time ? form : StoredTimes::none);
  }
  std::vector<OutputFile> files;
  std::ranges::transform(outputs, std::back_inserter(files),
                         [](const Output& output) { return OutputFile(output.file.path); });
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    files[i].write(outputs[i].render(runs));
  }
}

}  // namespace gpubench
