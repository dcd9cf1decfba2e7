#include <gpubench/gpubench.hpp>

#include "suites/jacobi/reference.hpp"
#include "suites/jacobi/solver.hpp"

namespace gpubench::jacobi {
namespace {

Kernel kernel_named(const std::string& name) {
  return name == "plain"       ? Kernel::plain
         : name == "streaming" ? Kernel::streaming
                               : Kernel::blocked;
}

// Shared by all the cases of one problem.
const reference::Expected& expected(Case& c, const Start& start) {
  std::string key = start.is_random ? "random" : "zero";
  for (const char* axis : {"nx", "ny", "niter", "nccheck", "tolerance"}) {
    key.append(" ").append(c.value(axis).spelled());
  }
  return c.memo<reference::Expected>(key, c.place(), start,
                                     [&] { c.progress("solving the reference"); });
}

void solve(Case& c) {
  const auto count = [&](const char* axis) { return static_cast<int>(c.integer(axis)); };
  const Problem problem{count("nx"), count("ny"), count("niter"), count("nccheck"),
                        c.real("tolerance")};
  const Kernel kernel = kernel_named(c.text("kernel"));
  Solver solver(c.place(), problem, kernel);
  Start start{problem, false, c.uniform(-1, 1)};
  Solution solution;

  // The first checked call starts from a random field, and all others from the usual one.
  bool wants_random = false;
  c.before_check([&, is_first = true]() mutable { wants_random = std::exchange(is_first, false); });
  c.before_each([&] {
    start.is_random = std::exchange(wants_random, false);
    solver.reset(start);
  });
  c.check("counts of iterations", [&] { return expected(c, start).check_count(solution); });
  c.check("rows, by their hashes,", [&] { return expected(c, start).check_rows(solution); });
  c.check("norms", [&] { return expected(c, start).check_norms(solution); });
  c.measure_blocking([&] { solution = solver.solve(); });

  const std::int64_t updates =
      std::int64_t{problem.nx - 2} * problem.rows() * std::ssize(solution.norms);
  const std::int64_t bytes = kernel == Kernel::blocked ? 0 : updates * std::int64_t{sizeof(float)};
  c.work({.read = bytes, .written = bytes, .items = updates});
  c.counter("iterations", static_cast<double>(solution.norms.size()), "", Better::neither);
  c.counter("norm", solution.norms.back(), "", Better::neither);
  if (const auto time = c.call_time()) {
    c.counter("updates", static_cast<double>(updates) / time->median_us / 1e3, "G/s",
              Better::higher);
  }
}

const Domain side{.least = 3, .most = longest_side, .host_limit = 256};
const Values sizes = range(1024, 20480, 1024);

GPUBENCH("jacobi", "solve", solve)
    .describe("Laplace's equation by Jacobi's method; a call is the whole solve")
    .axis("variant", {"single_gpu"})
    .axis("nx", {16384}, side)
    .axis("ny", {16384}, side)
    .axis("niter", {1000}, {.most = 1e7})
    .axis("nccheck", {1}, {.most = 1e7})
    .axis("tolerance", {1e-8}, {.least = 0})
    .axis("kernel", {"plain", "streaming", "blocked"})
    .sweep("size", zip(over("nx", sizes), over("ny", sizes)))
    .compare("kernel", "plain")
    .sampling({.warmup = 0, .iters = 5})
    .also_on_host();

}  // namespace
}  // namespace gpubench::jacobi
