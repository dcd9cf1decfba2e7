// The three ways in which a Worker is reached: as a child process, within the driver's process,
// and as the processes of an mpirun or srun that started gpubench itself.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <gpubench/error.hpp>

#include "src/protocol/connection.hpp"

namespace gpubench {

// Answers the requests on standard input until it ends, and then ends the process, unless that is
// an interpreter, which must shut itself down. With `as_rank`, a launcher started it among others.
void serve_as_worker(bool as_rank);

// For --in-process. A GPU fault then ends the run.
std::unique_ptr<Connection> connect_in_process();

// Called by every process of the launcher, which must all have the same command line. Rank 0 calls
// `drive`, and the others serve it until that returns.
ExitCode serve_under_launcher(const std::vector<std::string>& command_line,
                              const std::function<ExitCode(std::unique_ptr<Connection>)>& drive);

}  // namespace gpubench
