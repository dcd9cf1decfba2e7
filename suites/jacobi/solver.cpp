#include "suites/jacobi/solver.hpp"

#include <cstring>
#include <set>
#include <utility>

namespace gpubench::jacobi {

// One thread's part in a solve. All threads and ranks see the same norms, and so decide alike.
class Solver::ThreadRun {
 public:
  ThreadRun(Solver& solver, int thread) : solver_(solver), thread_(thread) {}

  void reset() {
    synchronize_all();
    for_each_local([&](const Subdomain& local) { local.reset(solver_.initial_); });
    synchronize_all();
    next_ = {};
  }

  void solve() {
    const int max_iterations = problem_.max_iterations;
    const NormSchedule& schedule = solver_.setup_.variant.norms;
    const bool is_deferred = schedule.is_deferred || solver_.setup_.flags.norm_overlap;
    while (!has_converged_ && next_.iteration < max_iterations) {
      advance(max_iterations);
      const bool is_urgent =
          next_.iteration == max_iterations || (may_have_converged() && has_unfetched_check());
      if (is_urgent || (next_.iteration - fetched_ >= schedule.batch && has_unfetched_check())) {
        check_fetched_norms();
        fetch();
        if (is_urgent || !is_deferred) {
          check_fetched_norms();
        }
      }
    }
    roll_back_to(static_cast<int>(norms_.size()));
    for_each_local([](const Subdomain& local) { local.synchronize(); });
    if (thread_ == 0) {
      solver_.norms_ = std::move(norms_);
      solver_.final_grid_ = next_.in;
    }
  }

 private:
  void for_each_local(const auto& action) const {
    const auto& subdomains = solver_.ring_.subdomains;
    for (std::size_t i = thread_; i < subdomains.size(); i += solver_.pool_.size()) {
      const DeviceGuard current(subdomains[i].gpu());
      action(subdomains[i]);
    }
  }

  // Afterwards no neighbour's work can touch this thread's halos.
  void synchronize_all() {
    for_each_local([](const Subdomain& local) { local.synchronize(); });
    solver_.pool_.barrier();
    solver_.ring_.ranks.barrier();
  }

  void advance(int last_iteration) {
    const int halo = solver_.ring_.subdomains.front().layout().halo();
    next_.depth = deepest_within(std::min(halo, last_iteration - next_.iteration));
    for_each_local([&](const Subdomain& local) { solver_.transport_(local, next_); });
    solver_.pool_.barrier();
    latest_ = std::exchange(next_, {next_.out(), next_.iteration + next_.depth});
  }

  // The sweep is symmetric, so the norm falls ever more slowly, and its last ratio bounds those to
  // come. Near the tolerance every pass is checked at once, and rolling back costs one pass at
  // most.
  bool may_have_converged() const {
    const auto known = static_cast<int>(norms_.size());
    if (known < 2) {
      return false;
    }
    const double ratio = norms_[known - 1] / norms_[known - 2];
    return norms_.back() * std::pow(ratio, next_.iteration - known) <= problem_.tolerance;
  }

  bool has_unfetched_check() const {
    return (next_.iteration - 1) / problem_.check_every * problem_.check_every >= fetched_;
  }

  void fetch() {
    for_each_local([&](const Subdomain& local) { local.fetch_squares(fetched_, next_.iteration); });
    fetched_ = next_.iteration;
  }

  void check_fetched_norms() {
    const auto first = static_cast<int>(norms_.size());
    if (has_converged_ || first == fetched_) {
      return;
    }
    for_each_local([](const Subdomain& local) { local.wait_for_squares(); });
    solver_.pool_.barrier();
    norms_.resize(fetched_);
    for (const Subdomain& any : solver_.ring_.subdomains) {
      for (int iteration = first; iteration < fetched_; ++iteration) {
        norms_[iteration] += any.fetched_square(iteration);
      }
    }
    solver_.ring_.ranks.sum(std::span(norms_).subspan(first));
    for (int iteration = first; iteration < fetched_ && !has_converged_; ++iteration) {
      norms_[iteration] = std::sqrt(norms_[iteration]);
      has_converged_ = problem_.stops_at(iteration, norms_[iteration]);
      if (has_converged_) {
        norms_.resize(iteration + 1);
      }
    }
  }

  // Recomputes the field after this many iterations, if the solve has run past them. The latest
  // pass's input is still there; anything earlier takes a restart.
  void roll_back_to(int iterations) {
    if (next_.iteration == iterations) {
      return;
    }
    if (latest_.iteration <= iterations) {
      synchronize_all();
      next_ = latest_;
    } else {
      reset();
    }
    while (next_.iteration < iterations) {
      advance(iterations);
    }
  }

  Solver& solver_;
  const Problem& problem_ = solver_.setup_.problem;
  int thread_;
  Step latest_;
  Step next_;
  int fetched_ = 0;
  std::vector<double> norms_;  // of the iterations checked so far
  bool has_converged_ = false;
};

Solver::Solver(const Setup& setup, float* grids)
    : setup_(setup),
      ring_{*setup.placement.ranks, setup.flags, {}},
      pool_(setup.variant.execution == Execution::threads ? setup.ranks : 1) {
  const Layout layout(setup.problem, setup.kernel, setup.ranks);
  const std::vector<int>& gpus = setup.placement.gpus;
  const int count = setup.variant.execution == Execution::processes ? 1 : setup.ranks;
  for (int i = 0; i < count; ++i) {
    const int gpu = gpus.empty() ? no_gpu : gpus[i % gpus.size()];
    const DeviceGuard current(gpu);
    ring_.subdomains.emplace_back(setup.problem, setup.kernel, layout, ring_.ranks.own() + i, gpu,
                                  grids);
  }
  if (count > 1 && setup.flags.p2p) {
    connect_peers();
  }
  if (!gpus.empty() && setup.flags.pinned) {
    pin_threads();  // first, so that a transport's host buffers lie near too
  }
  ring_.ranks.barrier();  // all have their memory, before any waits in a library's call
  transport_ = setup.variant.transport(ring_);
}

void Solver::connect_peers() {
  std::set<std::pair<int, int>> connected;
  for (const Subdomain& local : ring_.subdomains) {
    const DeviceGuard current(local.gpu());
    for (const Direction direction : directions) {
      const int other = ring_.neighbour(local, direction).gpu();
      if (other != local.gpu() && connected.emplace(local.gpu(), other).second &&
          !peer_access_.emplace_back(enable_peer_access(other)) &&
          setup_.variant.transport == peer_stores) {
        throw Unsupported("GPU " + std::to_string(local.gpu()) + " has no peer access to GPU " +
                          std::to_string(other));
      }
    }
  }
}

// A thread gets one CPU. A process gets all that are near, since its libraries have threads too.
void Solver::pin_threads() {
  std::vector<std::vector<int>> cpus;
  for (int thread = 0; thread < pool_.size(); ++thread) {
    const std::vector<int> near = cpus_near(ring_.subdomains[thread].gpu());
    cpus.push_back(setup_.variant.execution == Execution::threads
                       ? std::vector{near[thread % near.size()]}
                       : near);
  }
  pool_.run([&](int thread) { pin_this_thread(cpus[thread]); });
}

void Solver::reset(const InitialField& initial) {
  initial_ = initial;
  pool_.run([&](int thread) { ThreadRun(*this, thread).reset(); });
}

void Solver::solve() {
  pool_.run([&](int thread) {
    const DeviceGuard current(ring_.subdomains[thread].gpu());
    ThreadRun(*this, thread).solve();
  });
}

Solution Solver::solution() const {
  std::string local_hashes;
  for (const Subdomain& local : ring_.subdomains) {
    const DeviceGuard current(local.gpu());
    const std::vector<std::uint64_t> hashes =
        row_hashes(local.compute_stream().place(), local.row(final_grid_, 0),
                   local.layout().pitch(), local.all().end, setup_.problem.nx);
    local_hashes.append(reinterpret_cast<const char*>(hashes.data()),
                        std::span(hashes).size_bytes());
  }
  Solution all{.norms = norms_};
  for (const std::string& bytes : ring_.ranks.gather(local_hashes)) {
    const std::size_t earlier = all.row_hashes.size();
    all.row_hashes.resize(earlier + bytes.size() / sizeof(std::uint64_t));
    std::memcpy(&all.row_hashes[earlier], bytes.data(), bytes.size());
  }
  return all;
}

}  // namespace gpubench::jacobi
