// The workers that one MPI launcher started. Rank 0 gets the driver's requests, and broadcasts
// those for cases that run in several processes.
#pragma once

#include <functional>

#include "src/protocol/messages.hpp"
#include "src/worker/ranks/mpi_ranks.hpp"

namespace gpubench {

class RankGroup {
 public:
  int size() const { return world_.count(); }
  bool is_root() const { return world_.is_first(); }

  // Collective: whether every rank passes the same text.
  bool all_agree_on(const std::string& text) const;

  // Called on rank 0. Throws MachineError if the group has been abandoned.
  void broadcast(const Request& request);

  // Called on rank 0. Ends the other ranks' wait in next_request().
  void shut_down();

  // Called on ranks other than 0. Blocks for the next request; empty after shutdown.
  std::optional<Request> next_request();

  // This rank's number among those of its machine, which take that machine's devices in turn.
  // Both are known after the first broadcast.
  int local_rank() const { return local_rank_; }
  int ranks_on_first_gpu() const;

  // Collective. The ranks that the case needs call `body`, which must reach a barrier before its
  // first exchange. If it fails or skips on any of them, that is the result on all.
  using Body = std::function<CaseResult(const Placement&)>;
  CaseResult run(const CaseSpec& spec, const Body& body);

  // A group is abandoned when its ranks cannot agree on a failure. This process must then exit,
  // and the launcher ends the others.
  bool is_abandoned() const { return world_.is_abandoned(); }
  void abandon() { world_.abandon(); }

 private:
  void assign_devices(const Request& request);
  int max_ranks_per_gpu(int ranks) const;

  MpiRanks world_;
  int local_rank_ = 0;
  std::vector<std::string> gpu_uuids_;  // by rank; empty texts on the host
};

}  // namespace gpubench
