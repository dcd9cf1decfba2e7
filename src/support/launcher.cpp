#include "src/support/launcher.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include <gpubench/detail/descriptor.hpp>
#include <gpubench/detail/launcher.hpp>

#include "src/support/child_process.hpp"

namespace gpubench {

namespace {

// mpirun passes on a rank's exit code, but has codes of its own, 1 among them. Ours are shifted.
constexpr int code_shift = 200;
constexpr const char* launch_mark = "GPUBENCH_LAUNCHED";

int number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? 0 : static_cast<int>(std::strtol(text, nullptr, 10));
}

void append(std::vector<std::string>& words, const std::vector<std::string>& more) {
  words.insert(words.end(), more.begin(), more.end());
}

// No binding, because each rank pins itself to the cores near its GPU.
std::vector<std::string> mpirun_flags() {
  std::vector<std::string> flags{"--bind-to", "none", "--oversubscribe"};
  if (geteuid() == 0) {
    flags.emplace_back("--allow-run-as-root");
  }
  return flags;
}

}  // namespace

int launched_processes() {
  const int of_mpirun = number_in("OMPI_COMM_WORLD_SIZE");
  return of_mpirun > 0 ? of_mpirun : number_in("SLURM_STEP_NUM_TASKS");
}

bool is_under_launcher() {
  return number_in("OMPI_COMM_WORLD_SIZE") > 0 || launched_processes() > 1;
}

void forget_outer_launcher() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr && is_under_launcher(); ++entry) {
    if (const std::string text = *entry; text.starts_with("OMPI_") || text.starts_with("PMIX_")) {
      names.push_back(text.substr(0, text.find('=')));
    }
  }
  for (const std::string& name : names) {
    unsetenv(name.c_str());
  }
  unsetenv("SLURM_STEP_NUM_TASKS");
}

std::vector<std::string> launch_words(const Launch& launch) {
  const bool is_default = launch.launcher.empty();
  std::vector<std::string> words =
      is_default ? std::vector<std::string>{"mpirun"} : launch.launcher;
  const std::string program = std::filesystem::path(words.front()).filename();
  if (program.starts_with("mpirun") || program.starts_with("mpiexec")) {
    const std::vector<std::string> flags = mpirun_flags();
    words.insert(words.begin() + 1, flags.begin(), flags.end());
  }
  if (is_default) {
    // The ranks report their own errors, so mpirun's help text and stack traces are switched off,
    // as is its pause before it kills them.
    append(words,
           {"--quiet", "--mca", "opal_signal", "", "--mca", "odls_base_sigkill_timeout", "0"});
  }
  if (is_default && launch.needs_no_network) {
    append(words, {"--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo", "--host",
                   "localhost"});
  }
  append(words, {"-n", std::to_string(launch.processes)});
  return words;
}

bool is_launched_rank() {
  return std::getenv(launch_mark) != nullptr;
}

int exit_status(ExitCode code) {
  const bool is_shifted = is_launched_rank() && code != ExitCode::done && code <= ExitCode::machine;
  return static_cast<int>(code) + (is_shifted ? code_shift : 0);
}

// Only a machine's own addresses can be bound to.
bool is_this_host(const std::string& host) {
  const addrinfo wanted{.ai_socktype = SOCK_DGRAM};
  addrinfo* first = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &wanted, &first) != 0) {
    return false;
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> addresses(first, freeaddrinfo);
  for (const addrinfo* address = first; address != nullptr; address = address->ai_next) {
    const Descriptor probe(socket(address->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    if (bind(probe.number(), address->ai_addr, address->ai_addrlen) == 0) {
      return true;
    }
  }
  return false;
}

ExitCode run_on_hosts(const std::vector<std::string>& hosts,
                      const std::vector<std::string>& command_line) {
  // mpirun would use ssh for some of this machine's own names.
  std::vector<std::string> names = hosts;
  std::ranges::replace_if(names, is_this_host, "localhost");
  std::vector<std::string> words = launch_words(
      {.launcher = {"mpirun", "--quiet", "--stdin", "none", "-x", std::string(launch_mark) + "=1",
                    "--host", fmt::to_string(fmt::join(names, ","))},
       .processes = static_cast<int>(names.size())});
  words.push_back(std::filesystem::read_symlink("/proc/self/exe"));
  words.insert(words.end(), command_line.begin() + 1, command_line.end());
  const int code = run_to_end(words);
  if (code == 0) {
    return ExitCode::done;
  }
  if (code <= code_shift || code > code_shift + static_cast<int>(ExitCode::machine)) {
    throw MachineError(fmt::format(
        "mpirun ended with code {}; every host needs Open MPI (Debian's openmpi-bin), this program "
        "at the same path, and ssh without a password. To see Open MPI's own reasons, start this "
        "command under mpirun",
        code));
  }
  return static_cast<ExitCode>(code - code_shift);
}

}  // namespace gpubench
