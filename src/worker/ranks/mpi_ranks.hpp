// Ranks on MPI, and how they learn that one of them has failed.
#pragma once

#include <chrono>
#include <optional>

#include <gpubench/error.hpp>
#include <gpubench/ranks.hpp>

namespace gpubench {

// Thrown by barrier() and gather(). Not a std::exception, so that a body cannot swallow it.
struct RankFailed {
  std::vector<std::string> reports;  // by rank; empty for those that did not fail
};

class MpiRanks final : public Ranks {
 public:
  // Starts MPI. Without a launcher, its world is this process.
  MpiRanks();
  ~MpiRanks() override;

  int own() const override { return own_; }
  int count() const override { return count_; }
  bool are_all_processes() const override { return is_world_; }
  void barrier() const override;
  std::vector<std::string> gather(std::string_view bytes) const override;
  void sum(std::span<double> values) const override;
  void send_and_receive(const void* sent, int to, void* received, int from,
                        std::size_t bytes) const override;
  bool takes_gpu_memory() const override;

  // The first `count` of these ranks, or null on the others.
  MpiRanks* first(int count);

  // Called on a rank that has failed, in place of the barrier() or gather() that the others call
  // next. Returns nothing if they do not arrive in time, as when they wait for this rank's data.
  // The caller must then abandon().
  std::optional<RankFailed> fail(const std::string& report, std::chrono::seconds timeout) const;

  // This process will end without waiting for the others.
  void abandon() { is_abandoned_ = true; }
  bool is_abandoned() const { return is_abandoned_; }

 private:
  using Handle = void*;
  using Deadline = std::chrono::steady_clock::time_point;

  explicit MpiRanks(Handle communicator);
  void adopt(Handle communicator);
  std::optional<int> count_failures(bool has_failed, Deadline deadline) const;
  std::vector<std::string> gather_at_once(std::string_view bytes) const;

  Handle data_ = nullptr;
  Handle control_ = nullptr;  // separate, so that a failure report cannot match a body's sum()
  int own_ = 0;
  int count_ = 1;
  bool is_world_ = false;
  bool is_abandoned_ = false;
  mutable int failures_ = 0;  // MPI may write here after a wait was given up
  std::map<int, std::unique_ptr<MpiRanks>> parts_;
};

}  // namespace gpubench
