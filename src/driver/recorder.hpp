// Keeps a run's files up to date, so that however it ends, its finished cases are not lost.
#pragma once

#include <optional>
#include <string>

#include "src/model/results.hpp"
#include "src/support/output_file.hpp"

namespace gpubench {

// Rewriting the files after every case would cost a large plan more than its cases do. So they are
// rewritten at intervals, and the cases between go to a journal beside the JSON file.
class Recorder {
 public:
  // Any path may be empty. Throws UsageError if another run is writing one of the files. Every
  // member throws MachineError if a file cannot be written.
  explicit Recorder(const std::string& json_path, const std::string& csv_path = "",
                    const std::string& peer_csv_path = "");

  bool uses_standard_output() const;

  // The files beside its own that it overwrites and removes.
  std::vector<std::string> companion_paths() const;

  // What the JSON file and its journal hold from an earlier run. Throws UsageError.
  std::optional<Results> read_earlier() const;

  // The JSON file says at once that it is incomplete. What it held is kept beside it until a case
  // has been timed, and is put back if the run turns out to be impossible. An interrupted run is
  // moved aside for good, unless this one resumes it.
  void begin(const Results& results, bool resumes);
  void restore_earlier();

  void note_last_case(const Results& results);
  void save_if_due(const Results& results);
  void finish(const Results& results);

 private:
  struct TableFile {
    OutputFile file;
    std::string (*text)(const std::vector<CaseResult>&);
  };

  void write_tables(const Results& results, bool replaceable_ones) const;
  void save(const Results& results);
  bool keeps_journal() const { return json_ && json_->is_replaceable(); }
  std::string journal_path() const;
  void move_interrupted_run_aside() const;
  std::vector<const OutputFile*> replaceable_files() const;

  std::optional<OutputFile> json_;
  std::vector<TableFile> tables_;
  std::vector<PathLock> locks_;
  bool has_saved_a_time_ = false;
  Descriptor journal_;
  bool has_unsaved_cases_ = false;
  double next_save_s_ = 0;
};

}  // namespace gpubench
