// A worker in a child process, so that the driver outlives its crashes and hangs.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "src/protocol/connection.hpp"

namespace gpubench {

// Any program that speaks the protocol on its standard input and output.
struct WorkerCommand {
  std::string program;
  std::vector<std::string> arguments{worker_command};
  bool prints_stack = false;  // on SIGUSR1, which it then gets before it is ended for a hang
};

// This very executable, even if its file is replaced during the run.
WorkerCommand own_worker_command();

// The process starts at the first request. `launcher` is --launcher, for cases in MPI processes.
std::unique_ptr<Connection> connect_to_process(WorkerCommand command,
                                               std::vector<std::string> launcher);

}  // namespace gpubench
