// Several processes that work as one, under Open MPI's mpirun. Its library is loaded only then.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <gpubench/error.hpp>

namespace gpubench {

bool is_under_mpirun();

// Whether the name or address is one of this machine's.
bool is_this_host(const std::string& host);

// Has mpirun run this program with the same arguments, once for each entry of `hosts`.
ExitCode run_on_hosts(const std::vector<std::string>& hosts,
                      const std::vector<std::string>& command_line);

// At most one to a process, used from one thread. Without mpirun there is a single rank. A rank
// that leaves by an exception says no goodbye, so that mpirun ends the others and none waits.
class Ranks {
 public:
  Ranks();
  Ranks(const Ranks&) = delete;
  ~Ranks();

  static const Ranks& alone();  // whatever started the process

  int own() const { return own_; }
  int count() const { return count_; }
  bool is_first() const { return own_ == 0; }

  void barrier() const;

  // What each rank passed, on every rank.
  std::vector<std::string> gather(std::string_view bytes) const;

 private:
  explicit Ranks(bool joins);

  int own_ = 0;
  int count_ = 1;
  bool has_joined_;
};

}  // namespace gpubench
