// Starts processes through an MPI launcher, and detects that one has started this process.
#pragma once

#include <string>
#include <vector>

#include <gpubench/error.hpp>

namespace gpubench {

// How many processes the mpirun, mpiexec or srun above this one started. Without one, 0.
int launched_processes();

// Throws MachineError if MPICH's launcher started this process among others, which Open MPI's
// library could not reach.
void refuse_hydra();

struct Launch {
  std::vector<std::string> launcher;  // with its arguments; mpirun on this machine if empty
  int processes = 1;
  bool needs_no_network = false;
};

// The words that go before a program's name to have it run that many times. Throws
// MachineError if the launcher is MPICH's.
std::vector<std::string> launch_words(const Launch& launch);

// Clears the launcher's environment variables, under which another launcher refuses to start.
void forget_outer_launcher();

bool is_launched_rank();  // by run_on_hosts()

// What main() returns, which differs in such a rank.
int exit_status(ExitCode code);

}  // namespace gpubench
