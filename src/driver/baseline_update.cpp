#include "src/driver/baseline_update.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include <gpubench/console.hpp>
#include <gpubench/detail/text.hpp>

#include "src/analysis/baseline.hpp"
#include "src/analysis/environment_diff.hpp"
#include "src/analysis/pattern_use.hpp"
#include "src/analysis/recency.hpp"
#include "src/io/result_files.hpp"
#include "src/io/results_json.hpp"
#include "src/support/interruption.hpp"
#include "src/support/output_file.hpp"
#include "src/support/table.hpp"

namespace gpubench {
namespace {

using Kind = BaselineEdit::Kind;

std::vector<Results> read_own_files(const std::string& path) {
  std::vector<Results> files = read_result_files(path, UnknownKeys::keep);
  for (const Results& file : files) {
    if (file.tool != Results{}.tool) {
      throw UsageError(
          fmt::format("{}: only gpubench's files can be merged, and {} wrote this "
                      "one; copy NEW over BASE instead",
                      file.source, file.tool));
    }
    if (file.dry_run) {
      throw UsageError(file.source + ": a dry run holds no timed case");
    }
  }
  return files;
}

std::vector<Results> read_or_start(const std::string& path, const Context& next) {
  std::error_code unknown;
  if (!path.ends_with(".json") || std::filesystem::exists(path, unknown) || unknown) {
    return read_own_files(path);
  }
  Results empty{.complete = true, .context = next, .source = path};
  empty.context.shard.reset();
  return {empty};
}

void refuse_overlap(const std::vector<Results>& base, const std::vector<Results>& next) {
  std::map<std::string, std::string> base_paths;
  for (const Results& file : base) {
    base_paths[identity_of(file.source)] = file.source;
  }
  for (const Results& file : next) {
    if (const auto same = base_paths.find(identity_of(file.source)); same != base_paths.end()) {
      refuse_shared_paths({{"BASE", same->second}, {"NEW", file.source}});
    }
  }
}

// Updates at once take turns, or each would write back what it read before the others. The locks
// are on the folders, as a baseline may have more files than a process can hold open.
std::vector<PathLock> lock_for_update(const std::string& base) {
  std::set<std::filesystem::path> folders;
  for (const std::string& path : result_paths(base).results) {
    std::error_code unknown;
    folders.insert(
        std::filesystem::weakly_canonical(std::filesystem::absolute(path), unknown).parent_path());
  }
  std::vector<PathLock> locks;
  locks.reserve(folders.size());
  for (const std::filesystem::path& folder : folders) {
    locks.emplace_back(folder / "baseline update", IfClaimed::wait);
  }
  return locks;
}

// A case that the run did not reach is not a case that has gone.
void require_whole_run(const Files& next) {
  for (const auto& gaps : {incomplete_files(next, "NEW"), absent_shards(next, "NEW")}) {
    if (!gaps.empty()) {
      throw UsageError("--prune needs a whole run: " + gaps.front());
    }
  }
}

// One file never mixes two models, so no flag lifts this.
std::vector<Results*> files_to_update(std::vector<Results>& base, const Files& next) {
  const Context& model = next.front()->context;
  if (!std::ranges::all_of(
          next, [&](const Results* file) { return is_same_model(file->context, model); })) {
    throw UsageError("NEW holds several GPU models; name the files of one");
  }
  std::vector<Results*> files;
  for (Results& file : base) {
    if (is_same_model(file.context, model)) {
      files.push_back(&file);
    }
  }
  if (files.empty()) {
    throw UsageError(
        fmt::format("BASE was measured on '{}', NEW on '{}'; name a new .json file "
                    "as BASE to start a baseline for that model",
                    model_with_details(base.front().context), model_with_details(model)));
  }
  return files;
}

// Whatever can be known to fail does so before the first file is replaced.
void write_all(const std::vector<Results*>& files, const BaselineUpdate& update) {
  std::vector<std::pair<OutputFile, std::string>> writes;
  for (const Results* file : files) {
    if (update.changed.contains(file)) {
      const PathLock refused_if_a_run_writes_it(file->source, IfClaimed::give_up);
      writes.emplace_back(OutputFile(file->source), results_json(*file));
    }
  }
  for (const auto& [output, text] : writes) {
    output.write(text);
  }
}

std::string edits_text(std::vector<BaselineEdit> edits) {
  std::ranges::stable_sort(edits, {}, &BaselineEdit::kind);
  const auto names = names_of(Kind{});
  Table table{.columns = {{"edit"}, {"case"}, {"detail"}}};
  for (const auto& [kind, id, detail] : edits) {
    table.rows.push_back({std::string(names.at(static_cast<std::size_t>(kind))), id, detail});
  }
  std::vector<std::string> counts;
  for (std::size_t kind = 0; kind < names.size(); ++kind) {
    if (const auto count =
            std::ranges::count(edits, static_cast<Kind>(kind), &BaselineEdit::kind)) {
      counts.push_back(fmt::format("{} {}", count, names.at(kind)));
    }
  }
  return fmt::format("{}\n{}", aligned_text(table), fmt::join(counts, ", "));
}

}  // namespace

ExitCode update_baseline_files(const BaselineRequest& request) {
  const std::vector<Results> next_side = read_own_files(request.next);
  std::vector<std::string> notes;
  const LatestRuns latest(files_of(next_side), notes);
  const Files& next = latest.files;
  std::ranges::for_each(notes, print_note);
  catch_interruptions(true);  // so that no lock file stays in a folder that is kept in git
  const auto locks = request.dry_run ? std::vector<PathLock>{} : lock_for_update(request.base);
  std::vector<Results> base_side = read_or_start(request.base, next.front()->context);
  refuse_overlap(base_side, next_side);
  if (request.prune) {
    require_whole_run(next);
  }
  const std::vector<Results*> base = files_to_update(base_side, next);
  Files both = next;
  both.insert(both.end(), base.begin(), base.end());
  require_matches_in_files(both, request.selection);
  const BaselineUpdate update =
      update_baseline(base, next, case_filter(both, request.selection), request.prune);
  const auto count = [&](Kind kind) {
    return std::ranges::count(update.edits, kind, &BaselineEdit::kind);
  };
  if (count(Kind::kept) == std::ssize(update.edits)) {
    throw UsageError("nothing to accept: NEW has no timed case among those selected");
  }
  throw_if_interrupted();
  if (!request.dry_run) {
    write_all(base, update);
  }
  std::string text =
      edits_text(update.edits) + (request.dry_run ? "; a dry run, so nothing is written\n" : "\n");
  for (const std::string& line : incomplete_files({base.begin(), base.end()}, "BASE")) {
    text += printable(line) + "\n";
  }
  print_output(text);
  return count(Kind::refused) > 0 ? ExitCode::verdict : ExitCode::done;
}

}  // namespace gpubench
