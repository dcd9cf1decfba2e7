#include "src/driver/recorder.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <fstream>
#include <unordered_set>

#include <gpubench/error.hpp>

#include "src/io/results_csv.hpp"
#include "src/io/results_json.hpp"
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
}

bool Recorder::uses_standard_output() const {
  return (json_ && json_->is_standard_output()) ||
         std::ranges::any_of(tables_, &OutputFile::is_standard_output, &TableFile::file);
}

void Recorder::write_tables(const Results& results, bool replaceable_ones) const {
  for (const auto& [file, text] : tables_) {
    if (file.is_replaceable() == replaceable_ones) {
      file.write(text(results.cases));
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

std::string Recorder::earlier_path() const {
  return json_.value().target().string() + ".replaced";
}

void Recorder::begin(const Results& results) {
  if (!keeps_journal() || !results.cases.empty()) {
    return;
  }
  std::error_code error;
  if (is_nonempty_file(*json_)) {
    // An existing copy is kept: it is from before a run that finished no case.
    copy_file(json_->target(), earlier_path(), std::filesystem::copy_options::skip_existing, error);
  }
  if (error) {
    throw MachineError(fmt::format("cannot write {}: {}", earlier_path(), error.message()));
  }
  json_->write(results_json(results));
}

void Recorder::restore_earlier() {
  std::error_code absent;
  if (keeps_journal()) {
    std::filesystem::rename(earlier_path(), json_->target(), absent);
  }
}

void Recorder::save(const Results& results) {
  const double began_s = system_clock().now_s();
  if (json_ && json_->is_replaceable()) {
    json_->write(results_json(results));
    journal_ = Descriptor();
    std::error_code absent;
    std::filesystem::remove(journal_path(), absent);
    if (!results.dry_run) {
      std::filesystem::remove(earlier_path(), absent);
    }
  }
  write_tables(results, true);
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
}

}  // namespace gpubench
