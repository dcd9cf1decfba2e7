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
#include "src/support/open_mpi.hpp"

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

// The ranks report their own errors. Open MPI 5 refuses --quiet, and ignores this form of it.
std::vector<std::string> quiet_mpirun() {
  return {"mpirun", "--mca", "orte_execute_quiet", "1"};
}

// How many processes MPICH's launcher started, or at least how many of them are on this machine.
// srun may set PMI_SIZE too, but never Hydra's own variable.
int hydra_processes() {
  const int local = number_in("MPI_LOCALNRANKS");
  const bool is_other = number_in("OMPI_COMM_WORLD_SIZE") > 0 ||
                        (local == 0 && number_in("SLURM_STEP_NUM_TASKS") > 0);
  return is_other ? 0 : std::max(local, number_in("PMI_SIZE"));
}

}  // namespace

int launched_processes() {
  for (const int count : {number_in("OMPI_COMM_WORLD_SIZE"), hydra_processes()}) {
    if (count > 0) {
      return count;
    }
  }
  return number_in("SLURM_STEP_NUM_TASKS");
}

void refuse_hydra() {
  if (hydra_processes() > 1) {
    throw MachineError(
        "MPICH's mpiexec (Hydra) or a launcher like it started these processes, and gpubench works "
        "only with Open MPI; use Open MPI's mpirun, or give 'gpubench run' --alone if each has its "
        "own work");
  }
}

bool is_under_launcher() {
  return number_in("OMPI_COMM_WORLD_SIZE") > 0 || launched_processes() > 1;
}

void forget_outer_launcher() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    const bool is_of_open_mpi =
        text.starts_with("OMPI_") || text.starts_with("PMIX_") || text.starts_with("PRTE_");
    // The user's choice of how to start processes stays. Open MPI 4 needs it where ssh is missing.
    const bool is_of_job = is_of_open_mpi && !text.starts_with("OMPI_MCA_plm");
    if ((is_of_job && is_under_launcher()) || text.starts_with("PMI_")) {
      names.push_back(text.substr(0, text.find('=')));
    }
  }
  for (const std::string& name : names) {
    unsetenv(name.c_str());
  }
  unsetenv("MPI_LOCALNRANKS");
  unsetenv("SLURM_STEP_NUM_TASKS");
}

std::vector<std::string> launch_words(const Launch& launch) {
  const bool is_default = launch.launcher.empty();
  std::vector<std::string> words = is_default ? quiet_mpirun() : launch.launcher;
  const std::string program = std::filesystem::path(words.front()).filename();
  std::optional<int> version;
  if (program.starts_with("mpirun") || program.starts_with("mpiexec")) {
    version = open_mpi_version(words.front());
    std::vector<std::string> flags = mpirun_flags();
    // Or a message on standard error could take half of a reply with it; see held_output.hpp.
    const auto sets_output = [](const std::string& word) {
      return word == "--output" || word.starts_with("--output=");
    };
    if (version >= 5 && std::ranges::none_of(words, sets_output)) {
      append(flags, {"--output", ":raw"});
    }
    words.insert(words.begin() + 1, flags.begin(), flags.end());
  }
  if (is_default) {
    // No stack traces, and no pause before the ranks are killed.
    append(words, {"--mca", "opal_signal", "", "--mca", "odls_base_sigkill_timeout", "0"});
  }
  if (is_default && launch.needs_no_network) {
    append(words, {"--mca", "btl", "self,vader", "--host", "localhost"});
    // Open MPI 5 refuses loopback for this channel, and uses the channel only between machines.
    if (version && *version < 5) {
      append(words, {"--mca", "oob_tcp_if_include", "lo"});
    }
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
                      const std::vector<std::string>& command_line,
                      const std::vector<std::string>& variables) {
  // mpirun would use ssh for some of this machine's own names.
  std::vector<std::string> names = hosts;
  std::ranges::replace_if(names, is_this_host, "localhost");
  std::vector<std::string> mpirun = quiet_mpirun();
  append(mpirun, {"--stdin", "none", "-x", std::string(launch_mark) + "=1", "--host",
                  fmt::to_string(fmt::join(names, ","))});
  for (const std::string& name : variables) {
    append(mpirun, {"-x", name});
  }
  std::vector<std::string> words =
      launch_words({.launcher = mpirun, .processes = static_cast<int>(names.size())});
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
