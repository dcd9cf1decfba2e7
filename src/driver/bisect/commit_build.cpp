#include "src/driver/bisect/commit_build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <iostream>

#include <gpubench/console.hpp>
#include <gpubench/detail/text.hpp>

#include "src/analysis/case_keys.hpp"
#include "src/driver/worker_process.hpp"
#include "src/support/child_process.hpp"
#include "src/support/git.hpp"
#include "src/support/interruption.hpp"

namespace gpubench {
namespace {

void print_end_of_log(const std::filesystem::path& log) {
  constexpr std::size_t max_lines = 15;
  std::deque<std::string> lines;
  std::ifstream file(log);
  for (std::string line; std::getline(file, line);) {
    lines.push_back(line);
    if (lines.size() > max_lines) {
      lines.pop_front();
    }
  }
  for (const std::string& line : lines) {
    std::cerr << "  " + printable(line) + "\n";
  }
}

// A file of the worktree, or else any command line, such as an interpreter and its script.
WorkerCommand worker_in(const std::filesystem::path& top, const std::string& program) {
  std::error_code too_long;
  const bool is_file = std::filesystem::is_regular_file(top / program, too_long);
  const std::string start = is_file ? shell_quoted((top / program).string()) : "env " + program;
  return {"/bin/sh", {"-c", R"(cd "$0" && exec )" + start + R"( "$@")", top, worker_command}};
}

// Naming the checkout's script as the rival makes this one import the worktree's modules.
WorkerCommand script_worker_in(const std::filesystem::path& top, const Repository& repository,
                               Script script) {
  const std::filesystem::path within =
      std::filesystem::relative(script.path, repository.checkout());
  if (within.empty() || *within.begin() == "..") {
    throw UsageError(fmt::format("{} is not in the repository {}; name its own with --repo",
                                 script.path, repository.checkout()));
  }
  script.rival = std::filesystem::absolute(script.path);
  script.path = within;
  WorkerCommand command = script_command(script, script.path);
  command.arguments.insert(command.arguments.begin(), {"-c", R"(cd "$0" && exec "$@")", top,
                                                       std::exchange(command.program, "/bin/sh")});
  return command;
}

}  // namespace

CommitBuild::CommitBuild(const Repository& repository, std::string commit,
                         const BisectOptions& options)
    : commit_(std::move(commit)), worktree_(repository, commit_) {
  throw_if_interrupted();
  print_note("building " + repository.describe(commit_));
  worktree_.add_submodules();
  const int code = run_logged({"env", "GPUBENCH_CHECKOUT=" + repository.checkout(), "sh", "-c",
                               R"(cd "$0" && exec sh -c "$1")", worktree_.top(), options.build},
                              worktree_.log());
  if (code != 0) {
    print_end_of_log(worktree_.log());
    throw CannotBeTimed(fmt::format("does not build (exit code {})", code));
  }
  const RunOptions& run = options.run;
  const WorkerCommand command = run.script.path.empty()
                                    ? worker_in(worktree_.top(), options.program)
                                    : script_worker_in(worktree_.top(), repository, run.script);
  worker_.emplace(connect_to_process(command, run.launcher),
                  WorkerOptions{run.settings, run.case_timeout_s, 2});
  try {
    specs_ = worker_->plan(run.device, run.selection).specs;
  } catch (const WorkerLost& loss) {
    throw CannotBeTimed(
        run.script.path.empty()
            ? fmt::format("gives no --program '{}' that runs: {}", options.program, loss.what())
            : fmt::format("cannot run {}: {}", run.script.path, loss.what()));
  } catch (const UsageError& error) {
    throw CannotBeTimed(fmt::format("refuses the flags: {}", error.what()));
  }
  worker_->restart();
}

void CommitBuild::keep_only(const CaseSpec& wanted) {
  CaseKeys keys;
  keys.learn(wanted);
  std::ranges::for_each(specs_, [&](const CaseSpec& spec) { keys.learn(spec); });
  std::erase_if(specs_,
                [&](const CaseSpec& spec) { return keys.key_of(spec) != keys.key_of(wanted); });
  if (specs_.empty()) {
    throw CannotBeTimed("lacks the case");
  }
}

std::string CommitBuild::measure_against(CommitBuild& later,
                                         const PairedSchedule::StoppingRule& is_enough) {
  Recorder no_files("");
  RunInProgress base(*worker_, no_files, specs_);
  RunInProgress next(*later.worker_, no_files, later.specs_);
  PairedSchedule schedule(base, next, is_enough,
                          {short_commit(commit_), short_commit(later.commit_)});
  run_schedule(schedule);
  std::string reason;
  for (RunInProgress* run : {&base, &next}) {
    run->worker().restart();  // frees the card
    for (const CaseResult& result : run->results().cases) {
      if (!result.time_us) {
        reason = fmt::format("{} has no time: {}", result.id, result.reason);
      }
    }
  }
  return reason;
}

}  // namespace gpubench
