// What a benchmark declares about itself. GPUBENCH() returns one to chain these calls on.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gpubench/backend.hpp>
#include <gpubench/domain.hpp>
#include <gpubench/sampling.hpp>
#include <gpubench/sweep.hpp>

namespace gpubench {

class Case;
struct Definition;

// What a plan may depend on.
struct Machine {
  Backend backend = Backend::host;
  std::int64_t multiprocessors = 1;  // CPU threads on the host
  std::int64_t gpus = 0;
  std::int64_t processes = 1;  // that mpirun or srun started for this run
  std::string architecture{};  // such as sm_90 or gfx942

  bool is_host() const { return backend == Backend::host; }
};

// Says why this machine cannot run a case, or nothing if it can.
struct Need {
  std::string reason_code;
  std::function<std::optional<std::string>(const Machine&)> unmet;
};

Need a_gpu();

class Benchmark {
 public:
  using Body = std::function<void(Case&)>;

  Benchmark(std::string suite, std::string name, Body body);

  Benchmark& describe(std::string summary);
  Benchmark& axis(std::string name, Values defaults, Domain domain = {});
  Benchmark& defaults(std::string_view axis, Values values);  // narrows a type axis
  Benchmark& hint(std::string_view axis, std::string text);   // ends the message for a wrong value
  Benchmark& sweep(std::string name, Sweep points);
  Benchmark& sweep(std::string name, std::function<Sweep(const Machine&)> points);

  // The sweeps that run when none is named. Without this, the axes' defaults do.
  Benchmark& default_run(std::vector<std::string> sweeps);

  // Leaves the benchmark out of its suite's default run.
  Benchmark& on_request();

  // Points for which this is false cannot exist, and are not planned.
  Benchmark& only_if(PointRule possible);

  // Cases that differ only along `axis` run side by side, and are shown against `reference`.
  Benchmark& compare(std::string axis, Value reference);

  // Lets GPUBENCH_VARIANT add values to the axis `variant`; the body must set up for a value that
  // it does not know. `operands` tells `gpubench list` what such a variant is given: see
  // Case::operands.
  Benchmark& takes_variants(std::string operands);

  // Cases with this value are skipped, with the reason, where the need is not met.
  Benchmark& needs(std::string axis, Value value, Need need);
  Benchmark& needs(Need need);

  // The body also works where Case::on_host() is true. Without this, it is skipped there.
  Benchmark& also_on_host();

  // The body never uses one, so a run of such benchmarks alone does not look for one.
  Benchmark& uses_no_gpu();

  // The body runs in this many MPI processes at once, each on a GPU of its own if there are enough;
  // 0 is an ordinary case. Rank 0 reports. A sample is the slowest rank's time, by the host's
  // clock.
  Benchmark& in_processes(std::function<int(const Point&)> count);

  Benchmark& sampling(Sampling settings);

  // Raise it when the work changes, so that old times are not held against the new ones.
  Benchmark& revision(int number);

 private:
  Definition* definition_;  // owned by the registry
};

}  // namespace gpubench
