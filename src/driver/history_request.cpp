#include "src/driver/history_request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <set>

#include <gpubench/console.hpp>

#include "src/driver/accept_file.hpp"
#include "src/io/result_files.hpp"
#include "src/io/stored_times.hpp"
#include "src/support/git.hpp"
#include "src/support/output_file.hpp"

namespace gpubench {
namespace {

Ancestry ancestry_in(const std::string& repository, const std::vector<HistoryFile>& files) {
  std::set<std::string> named;
  for (const HistoryFile& file : files) {
    if (const std::string commit = file.head.context.measured_commit(); is_commit_hash(commit)) {
      named.insert(commit);
    }
  }
  std::vector<std::string> arguments{"rev-list", "--ignore-missing", "--date-order", "--reverse"};
  arguments.insert(arguments.end(), named.begin(), named.end());
  arguments.emplace_back("--");
  std::map<std::string, std::size_t> ranks;
  for (const std::string& hash :
       named.empty() ? std::vector<std::string>{} : git_lines(repository, arguments)) {
    ranks.emplace(hash, ranks.size());
  }
  Ancestry ancestry;
  for (const std::string& commit : named) {
    const auto found = ranks.lower_bound(commit);
    if (found != ranks.end() && found->first.starts_with(commit)) {
      ancestry[commit] = {found->first, found->second};
    }
  }
  if (ancestry.empty()) {
    throw UsageError(fmt::format(
        "--repo {}: it holds no commit that the files name; fetch its whole history, or leave out "
        "--repo to order them by date",
        repository));
  }
  return ancestry;
}

// A line holds for a change unless the file had it already in the commit before.
auto acceptances_by_commit(const std::string& path) {
  return [path, lines = read_acceptances(path),
          by_commit = std::map<std::string, Acceptances>()](const Results& before) mutable {
    const auto [known, is_new] = by_commit.try_emplace(before.context.measured_commit());
    if (is_new) {
      known->second = with_spent_marked(lines, path, {&before}, {});
    }
    return known->second;
  };
}

}  // namespace

ExitCode show_history(HistoryRequest request) {
  const std::string accept_path = request.options.compare.accept_path;
  if (!request.html.empty()) {
    refuse_result_file_name("--html", request.html);
    refuse_shared_paths({{"--html", request.html}, {"--accepted", accept_path}});
    refuse_to_lose_times("--html", request.html, StoredTimes::report);
  }
  request.options.acceptances_after = acceptances_by_commit(accept_path);

  if (std::error_code unknown; !std::filesystem::exists(request.folder, unknown)) {
    throw UsageError(request.folder + ": there is no such folder");
  }
  SeriesCollector collector;
  const std::vector<std::string> damaged =
      read_each_result_file(request.folder, [&](Results file) { collector.add(std::move(file)); });
  std::ranges::for_each(damaged, print_note);
  if (!damaged.empty() && !request.skips_damaged) {
    throw UsageError("mend or remove what is named above, or go on without it by --skip-damaged");
  }
  SeriesSet inputs = std::move(collector).finish(request.selection, request.options.compare);
  const Ancestry ancestry =
      request.repository.empty() ? Ancestry{} : ancestry_in(request.repository, inputs.files);
  History history = analyse_history(std::move(inputs), ancestry, std::move(request.options));
  for (const std::string& error : damaged) {
    history.notes.push_back("skipped " + error);
  }

  constexpr std::array renderers{history_text, history_markdown, history_json};
  const std::string text = renderers.at(static_cast<std::size_t>(request.format))(history);
  bool is_output_taken = false;
  if (!request.html.empty()) {
    const OutputFile page(request.html);
    page.write(history_page(history));
    is_output_taken = page.is_standard_output();
  }
  if (is_output_taken) {
    std::cerr << text;
  } else {
    print_output(text);
  }
  return history.exit_code();
}

}  // namespace gpubench
