#include <cstring>

#include <gpubench/detail/launcher.hpp>

#include "src/worker/ranks/mpi_ranks.hpp"

namespace gpubench {
namespace {

class SingleRank final : public Ranks {
 public:
  int own() const override { return 0; }
  int count() const override { return 1; }
  bool are_all_processes() const override { return false; }
  void barrier() const override {}
  std::vector<std::string> gather(std::string_view bytes) const override {
    return {std::string(bytes)};
  }
  void sum(std::span<double> /*values*/) const override {}
  void send_and_receive(const void* sent, int /*to*/, void* received, int /*from*/,
                        std::size_t bytes) const override {
    std::memcpy(received, sent, bytes);
  }
  bool takes_gpu_memory() const override { return false; }
};

}  // namespace

const Ranks& Ranks::alone() {
  static const SingleRank single;
  return single;
}

std::unique_ptr<Ranks> join_ranks() {
  if (is_under_launcher()) {
    return std::make_unique<MpiRanks>();
  }
  return std::make_unique<SingleRank>();
}

}  // namespace gpubench
