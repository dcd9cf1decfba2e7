#include "suites/jacobi/reporting.hpp"

#include <chrono>

namespace gpubench::jacobi {
namespace {

// single_gpu with the same kernel. Taken here, since that case may be in no plan, or in another
// process; the best of three, of which the first warms up.
struct SerialTime {
  double best_us = HUGE_VAL;

  // Limited to the known number of iterations, so that deferred norms cannot make it run further.
  SerialTime(Case& c, const Setup& parallel, int iterations) {
    Problem problem = parallel.problem;
    problem.max_iterations = iterations;
    Solver solver({.problem = problem,
                   .kernel = parallel.kernel,
                   .placement = {.gpus = parallel.placement.gpus}});
    for (int run = 0; run < 3; ++run) {
      c.progress("timing single_gpu");
      solver.reset({problem, false, {}});
      const auto began = std::chrono::steady_clock::now();
      solver.solve();
      const std::chrono::duration<double, std::micro> taken =
          std::chrono::steady_clock::now() - began;
      best_us = std::min(best_us, taken.count());
    }
  }
};

std::string nvidia_program_name(const Setup& setup) {
  const Flags& flags = setup.flags;
  return std::string(setup.variant.name) + (flags.block_comm ? "-use_block_comm" : "") +
         (flags.norm_overlap ? "-norm_overlap" : "") +
         (flags.neighborhood_sync ? "-neighborhood_sync" : "");
}

// std::to_string gives the seconds their six decimals.
std::string nvidia_csv_line(const Setup& setup, double best_us, std::optional<double> serial_us) {
  std::string line = nvidia_program_name(setup);
  const auto add = [&](auto... fields) { ((line += ", " + std::to_string(fields)), ...); };
  const Problem& problem = setup.problem;
  add(problem.nx, problem.ny, problem.max_iterations, problem.check_every);
  if (serial_us) {
    add(setup.ranks, setup.flags.p2p ? 1 : 0, best_us / 1e6, *serial_us / 1e6);
  } else {
    add(best_us / 1e6);
  }
  return line;
}

void report_scaling(Case& c, const Setup& setup, int iterations, double best_us) {
  try {
    const double serial_us =
        c.memo<SerialTime>(c.text("kernel") + problem_key(c), c, setup, iterations).best_us;
    c.counter("speedup", serial_us / best_us, "", Better::neither);
    c.counter("efficiency", 100 * serial_us / best_us / setup.ranks, "%", Better::neither);
    c.peer_line(nvidia_csv_line(setup, best_us, serial_us));
  } catch (const OutOfMemory&) {
    c.warn("the grid does not fit on one device, so there is no speed-up and no --peer-csv line");
  }
}

void describe_placement(Case& c, const Setup& setup) {
  const Placement& placement = setup.placement;
  const bool shares = setup.variant.execution == Execution::processes
                          ? placement.most_on_one_gpu > 1
                          : setup.ranks > std::ssize(placement.gpus);
  if (setup.ranks > 1 && (shares || c.on_host())) {
    c.note(c.on_host() ? "the ranks share the host's CPUs, so this is no scaling result"
                       : "ranks share a GPU, so this is no scaling result");
  }
  if (setup.variant.execution == Execution::threads && !c.on_host() &&
      std::ssize(allowed_cpus()) < setup.ranks) {
    c.warn(
        "there are more threads than CPUs that they may use; give an outside mpirun --bind-to "
        "none");
  }
  const bool uses_mpi = setup.variant.transport == mpi || setup.variant.transport == mpi_overlap;
  if (uses_mpi && !c.on_host() && !placement.ranks->takes_gpu_memory()) {
    c.note("this MPI cannot take GPU memory, so the halos are staged through pinned memory");
  }
}

}  // namespace

std::string problem_key(const Case& c) {
  std::string key;
  for (const char* axis : {"nx", "ny", "niter", "nccheck", "tolerance"}) {
    key.append(" ").append(c.value(axis).spelled());
  }
  return key;
}

void report_results(Case& c, const Setup& setup, const std::vector<double>& norms) {
  const std::int64_t updates =
      std::int64_t{setup.problem.nx - 2} * setup.problem.rows() * std::ssize(norms);
  // Bytes are held against one device's bandwidth, so they are declared only for one rank, and not
  // for the blocked kernel, which does not go to memory for every sweep.
  const bool streams = setup.kernel != Kernel::blocked && setup.ranks == 1;
  const std::int64_t bytes = streams ? updates * std::int64_t{sizeof(float)} : 0;
  c.work({.read = bytes, .written = bytes, .items = updates});
  c.counter("iterations", static_cast<double>(norms.size()), "", Better::neither);
  c.counter("norm", norms.back(), "", Better::neither);
  describe_placement(c, setup);
  const auto time = c.call_time();
  if (!time) {
    return;
  }
  c.counter("updates", static_cast<double>(updates) / time->median_us / 1e3, "G/s",
            Better::neither);
  if (setup.variant.transport == single_gpu) {
    c.peer_line(nvidia_csv_line(setup, time->best_us, std::nullopt));
  } else {
    report_scaling(c, setup, static_cast<int>(norms.size()), time->best_us);
  }
}

}  // namespace gpubench::jacobi
