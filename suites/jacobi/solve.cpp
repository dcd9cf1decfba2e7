// The benchmark jacobi/solve: its body, and then its axes, sweeps and needs.
#include <utility>

#include <gpubench/registration.hpp>

#include "suites/jacobi/libraries.hpp"
#include "suites/jacobi/reporting.hpp"
#include "suites/jacobi/solver.hpp"

namespace gpubench::jacobi {
namespace {

Flags flags_of(const Case& c, std::string_view variant) {
  const auto is_on = [&](const char* axis) { return c.text(axis) == "on"; };
  const bool is_nvshmem = variant == "nvshmem";
  return {.p2p = variant != "single_threaded_copy" || is_on("p2p"),
          .pinned = variant != "multi_threaded_copy" || is_on("pinned"),
          .neighborhood_sync = is_nvshmem && is_on("neighborhood_sync"),
          .norm_overlap = is_nvshmem && is_on("norm_overlap"),
          .block_comm = is_nvshmem && is_on("block_comm")};
}

Setup setup_of(const Case& c) {
  const auto count = [&](const char* axis) { return static_cast<int>(c.integer(axis)); };
  const std::string& kernel = c.text("kernel");
  return {
      .problem = {count("nx"), count("ny"), count("niter"), count("nccheck"), c.real("tolerance")},
      .kernel = kernel == "plain"       ? Kernel::plain
                : kernel == "streaming" ? Kernel::streaming
                                        : Kernel::blocked,
      .variant = variant_named(c.text("variant")),
      .ranks = count("ranks"),
      .flags = flags_of(c, c.text("variant")),
      .placement = c.placement()};
}

// NVSHMEM ends the process if its heap cannot grow, so the memory is reserved first.
float* symmetric_grids(Case& c, const Setup& setup) {
  const Ranks& ranks = *setup.placement.ranks;
  if (!ranks.are_all_processes()) {
    c.skip("NVSHMEM spans all processes of the launcher, so ranks must be their number");
  }
  const std::int64_t cells = Layout(setup.problem, setup.kernel, setup.ranks).cells();
  c.reserve(std::max<std::int64_t>(cells - nvshmem_peak_cells(ranks), 0) *
            std::int64_t{sizeof(float)} * setup.placement.most_on_one_gpu);
  ranks.barrier();
  return nvshmem_grids(ranks, cells);
}

// Shared by all the cases of one problem.
const Solution& expected(Case& c, const InitialField& initial) {
  struct Reference : Solution {
    Reference(Case& asking, const InitialField& from)
        : Solution(reference_solution(asking.place(), from,
                                      [&] { asking.progress("solving the reference"); })) {}
  };
  try {
    return c.memo<Reference>((initial.is_random ? "random" : "zero") + problem_key(c), c, initial);
  } catch (OutOfMemory& shortage) {
    shortage.remedy = "the check solves the whole grid on one device, and --no-check does without";
    throw;
  }
}

// Rank 0 alone has the reference, and checks for all.
void add_checks(Case& c, const Solver& solver, const InitialField& initial) {
  const auto got = std::make_shared<Solution>();
  const auto checked_by = [&c, &initial, got](auto compare) {
    return c.placement().ranks->is_first() ? compare(*got, expected(c, initial)) : Findings{};
  };
  c.check("counts of iterations and rows", [&solver, got, checked_by] {
    *got = solver.solution();
    return checked_by(compare_counts);
  });
  c.check("rows, by their hashes,", [=] { return checked_by(compare_rows); });
  c.check("norms", [=] { return checked_by(compare_norms); });
}

std::vector<double> measure_solver(Case& c, const Setup& setup) {
  Solver solver(setup, setup.variant.transport == nvshmem ? symmetric_grids(c, setup) : nullptr);
  InitialField initial{setup.problem, false, c.uniform(-1, 1)};

  // The first checked call starts from a random field, and all others from the usual one.
  bool wants_random = false;
  c.before_check([&, is_first = true]() mutable { wants_random = std::exchange(is_first, false); });
  c.before_each([&] {
    initial.is_random = std::exchange(wants_random, false);
    solver.reset(initial);
  });
  add_checks(c, solver, initial);
  c.measure_blocking([&] { solver.solve(); });
  setup.placement.ranks->barrier();  // a neighbour's last edge may still be in flight
  return solver.norms();
}

void solve(Case& c) {
  const Setup setup = setup_of(c);
  try {
    const std::vector<double> norms = measure_solver(c, setup);
    setup.placement.ranks->barrier();  // all have freed their grids
    if (setup.placement.ranks->is_first()) {
      report_results(c, setup, norms);
    }
  } catch (const Unsupported& unsupported) {
    c.skip(unsupported.what());
  }
}

constexpr int max_ranks_in_one_process = 64;

Execution execution_of(const Point& point) {
  return variant_named(point["variant"].text()).execution;
}

Values variant_names() {
  Values names;
  for (const Variant& variant : variants) {
    names.emplace_back(variant.name);
  }
  return names;
}

Domain flag_of(const char* variant) {
  return {.choices = {"on", "off"},
          .exists_if = [variant](const Point& point) { return point["variant"] == variant; }};
}

bool is_possible(const Point& point) {
  const std::int64_t ranks = point["ranks"].integer();
  if (point["variant"] == "single_gpu") {
    return ranks == 1;
  }
  if (point["ny"].integer() - 2 < 2 * ranks) {
    throw UsageError(
        "ny=" + point["ny"].spelled() + " is too few rows for ranks=" + std::to_string(ranks) +
        ": each rank needs 2, so ny must be at least " + std::to_string(2 * ranks + 2));
  }
  if (execution_of(point) != Execution::processes && ranks > max_ranks_in_one_process) {
    throw UsageError(point["variant"].text() + " runs in one process, which takes at most " +
                     std::to_string(max_ranks_in_one_process) + " ranks");
  }
  return true;
}

// As NVIDIA's script runs them.
Sweep multi_gpu_variants() {
  Sweep all;
  for (const Variant& variant : std::span(variants).subspan(1)) {
    const auto add = [&](Point flags) {
      flags.set("variant", variant.name);
      all.points.push_back(std::move(flags));
    };
    add({});
    if (variant.name == "single_threaded_copy") {
      add({{"p2p", "off"}});
    } else if (variant.name == "multi_threaded_copy") {
      add({{"pinned", "off"}});
    } else if (variant.name == "nvshmem") {
      add({{"neighborhood_sync", "on"}});
      add({{"neighborhood_sync", "on"}, {"norm_overlap", "on"}});
    }
  }
  return all;
}

// Up to one machine's GPUs in steps of one; then doubling, up to all of a launcher's processes.
Sweep over_ranks(const Machine& machine) {
  const std::int64_t local =
      machine.is_host() ? std::min<std::int64_t>(machine.multiprocessors, 4) : machine.gpus;
  Sweep sweep = over("ranks", range(1, local)) * multi_gpu_variants();
  Sweep of_processes = multi_gpu_variants();
  std::erase_if(of_processes.points,
                [](const Point& point) { return execution_of(point) != Execution::processes; });
  for (std::int64_t ranks = local; ranks < machine.processes;) {
    ranks = std::min(2 * ranks, machine.processes);
    sweep = sweep + over("ranks", {ranks}) * of_processes;
  }
  return sweep * Sweep{{Point{{"nx", 20480}, {"ny", 20480}}}};
}

Need a_gpu_with_nccl() {
  return {"missing_library", [](const Machine& machine) {
            return machine.is_host() ? "its library runs only on a GPU" : nccl_library().problem();
          }};
}

Benchmark with_needs(Benchmark benchmark) {
  for (const Variant& variant : variants) {
    if (variant.name.starts_with("nccl")) {
      benchmark.needs("variant", variant.name, a_gpu_with_nccl());
    } else if (variant.name == "nvshmem") {
      benchmark.needs("variant", variant.name, a_cuda_library(nvshmem_library()));
    }
    if (variant.execution == Execution::processes) {
      benchmark.needs("variant", variant.name, open_mpi());
    }
  }
  return benchmark;
}

const Domain side{.least = 3, .most = longest_side, .host_limit = 256};
const Values sizes = range(1024, 20480, 1024);

GPUBENCH_HANDLE =
    with_needs(Benchmark("jacobi", "solve", solve)
                   .describe("Laplace's equation by Jacobi's method; a call is the whole solve")
                   .axis("variant", {"single_gpu"}, {.choices = variant_names()})
                   .axis("p2p", {"on"}, flag_of("single_threaded_copy"))
                   .axis("pinned", {"on"}, flag_of("multi_threaded_copy"))
                   .axis("neighborhood_sync", {"off"}, flag_of("nvshmem"))
                   .axis("norm_overlap", {"off"}, flag_of("nvshmem"))
                   .axis("block_comm", {"off"}, flag_of("nvshmem"))
                   .axis("ranks", {1}, {.most = longest_side / 2})
                   .axis("nx", {16384}, side)
                   .axis("ny", {16384}, side)
                   .axis("niter", {1000}, {.most = 1e7})
                   .axis("nccheck", {1}, {.most = 1e7})
                   .axis("tolerance", {1e-8}, {.least = 0})
                   .axis("kernel", {"plain", "streaming", "blocked"})
                   .only_if(is_possible)
                   .sweep("size", zip(over("nx", sizes), over("ny", sizes)))
                   .sweep("ranks", over_ranks)
                   .compare("kernel", "plain")
                   .sampling({.warmup = 0, .iters = 5})
                   .in_processes([](const Point& point) {
                     return execution_of(point) == Execution::processes
                                ? static_cast<int>(point["ranks"].integer())
                                : 0;
                   })
                   .also_on_host());

}  // namespace
}  // namespace gpubench::jacobi
