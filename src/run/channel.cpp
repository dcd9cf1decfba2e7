#include "src/run/channel.hpp"

#include "src/os/child_process.hpp"
#include "src/os/diverted_output.hpp"
#include "src/run/worker.hpp"

namespace gpubench {
namespace {

constexpr double watch_period_s = 0.1;
constexpr double time_to_exit_s = 10;

class LocalChannel final : public Channel {
 public:
  Reply ask(const Request& request, const Watcher& watcher) override {
    const DivertedOutput diverted;
    return worker_.answer(request, watcher);
  }

 private:
  Worker worker_;
};

class ProcessChannel final : public Channel {
 public:
  explicit ProcessChannel(std::string program) : program_(std::move(program)) {}
  ~ProcessChannel() override { retire_worker(); }

  Reply ask(const Request& request, const Watcher& watcher) override {
    // Held here, so that any exception kills it.
    std::unique_ptr<ChildProcess> worker = std::move(idle_worker_);
    if (!worker) {
      worker = std::make_unique<ChildProcess>(program_,
                                              std::vector<std::string>{"gpubench", worker_command});
    }
    worker->send(line_of(request));
    while (!worker->output().ended()) {
      const auto line = worker->output().next(watch_period_s);
      std::optional<Reply> reply = line ? parse_reply(*line) : std::nullopt;
      if (reply && !reply->progress) {
        idle_worker_ = std::move(worker);
        return std::move(*reply);
      }
      watcher(reply ? reply->progress : std::nullopt);
    }
    throw WorkerLost(worker->end(time_to_exit_s));
  }

  void retire_worker() override {
    if (const auto worker = std::move(idle_worker_)) {
      worker->end(time_to_exit_s);
    }
  }

 private:
  std::string program_;
  std::unique_ptr<ChildProcess> idle_worker_;
};

}  // namespace

std::unique_ptr<Channel> channel_within_process() {
  return std::make_unique<LocalChannel>();
}

std::unique_ptr<Channel> channel_to_program(std::string program) {
  return std::make_unique<ProcessChannel>(std::move(program));
}

}  // namespace gpubench
