// Iterates on this process's subdomains until the norm is small enough.
#pragma once

#include "suites/jacobi/field.hpp"
#include "suites/jacobi/pinning.hpp"
#include "suites/jacobi/thread_pool.hpp"
#include "suites/jacobi/variants.hpp"

namespace gpubench::jacobi {

struct Setup {
  Problem problem;
  Kernel kernel;
  Variant variant = variants.front();
  int ranks = 1;
  Flags flags{};
  Placement placement{};  // with no GPU, on the host
};

// Every rank makes every call.
class Solver {
 public:
  // Without `grids`, of Layout::cells() for a rank's one subdomain, it allocates its own.
  explicit Solver(const Setup& setup, float* grids = nullptr);

  void reset(const InitialField& initial);

  // Ends with the field of the first checked iteration that meets the tolerance, or of the last.
  void solve();

  const std::vector<double>& norms() const { return norms_; }
  Solution solution() const;  // of all ranks
  const Ring& ring() const { return ring_; }
  int final_grid() const { return final_grid_; }

 private:
  class ThreadRun;

  void connect_peers();
  void pin_threads();

  Setup setup_;
  AffinityGuard affinity_;
  Ring ring_;
  std::vector<std::shared_ptr<void>> peer_access_;
  Transport transport_;
  ThreadPool pool_;
  InitialField initial_{};
  std::vector<double> norms_;
  int final_grid_ = 0;
};

}  // namespace gpubench::jacobi
