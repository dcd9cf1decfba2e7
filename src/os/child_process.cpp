#include "src/os/child_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>

#include <gpubench/error.hpp>

#include "src/os/interruption.hpp"

namespace gpubench {
namespace {

struct Pipe {
  Descriptor read_end;
  Descriptor write_end;
};

[[noreturn]] void cannot_start() {
  throw MachineError(fmt::format("cannot start a worker process: {}", std::strerror(errno)));
}

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    cannot_start();
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

// posix_spawn() has no way to ask for a signal at the parent's death.
[[noreturn]] void become(const char* program, char** arguments, pid_t parent) {
  die_with_parent();
  for (const int signal : interrupting_signals) {
    std::signal(signal, SIG_IGN);
  }
  if (getppid() == parent) {
    execvp(program, arguments);
    std::perror(program);
  }
  _exit(127);
}

}  // namespace

void die_with_parent() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

ChildProcess::ChildProcess(const std::string& program, const std::vector<std::string>& arguments) {
  std::vector<std::string> words = arguments;
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  Pipe input = make_pipe();
  Pipe output = make_pipe();
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ < 0) {
    cannot_start();
  }
  if (id_ == 0) {
    dup2(input.read_end.number(), STDIN_FILENO);
    dup2(output.write_end.number(), STDOUT_FILENO);
    become(program.c_str(), pointers.data(), parent);
  }
  input_ = std::move(input.write_end);
  output_ = LineReader(std::move(output.read_end));
}

std::string ChildProcess::end(double patience_s) {
  using std::chrono::steady_clock;
  const pid_t id = std::exchange(id_, 0);
  if (id == 0) {
    return "had ended";
  }
  input_ = Descriptor();
  const auto deadline = steady_clock::now() + std::chrono::duration<double>(patience_s);
  int status = 0;
  while (waitpid(id, &status, WNOHANG) == 0) {
    if (steady_clock::now() >= deadline) {
      kill(id, SIGKILL);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  if (WIFSIGNALED(status)) {
    return fmt::format("was ended by signal {} ({})", WTERMSIG(status),
                       strsignal(WTERMSIG(status)));
  }
  return fmt::format("exited with code {}", WEXITSTATUS(status));
}

}  // namespace gpubench
