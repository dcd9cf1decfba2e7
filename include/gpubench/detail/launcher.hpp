// For a suite's own commands: running them in several processes, on several hosts.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <gpubench/error.hpp>

namespace gpubench {

class Ranks;  // in ranks.hpp

// Whether Open MPI's mpirun started this process, or another launcher did as one of several.
bool is_under_launcher();

// The launcher's processes, or else this one alone; at most once in a process. A rank that leaves
// by an exception skips MPI_Finalize, so that the launcher ends the others and none waits.
// Throws MachineError under MPICH's launcher.
std::unique_ptr<Ranks> join_ranks();

// Whether the name or address is one of this machine's.
bool is_this_host(const std::string& host);

// Has mpirun run this program with the same arguments, once for each entry of `hosts`. It passes
// on the named environment variables; their values appear on no command line.
ExitCode run_on_hosts(const std::vector<std::string>& hosts,
                      const std::vector<std::string>& command_line,
                      const std::vector<std::string>& variables);

}  // namespace gpubench
