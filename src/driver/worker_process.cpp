#include "src/driver/worker_process.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "src/support/child_process.hpp"
#include "src/support/launcher.hpp"

namespace gpubench {
namespace {

constexpr double watch_period_s = 0.1;
constexpr double time_to_exit_s = 10;
constexpr double time_to_print_stack_s = 1;
constexpr int max_local_processes = 64;

class ProcessConnection final : public Connection {
 public:
  ProcessConnection(WorkerCommand command, std::vector<std::string> launcher)
      : command_(std::move(command)), launcher_(std::move(launcher)) {}
  ~ProcessConnection() override { restart(); }

  Reply ask(const Request& request, const Watcher& watcher) override {
    const auto processes = static_cast<int>(request.spec ? request.spec->processes.value_or(0) : 0);
    if (std::exchange(processes_, processes) != processes) {
      restart();
    }
    // Moved to a local, so that an exception kills the process.
    std::unique_ptr<ChildProcess> worker = std::move(idle_worker_);
    if (!worker) {
      worker = processes > 0 ? launch_ranks(request) : start_process();
    }
    worker->send(line_of(request));
    while (!worker->output().ended()) {
      const auto line = worker->output().next(watch_period_s);
      std::optional<Reply> reply = line ? parse_reply(*line) : std::nullopt;
      if (reply && !reply->progress) {
        idle_worker_ = std::move(worker);
        return std::move(*reply);
      }
      try {
        watcher(reply ? reply->progress : std::nullopt);
      } catch (const std::exception&) {
        if (command_.prints_stack) {
          worker->end_by(SIGUSR1, time_to_print_stack_s);
        }
        throw;
      }
    }
    const std::string ending = worker->end(time_to_exit_s);
    if (processes > 0 && worker->was_not_found()) {
      throw CannotLaunch(
          "the launcher was not found; install Open MPI's mpirun (Debian's openmpi-bin), or name "
          "another with --launcher");
    }
    throw WorkerLost(ending, worker->was_killed());
  }

  void restart() override {
    if (const auto worker = std::move(idle_worker_)) {
      worker->end(time_to_exit_s);
    }
  }

 private:
  std::unique_ptr<ChildProcess> start_process() const {
    // A /proc path would say nothing in ps.
    std::vector<std::string> words{command_.program.starts_with("/proc/") ? "gpubench"
                                                                          : command_.program};
    words.insert(words.end(), command_.arguments.begin(), command_.arguments.end());
    return std::make_unique<ChildProcess>(command_.program, words);
  }

  std::unique_ptr<ChildProcess> launch_ranks(const Request& request) const {
    if (launcher_.empty() && processes_ > max_local_processes) {
      throw CannotLaunch(fmt::format(
          "more than {} processes need --launcher with hosts, or a start under mpirun or srun",
          max_local_processes));
    }
    forget_outer_launcher();
    const auto gpus = request.devices.front().index ? std::ssize(request.devices) : 0;
    std::vector<std::string> words;
    try {
      words = launch_words({.launcher = launcher_,
                            .processes = processes_,
                            .needs_no_network = processes_ == 1 || processes_ > gpus});
    } catch (const MachineError& error) {
      throw CannotLaunch(error.what());
    }
    // Other machines need the file's real path. If the file is gone, /proc still serves this one.
    std::error_code is_gone;
    const std::string path = std::filesystem::canonical(command_.program, is_gone);
    words.push_back(is_gone ? command_.program : path);
    words.insert(words.end(), command_.arguments.begin(), command_.arguments.end());
    words.emplace_back(rank_flag);
    // If this process is killed, the launcher gets only SIGTERM, on which Open MPI 4 can deadlock
    // while its ranks start. `timeout` passes that signal on, and follows it with SIGKILL.
    words.insert(words.begin(), {"timeout", "--foreground", "--kill-after=6", "0"});
    return std::make_unique<ChildProcess>(words.front(), words, ChildProcess::Kind::launcher);
  }

  WorkerCommand command_;
  std::vector<std::string> launcher_;
  int processes_ = 0;  // of the last request's worker; 0 for one without MPI
  std::unique_ptr<ChildProcess> idle_worker_;
};

}  // namespace

WorkerCommand own_worker_command() {
  // Not /proc/self, since a profiler starts the child through a launcher of its own.
  return {fmt::format("/proc/{}/exe", getpid())};
}

std::unique_ptr<Connection> connect_to_process(WorkerCommand command,
                                               std::vector<std::string> launcher) {
  return std::make_unique<ProcessConnection>(std::move(command), std::move(launcher));
}

}  // namespace gpubench
