#include "src/ranks/launcher.hpp"

#include <fmt/format.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include <gpubench/detail/descriptor.hpp>
#include <gpubench/ranks.hpp>

#include "src/os/child_process.hpp"

namespace gpubench {

namespace {

// mpirun passes on a rank's exit code, but has codes of its own, 1 among them. Ours are shifted.
constexpr int code_shift = 200;
constexpr const char* launch_mark = "GPUBENCH_LAUNCHED";

}  // namespace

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
  // mpirun would reach for ssh at some of this machine's names.
  std::vector<std::string> names = hosts;
  std::ranges::replace_if(names, is_this_host, "localhost");
  std::vector<std::string> words{"mpirun", "--bind-to", "none", "--stdin", "none"};
  // The ranks say why they end. Without this, mpirun would add a page to every exit code but 0.
  words.insert(words.end(),
               {"--mca", "orte_execute_quiet", "1", "-x", std::string(launch_mark) + "=1"});
  if (geteuid() == 0) {
    words.emplace_back("--allow-run-as-root");
  }
  words.insert(words.end(), {"--oversubscribe", "-np", std::to_string(names.size()), "--host",
                             fmt::to_string(fmt::join(names, ",")),
                             std::filesystem::read_symlink("/proc/self/exe").string()});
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
