// How the driver reaches a worker, whether that is a child process or an object in this one.
#pragma once

#include <functional>
#include <stdexcept>

#include "src/protocol/messages.hpp"

namespace gpubench {

// The worker died before its answer. The message says how.
class WorkerLost : public std::runtime_error {
 public:
  WorkerLost(const std::string& how, bool killed) : std::runtime_error(how), was_killed(killed) {}

  bool was_killed;  // from outside, as by the kernel when memory runs out
};

// A case's MPI processes cannot be started on this machine. The message says why.
class CannotLaunch : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Called with each report of progress, and with nothing at short intervals in between. If it
// throws, the worker is ended.
using Watcher = std::function<void(const std::optional<Progress>&)>;

class Connection {
 public:
  virtual ~Connection() = default;

  // Blocks until the final reply. Throws WorkerLost or CannotLaunch.
  virtual Reply ask(const Request& request, const Watcher& watcher) = 0;

  // Sends the next request to a fresh worker, if this connection can start one.
  virtual void restart() {}
};

}  // namespace gpubench
