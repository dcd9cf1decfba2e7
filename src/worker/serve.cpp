#include "src/worker/serve.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cstdio>

#include "src/support/child_process.hpp"
#include "src/support/diverted_output.hpp"
#include "src/support/interruption.hpp"
#include "src/worker/catalog/script.hpp"
#include "src/worker/worker.hpp"

namespace gpubench {
namespace {

class LocalConnection final : public Connection {
 public:
  explicit LocalConnection(RankGroup* group) : worker_(group) {}

  Reply ask(const Request& request, const Watcher& watcher) override {
    const DivertedOutput diverted;
    return worker_.answer(request, watcher);
  }

 private:
  Worker worker_;
};

void answer_standard_input(Worker& worker, const std::function<void(const Reply&)>& send) {
  LineReader requests{Descriptor(STDIN_FILENO)};
  while (!requests.ended()) {
    const auto line = requests.next(60);
    if (const auto request = line ? parse_request(*line) : std::nullopt) {
      send(
          worker.answer(*request, [&](const Progress& progress) { send({.progress = progress}); }));
    }
  }
}

}  // namespace

void serve_as_worker(bool as_rank) {
  const DivertedOutput diverted;
  const auto send = [&](const Reply& reply) {
    std::fflush(stdout);
    if (!diverted.original().write(line_of(reply))) {
      _exit(static_cast<int>(ExitCode::machine));
    }
  };
  std::optional<RankGroup> group;
  if (as_rank) {
    group.emplace();
  } else {
    die_with_parent();  // the launcher does this for ranks
    let_interruptions_end_children();
  }
  Worker worker(group ? &*group : nullptr);
  if (!group || group->is_root()) {
    answer_standard_input(worker, send);
    if (group) {
      group->shut_down();
    }
  } else if (const auto failure = worker.follow_root()) {
    send({.cases = {*failure}});  // the launcher passes on every rank's output
  }
  if (group && group->is_abandoned()) {
    _exit(static_cast<int>(ExitCode::machine));
  }
  group.reset();
  if (!hosts_script()) {
    // Exit handlers let profilers write their data. The GPU's driver closes the device.
    std::exit(0);
  }
}

std::unique_ptr<Connection> connect_in_process() {
  return std::make_unique<LocalConnection>(nullptr);
}

ExitCode serve_under_launcher(const std::vector<std::string>& command_line,
                              const std::function<ExitCode(std::unique_ptr<Connection>)>& drive) {
  RankGroup group;
  const bool is_one_command =
      group.all_agree_on(fmt::to_string(fmt::join(std::span(command_line).subspan(1), "\n")));
  if (!group.is_root()) {
    const DivertedOutput diverted;
    if (const auto failure = Worker(&group).follow_root()) {
      throw MachineError(fmt::format("{}: {}", failure->id, failure->reason));
    }
    return ExitCode::done;
  }
  if (!is_one_command) {
    throw UsageError(
        "the processes of this mpirun or srun have different commands, and would work as one; add "
        "--alone to have each run its own");
  }
  const ExitCode code = drive(std::make_unique<LocalConnection>(&group));
  if (code == ExitCode::interrupted) {
    group.abandon();
  }
  group.shut_down();
  return code;
}

}  // namespace gpubench
