// The driver's side of the protocol, for one build. A worker that crashes or hangs fails its case.
#pragma once

#include <memory>

#include "src/protocol/connection.hpp"

namespace gpubench {

// The reason of a case whose worker was killed from outside, which --resume runs again.
inline constexpr const char* killed_code = "killed";

struct WorkerOptions {
  Settings settings;
  std::optional<double> case_timeout_s;  // without it, only a case that goes silent is ended
  std::int64_t own_processes = 1;        // how many workers of this run use the card
  bool in_process = false;               // then no worker can be started afresh
};

struct PlannedRun {
  std::vector<CaseSpec> specs;
  std::vector<std::string> notes;
  std::vector<SearchSpace> spaces;  // of a search, in place of the specs
};

// Every request throws Interrupted, and the UsageError or MachineError that the worker reports.
class WorkerClient {
 public:
  WorkerClient(std::unique_ptr<Connection> connection, WorkerOptions options)
      : connection_(std::move(connection)), options_(options) {}

  // Finds mistakes in the selection at once, where looking for a device takes a while. Returns
  // whether any selected benchmark can use a GPU.
  bool check_selection(const Selection& selection);

  // Chooses the devices and plans the run on them. Fills in context(). With axes to `search`, it
  // plans the spaces of those instead.
  PlannedRun plan(const std::string& device, const Selection& selection,
                  const std::vector<std::string>& search = {});

  // After plan(): the case with these params, unless the benchmark or the selection's filters rule
  // it out.
  std::optional<CaseSpec> case_at(const CaseSpec& wanted, const Selection& selection);

  // After plan(): the cases of some other selection, and those of `ids` that the build lacks.
  std::vector<CaseSpec> cases_of(const Selection& selection);
  std::vector<std::string> unknown_ids(std::vector<std::string> ids);

  std::vector<std::string> catalogue_ids();

  // With a cutoff the case is raced: it gets a few samples, and no calls on other inputs.
  CaseResult run(const CaseSpec& spec, const Watcher& watcher,
                 std::optional<double> race_cutoff_us = std::nullopt);
  void restart() { connection_->restart(); }

  // Grows as workers measure the device and load libraries.
  Context& context() { return context_; }

 private:
  Reply ask(const Request& request, const Watcher& watcher = [](const auto&) {});
  CaseResult result_of(const Request& request, const Watcher& watcher);

  std::unique_ptr<Connection> connection_;
  WorkerOptions options_;
  std::string device_;  // as --device gives it
  Context context_;
  std::int64_t kept_samples_ = 0;
};

}  // namespace gpubench
