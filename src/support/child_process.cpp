#include "src/support/child_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include <gpubench/error.hpp>

#include "src/support/interruption.hpp"

namespace gpubench {
namespace {

constexpr int not_found_code = 127;  // as a shell has it

struct Pipe {
  Descriptor read_end;
  Descriptor write_end;
};

[[noreturn]] void cannot_start() {
  throw MachineError(fmt::format("cannot start a process: {}", std::strerror(errno)));
}

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    cannot_start();
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

// posix_spawn() has no way to ask for a signal at the parent's death, which `prepare` must do.
pid_t start(const std::string& program, std::vector<std::string> words, const auto& prepare) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  const pid_t parent = getpid();
  const pid_t id = fork();
  if (id < 0) {
    cannot_start();
  }
  if (id > 0) {
    return id;
  }
  prepare();
  if (getppid() == parent) {
    execvp(program.c_str(), pointers.data());
    std::perror(program.c_str());
  }
  _exit(not_found_code);
}

void prepare_launcher() {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  setpgid(0, 0);  // or Ctrl-C would reach it twice: from the terminal and from us
}

bool ends_within(pid_t id, double seconds, int& status) {
  using std::chrono::steady_clock;
  const auto deadline = steady_clock::now() + std::chrono::duration<double>(seconds);
  while (waitpid(id, &status, WNOHANG) == 0) {
    if (steady_clock::now() >= deadline) {
      return false;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

// `stop` ends the process after an interruption.
int exit_code_of(pid_t id, const auto& stop) {
  int status = 0;
  try {
    while (!ends_within(id, 0, status)) {
      throw_if_interrupted();
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  } catch (const Interrupted&) {
    stop();
    waitpid(id, &status, 0);
    throw;
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

// Only those in its process group. A process that has left the group is meant to live on, as the
// one that removes a storage run's files is.
std::vector<pid_t> descendants_of(pid_t root) {
  const pid_t group = getpgid(root);
  std::vector<std::pair<pid_t, pid_t>> ids_and_parents;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    // "ID (NAME) STATE PARENT ...", where NAME may hold any character.
    std::string line;
    std::getline(std::ifstream(entry.path() / "stat"), line, '\0');
    pid_t id = 0;
    pid_t parent = 0;
    char state = 0;
    if (std::istringstream(line) >> id &&
        std::istringstream(line.substr(line.rfind(')') + 1)) >> state >> parent) {
      ids_and_parents.emplace_back(id, parent);
    }
  }
  std::vector<pid_t> tree{root};
  for (std::size_t i = 0; i < tree.size(); ++i) {
    for (const auto& [id, parent] : ids_and_parents) {
      if (parent == tree[i] && getpgid(id) == group) {
        tree.push_back(id);
      }
    }
  }
  return {tree.begin() + 1, tree.end()};
}

// Not SIGKILL, since some have to clean up, as Python's tracker of shared memory does.
void terminate_all(const std::vector<pid_t>& ids) {
  std::ranges::for_each(ids, [](pid_t id) { kill(id, SIGTERM); });
}

}  // namespace

void die_with_parent() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

int run_to_end(const std::vector<std::string>& words) {
  const pid_t id = start(words.front(), words, prepare_launcher);
  return exit_code_of(id, [&] { kill(id, SIGTERM); });
}

int run_logged(const std::vector<std::string>& words, const std::string& log) {
  const Descriptor input(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Descriptor output(open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (!input.is_open() || !output.is_open()) {
    cannot_start();
  }
  // Our own death signals only the first process, so that is a shell which passes it to its group.
  std::vector<std::string> wrapped{
      "sh", "-c", R"(trap 'trap - TERM; kill -TERM 0' TERM; "$@" & wait $!)", "sh"};
  wrapped.insert(wrapped.end(), words.begin(), words.end());
  const pid_t id = start(wrapped.front(), wrapped, [&] {
    prepare_launcher();
    dup2(input.number(), STDIN_FILENO);
    dup2(output.number(), STDOUT_FILENO);
    dup2(output.number(), STDERR_FILENO);
  });
  setpgid(id, id);  // here too, so that the group exists before it is signalled
  return exit_code_of(id, [&] {
    // Ninja's compilers have groups of their own, so it needs a moment to end them.
    constexpr std::chrono::seconds time_to_clean_up(1);
    kill(-id, SIGTERM);
    std::this_thread::sleep_for(time_to_clean_up);
    kill(-id, SIGKILL);
  });
}

ChildProcess::ChildProcess(const std::string& program, const std::vector<std::string>& arguments,
                           Kind kind)
    : kind_(kind) {
  Pipe input = make_pipe();
  Pipe output = make_pipe();
  id_ = start(program, arguments, [&] {
    dup2(input.read_end.number(), STDIN_FILENO);
    dup2(output.write_end.number(), STDOUT_FILENO);
    if (kind == Kind::launcher) {
      prepare_launcher();
      return;
    }
    die_with_parent();
    for (const int signal : interrupting_signals) {
      std::signal(signal, SIG_IGN);
    }
  });
  input_ = std::move(input.write_end);
  output_ = LineReader(std::move(output.read_end));
}

void ChildProcess::end_by(int signal, double timeout_s) {
  if (id_ != 0) {
    const std::vector<pid_t> descendants = descendants_of(id_);  // untraceable once it has ended
    kill(id_, signal);
    stop(timeout_s);
    terminate_all(descendants);
  }
}

std::optional<int> ChildProcess::stop(double timeout_s) {
  const pid_t id = std::exchange(id_, 0);
  if (id == 0) {
    return std::nullopt;
  }
  input_ = Descriptor();
  int status = 0;
  bool has_ended = ends_within(id, timeout_s, status);
  if (!has_ended && kind_ == Kind::launcher) {
    constexpr double time_to_clean_up_s = 5;
    kill(id, SIGTERM);
    has_ended = ends_within(id, time_to_clean_up_s, status);
  }
  if (!has_ended) {
    // What a hung body has started would otherwise go on, and disturb the later cases.
    const std::vector<pid_t> descendants = descendants_of(id);
    kill(kind_ == Kind::launcher ? -id : id, SIGKILL);  // a launcher has a group of its own
    terminate_all(descendants);
    waitpid(id, &status, 0);
  }
  has_succeeded_ = WIFEXITED(status) && WEXITSTATUS(status) == 0;
  was_not_found_ = WIFEXITED(status) && WEXITSTATUS(status) == not_found_code;
  // A launcher passes on its rank's end as a shell would.
  was_killed_ = has_ended && (WIFSIGNALED(status) ? WTERMSIG(status) == SIGKILL
                                                  : WEXITSTATUS(status) == 128 + SIGKILL);
  return status;
}

std::string ChildProcess::end(double timeout_s) {
  const std::optional<int> stopped = stop(timeout_s);
  if (!stopped) {
    return "had ended";
  }
  const int status = *stopped;
  if (WIFSIGNALED(status)) {
    return fmt::format("was ended by signal {} ({})", WTERMSIG(status),
                       strsignal(WTERMSIG(status)));
  }
  return fmt::format("exited with code {}", WEXITSTATUS(status));
}

}  // namespace gpubench
