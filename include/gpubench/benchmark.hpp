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

// The machine that a run is planned for. Sweeps and needs may depend on it.
struct Machine {
  Backend backend = Backend::host;
  std::int64_t multiprocessors = 1;  // CPU threads on the host
  std::int64_t gpus = 0;
  std::int64_t processes = 1;  // that mpirun or srun started for this run
  std::string architecture{};  // such as sm_90 or gfx942

  bool is_host() const { return backend == Backend::host; }
};

// Something that a case cannot run without. unmet() says why this machine lacks it, or nothing if
// it has it. `reason_code` goes into the result of the skipped case.
struct Need {
  std::string reason_code;
  std::function<std::optional<std::string>(const Machine&)> unmet;
};

// Unmet on the host.
Need a_gpu();

// A handle on a registered benchmark. Its members never throw: a mistake in them is reported, with
// the benchmark's name, by every command that lists or runs benchmarks.
class Benchmark {
 public:
  using Body = std::function<void(Case&)>;

  // Registers the benchmark `suite`/`name`. Use GPUBENCH() for it.
  Benchmark(std::string suite, std::string name, Body body);

  // One line for `gpubench list`.
  Benchmark& describe(std::string summary);

  // Adds a parameter, whose default values are all numbers or all text. A case has one value on
  // each axis, and `domain` says which others --set may give it.
  Benchmark& axis(std::string name, Values defaults, Domain domain = {});

  // Replaces the defaults of a declared axis, as to run only one of its types unless others are
  // named.
  Benchmark& defaults(std::string_view axis, Values values);

  // Advice that ends the message for a value that the axis does not take.
  Benchmark& hint(std::string_view axis, std::string text);

  // Names a list of points for --sweep. The second form may depend on the machine.
  Benchmark& sweep(std::string name, Sweep points);
  Benchmark& sweep(std::string name, std::function<Sweep(const Machine&)> points);

  // The sweeps that run when none is named. Without this, the axes' defaults do.
  Benchmark& default_run(std::vector<std::string> sweeps);

  // Leaves the benchmark out of --suite. It runs when --benchmark, --sweep or --all asks for it.
  Benchmark& on_request();

  // Points for which this is false cannot exist, and are not planned.
  Benchmark& only_if(PointRule possible);

  // Cases that differ only along `axis` run side by side, and are shown against `reference`.
  Benchmark& compare(std::string axis, Value reference);

  // Lets GPUBENCH_VARIANT add values to the axis `variant`; the body must set up for a value that
  // it does not know. `operands` tells `gpubench list` what such a variant is given: see
  // Case::operands.
  Benchmark& takes_variants(std::string operands);

  // Skips cases where the need is not met: those with this value on the axis, or all of them.
  Benchmark& needs(std::string axis, Value value, Need need);
  Benchmark& needs(Need need);

  // Says that the body also works where Case::on_host() is true. Without this, it is skipped there.
  Benchmark& also_on_host();

  // Says that the body always runs on the host. A run of such benchmarks alone looks for no GPU.
  Benchmark& uses_no_gpu();

  // Runs the body in count(the case's point) MPI processes at once, each on a GPU of its own if
  // there are enough; 0 gives an ordinary case. A sample is the slowest rank's time, by the host's
  // clock. also_check_with() and expect_same_as() add calls, so if the call or a hook communicates,
  // every rank must use them equally often.
  Benchmark& in_processes(std::function<int(const Point&)> count);

  // Sets the benchmark's own defaults for sampling.
  Benchmark& sampling(Sampling settings);

  // Raise it when the work changes. `compare` then judges the time for each unit of declared work.
  Benchmark& revision(int number);

 private:
  Definition* definition_;  // owned by the registry
};

}  // namespace gpubench
