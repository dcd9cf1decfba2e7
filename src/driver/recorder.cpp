#include "src/driver/recorder.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <unordered_set>

#include <gpubench/console.hpp>
#include <gpubench/error.hpp>

#include "src/io/results_csv.hpp"
#include "src/io/results_json.hpp"
#include "src/io/stored_times.hpp"
#include "src/support/clock.hpp"

namespace gpubench {
namespace {

// After a save, the next waits this many times as long as it took: saving costs under 5%.
constexpr double pause_per_saving_time = 20;

// Ties a journal to the file that it continues.
std::string journal_header(const Context& context) {
  return fmt::format("{} {} {}", context.date, context.build, context.plan);
}

void add_journal(const std::string& path, Results& results) {
  std::ifstream journal(path);
  std::string line;
  if (!std::getline(journal, line) || line != journal_header(results.context)) {
    return;
  }
  std::unordered_set<std::string> ids;
  for (const CaseResult& result : results.cases) {
    ids.insert(result.id);
  }
  while (std::getline(journal, line)) {
    std::optional<CaseResult> result = parse_case(line);
    if (!result) {
      return;  // the run was killed while it wrote this line
    }
    if (ids.insert(result->id).second) {
      results.cases.push_back(std::move(*result));
    }
  }
}

std::string peer_lines(const std::vector<CaseResult>& cases) {
  std::string text;
  for (const CaseResult& result : cases) {
    text += result.peer_line.empty() ? "" : result.peer_line + "\n";
  }
  return text;
}

bool is_nonempty_file(const OutputFile& file) {
  std::error_code absent;
  return file.is_replaceable() && std::filesystem::file_size(file.target(), absent) > 0 && !absent;
}

std::string replaced_path(const OutputFile& file) {
  return file.target().string() + ".replaced";
}

// A copy that is there already is from before a run that timed nothing, and stays unless the file
// has times again.
void keep_copy(const OutputFile& file) {
  using std::filesystem::copy_options;
  std::error_code error;
  if (is_nonempty_file(file)) {
    const bool has_times = stored_times(file.target()) != StoredTimes::none;
    copy_file(file.target(), replaced_path(file),
              has_times ? copy_options::overwrite_existing : copy_options::skip_existing, error);
  }
  if (error) {
    throw MachineError(fmt::format("cannot write {}: {}", replaced_path(file), error.message()));
  }
}

}  // namespace

Recorder::Recorder(const std::string& json_path, const std::string& csv_path,
                   const std::string& peer_csv_path) {
  if (!json_path.empty()) {
    json_.emplace(json_path);
  }
  if (!csv_path.empty()) {
    tables_.push_back({OutputFile(csv_path), results_csv});
  }
  if (!peer_csv_path.empty()) {
    tables_.push_back({OutputFile(peer_csv_path), peer_lines});
  }
  for (const OutputFile* file : replaceable_files()) {
    locks_.emplace_back(file->name(), IfClaimed::give_up);
  }
}

std::vector<const OutputFile*> Recorder::replaceable_files() const {
  std::vector<const OutputFile*> files;
  if (keeps_journal()) {
    files.push_back(&*json_);
  }
  for (const TableFile& table : tables_) {
    if (table.file.is_replaceable()) {
      files.push_back(&table.file);
    }
  }
  return files;
}

bool Recorder::uses_standard_output() const {
  return (json_ && json_->is_standard_output()) ||
         std::ranges::any_of(tables_, &OutputFile::is_standard_output, &TableFile::file);
}

std::vector<std::string> Recorder::companion_paths() const {
  std::vector<std::string> paths;
  for (const OutputFile* file : replaceable_files()) {
    paths.push_back(replaced_path(*file));
  }
  if (keeps_journal()) {
    paths.push_back(journal_path());
  }
  return paths;
}

void Recorder::write_tables(const Results& results, bool replaceable_ones) const {
  for (const auto& [file, text] : tables_) {
    if (file.is_replaceable() != replaceable_ones) {
      continue;
    }
    // Only --peer-csv can be empty: no case has given a line, so the earlier ones stay.
    if (const std::string table = text(results.cases); !table.empty() || !is_nonempty_file(file)) {
      file.write(table);
    }
  }
}

std::string Recorder::journal_path() const {
  return json_.value().target().string() + ".journal";
}

std::optional<Results> Recorder::read_earlier() const {
  if (!keeps_journal()) {
    throw UsageError("--resume needs --json with a regular file");
  }
  if (!is_nonempty_file(json_.value())) {
    return std::nullopt;
  }
  Results earlier = read_results(json_.value().name());
  add_journal(journal_path(), earlier);
  return earlier;
}

void Recorder::move_interrupted_run_aside() const {
  std::optional<Results> earlier;
  try {
    earlier = read_earlier();
  } catch (const UsageError&) {
    return;  // no run of ours
  }
  if (!earlier || earlier->complete || earlier->cases.empty()) {
    return;
  }
  const std::string stem = json_->target().string() + ".interrupted";
  std::string path = stem;
  for (int number = 2; std::filesystem::exists(path); ++number) {
    path = fmt::format("{}-{}", stem, number);
  }
  OutputFile(path).write(results_json(*earlier));
  print_note(
      fmt::format("{} held an interrupted run, which is now in {}; --resume would have finished it",
                  json_->name(), path));
}

void Recorder::begin(const Results& results, bool resumes) {
  if (!keeps_journal() || !results.cases.empty()) {
    return;
  }
  if (!resumes) {
    move_interrupted_run_aside();
  }
  keep_copy(*json_);
  json_->write(results_json(results));
}

void Recorder::restore_earlier() {
  std::error_code absent;
  if (keeps_journal()) {
    std::filesystem::rename(replaced_path(*json_), json_->target(), absent);
  }
}

void Recorder::save(const Results& results) {
  const double began_s = system_clock().now_s();
  std::error_code absent;
  const bool has_time =
      std::ranges::any_of(results.cases, [](auto& result) { return result.time_us.has_value(); });
  if (keeps_journal()) {
    json_->write(results_json(results));
    journal_ = Descriptor();
    std::filesystem::remove(journal_path(), absent);
  }
  for (const TableFile& table : tables_) {
    if (!has_time) {
      keep_copy(table.file);
    }
  }
  write_tables(results, true);
  for (const OutputFile* file : replaceable_files()) {
    if (!has_saved_a_time_ &&
        (has_time || stored_times(replaced_path(*file)) == StoredTimes::none)) {
      std::filesystem::remove(replaced_path(*file), absent);
    }
  }
  has_saved_a_time_ = has_time;
  has_unsaved_cases_ = false;
  const double ended_s = system_clock().now_s();
  next_save_s_ = ended_s + pause_per_saving_time * (ended_s - began_s);
}

void Recorder::save_if_due(const Results& results) {
  if (has_unsaved_cases_ && system_clock().now_s() >= next_save_s_) {
    save(results);
  }
}

void Recorder::note_last_case(const Results& results) {
  has_unsaved_cases_ = true;
  save_if_due(results);
  if (!has_unsaved_cases_ || !keeps_journal()) {
    return;
  }
  std::string text = case_json(results.cases.back()) + "\n";
  if (!journal_.is_open()) {
    journal_ =
        Descriptor(open(journal_path().c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    text.insert(0, journal_header(results.context) + "\n");
  }
  if (!journal_.write(text)) {
    save(results);  // says what is wrong with the disk, unless only the journal was refused
  }
}

void Recorder::finish(const Results& results) {
  if (json_ && !json_->is_replaceable()) {
    json_->write(results_json(results));
  }
  write_tables(results, false);
  if (results.complete || !results.cases.empty()) {
    save(results);
  }
  for (const OutputFile* file : replaceable_files()) {
    if (stored_times(replaced_path(*file)) != StoredTimes::none) {
      print_note(
          fmt::format("this run has timed nothing, so the earlier times of {} are kept in {}",
                      file->name(), replaced_path(*file)));
    }
  }
}

}  // namespace gpubench
