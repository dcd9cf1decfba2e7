// Finds out which MPI this machine has, from its launcher.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gpubench {

// Asks an mpirun or mpiexec for its major version. Nothing if it is not there, or does not say.
// Throws MachineError if it belongs to MPICH or a derivative.
std::optional<int> open_mpi_version(const std::string& launcher);

// The names under which to try Open MPI's library, the best first.
std::vector<std::string> open_mpi_library_files();

}  // namespace gpubench
