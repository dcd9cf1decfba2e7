// One benchmark at one point of its axes: what a body sets up, checks and measures with.
#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

#include <gpubench/benchmark.hpp>
#include <gpubench/detail/buffer_view.hpp>
#include <gpubench/findings.hpp>
#include <gpubench/generators.hpp>
#include <gpubench/memory.hpp>

namespace gpubench {

struct Placement;  // in ranks.hpp

// What one call must do at the least, whatever the kernel really does. The rates and the share of
// the ceiling in the table come from it.
struct Work {
  std::int64_t read = 0;  // bytes
  std::int64_t written = 0;
  std::int64_t flops = 0;
  std::int64_t items = 0;
  std::int64_t transferred = 0;        // bytes between host and GPU
  std::string_view flop_type = "f32";  // picks the ceiling: fp8, f16, bf16, f32, f64 or other
};

// Which way a counter improves. `compare` judges only those that have a direction.
enum class Better { neither, higher, lower };

// Of one call, in microseconds. best_us is the shortest sample.
struct CallTime {
  double median_us;
  double mean_us;
  double best_us;
};

// One of the calls that Case::measure_fastest() chooses among.
struct Candidate {
  std::string name;
  std::function<void(Stream)> call;
};

// The argument of a benchmark's body, which runs once for each case. The body makes buffers,
// declares checks and work, and ends by measuring a call. An exception that leaves it fails the
// case, and the run goes on.
//
// The member templates are defined in case_templates.hpp, which launches kernels.
class Case {
 public:
  virtual ~Case() = default;

  // The case's value on an axis. These four throw std::invalid_argument if there is no such axis,
  // or its values are of another kind.
  virtual const Value& value(std::string_view axis) const = 0;
  std::int64_t integer(std::string_view axis) const { return value(axis).integer(); }
  double real(std::string_view axis) const { return value(axis).real(); }
  const std::string& text(std::string_view axis) const { return value(axis).text(); }

  // Where the case runs: on the host, or on a GPU and which stream of it.
  virtual Place place() const = 0;
  bool on_host() const { return place().on_host; }

  // The GPUs and processes of a body that uses several.
  virtual Placement placement() const = 0;

  // A new generator, for input() and in_place(). Its numbers depend only on --seed and on how many
  // generators the body has made before it.
  virtual RandomBits random_bits() = 0;

  // The same, of floats from `low` to `high`.
  Uniform uniform(float low, float high) { return {random_bits(), low, high}; }

  // The same, of normally distributed floats.
  Normal normal(float mean, float deviation) { return {random_bits(), mean, deviation}; }

  // Buffers have `size` elements, are aligned to 256 bytes and last until the case ends. The case
  // is skipped if they do not fit in memory, and fails if its call writes outside them.
  //
  // An input: element i is generator(i), converted to T. The case fails if a call changes it.
  template <class T, class Generator>
  Buffer<T> input(std::int64_t size, Generator generator, Memory memory = Memory::local);

  // An output. It is filled with poison before each call, so an element that the call leaves out
  // fails its check.
  template <class T>
  Buffer<T> output(std::int64_t size, Memory memory = Memory::local);

  // A buffer that the call reads and changes. It is refilled before each call, untimed.
  template <class T, class Generator>
  Buffer<T> in_place(std::int64_t size, Generator generator);

  // Working memory. It is zeroed once, and keeps its contents from call to call.
  template <class T = std::byte>
  Buffer<T> scratch(std::int64_t size);

  // The same four, with a name that messages use.
  template <class T, class Generator>
  Buffer<T> input(std::string name, std::int64_t size, Generator generator,
                  Memory memory = Memory::local);
  template <class T>
  Buffer<T> output(std::string name, std::int64_t size, Memory memory = Memory::local);
  template <class T, class Generator>
  Buffer<T> in_place(std::string name, std::int64_t size, Generator generator);
  template <class T = std::byte>
  Buffer<T> scratch(std::string name, std::int64_t size);

  // Some untimed calls are given other values in their inputs, to find cached results. This exempts
  // an input that calls are meant to keep parts of, such as a table behind a software cache.
  virtual void allow_caching(const void* input) = 0;

  // Skips the case unless this many more bytes are free. Call it before making several large
  // buffers, so that the message can say how much they need together.
  virtual void reserve(std::int64_t bytes) = 0;

  // Sets the arguments that a variant from GPUBENCH_VARIANT gets after the Case. By default they
  // are the input, output and in-place buffers, in the order in which they were made.
  template <class... Operands>
  void operands(Operands... given) {
    operands_ = {std::any(std::move(given))...};
  }

  // Checks are declared before measuring, and each output needs one that can fail. They run on the
  // first call and on every later one whose outputs differ, so they must bear being run many times.
  // Without a `tolerance`, default_tolerance<T> applies.
  //
  // Compares element i with reference(i), a GPUBENCH_HOST_DEVICE function.
  template <class T, class Reference>
  void expect(Buffer<T> values, Reference reference, std::optional<Tolerance> tolerance = {});

  // For a costly reference: compares only 64 rows with reference(row, column). They are the first,
  // the last, and random ones between. Throws std::invalid_argument unless `values` holds whole
  // rows.
  template <class T, class Reference>
  void expect_sampled_rows(Buffer<T> values, std::int64_t row_length, Reference reference,
                           std::optional<Tolerance> tolerance = {});

  // Compares with what `other`, such as a library's call, leaves in the same buffer.
  template <class T>
  void expect_same_as(Buffer<T> values, std::function<void(Stream)> other,
                      std::optional<Tolerance> tolerance = {});
  template <class T>
  void expect_same_as(Buffer<T> values, std::function<void()> other,
                      std::optional<Tolerance> tolerance = {}) {
    expect_same_as(values, [call = std::move(other)](Stream) { call(); }, tolerance);
  }

  // Any other check. `subject` says in the plural what it counts, as in "row sums". verify() makes
  // Findings from a buffer and a reference.
  virtual void check(std::string subject, std::function<Findings()> evaluate) = 0;

  // Adds an untimed call, with all the checks, for which `input` is filled by another generator.
  // Use it for inputs that are hard but not typical, such as huge values; a failure names the
  // `description`. References must then read the buffer, not the generator that first filled it.
  template <class T, class Generator>
  void also_check_with(std::string description, Buffer<T> input, Generator generator);

  // Runs `hook` before every call, untimed, and before the cache is evicted.
  virtual void before_each(std::function<void()> hook) = 0;

  // Runs `hook` only before calls that are checked, and before the hook of before_each(). Use it to
  // reset state that builds up from call to call, such as an optimizer's weights.
  virtual void before_check(std::function<void()> hook) = 0;

  // For a body with several inputs that take turns. turn() then counts from 0 to turns - 1 and
  // starts again; the call and its checks read it. Each turn gets equally many samples.
  virtual void rotate_through(std::int64_t turns) = 0;
  virtual std::int64_t turn() const = 0;

  // A T that is constructed once for each key, and shared with later cases. Use it for costly
  // set-up that no call changes, such as a library's handle. Memos are dropped between cases if
  // memory runs out.
  template <class T, class... Arguments>
  T& memo(const std::string& key, Arguments&&... arguments) {
    const auto make = [&] {
      return Allocation(new T(std::forward<Arguments>(arguments)...),
                        [](void* made) { delete static_cast<T*>(made); });
    };
    return *static_cast<T*>(remembered(typeid(T).name() + (":" + key), make));
  }

  // Declares the bytes, flops and items of one call. Throws std::invalid_argument for an unknown
  // flop_type.
  virtual void work(Work work) = 0;

  // Records a figure beside the time, in a column of its own. Throws std::invalid_argument unless
  // it is finite.
  virtual void counter(std::string name, double value, std::string unit, Better better) = 0;

  // Records a fact that is no number.
  virtual void note(std::string text) = 0;

  // Records a reason to doubt the result, and prints it.
  virtual void warn(std::string text) = 0;

  // The case's line in the file of --peer-csv, for a suite that replaces another program.
  virtual void peer_line(std::string text) = 0;

  // Says whether the case met a target of its own. A miss keeps the figures, and is exit code 1.
  virtual void goal(bool is_met) = 0;

  // Ends the case as skipped. It throws something that is no std::exception; do not catch that.
  [[noreturn]] virtual void skip(std::string reason) = 0;

  // Shows what long set-up is doing. A case that is silent for 120 s counts as hung.
  virtual void progress(std::string phase) = 0;

  // Replaces the benchmark's sampling defaults for this case.
  virtual void sampling(Sampling settings) = 0;

  // The time, after measuring, for counters that derive from it. Empty if none was taken, as under
  // --check-only.
  virtual std::optional<CallTime> call_time() const = 0;

  // A body calls exactly one of the measure functions.
  //
  // Checks and times `call`, which queues its work on the given stream and does not wait for it. On
  // the host it does the work, and the host's clock times it.
  void measure(std::function<void(Stream)> call) { measure_fastest({{"", std::move(call)}}); }
  // The same, for a call that launches on the default stream.
  void measure(const std::function<void()>& call) {
    measure([&](Stream) { call(); });
  }

  // Checks and times each candidate, and reports the fastest; the result names it as
  // method.candidate. All must be right. Use it for a yardstick that has several implementations.
  virtual void measure_fastest(const std::vector<Candidate>& candidates) = 0;

  // For a call that waits for its own work, as one on several GPUs must. The host's clock times it.
  virtual void measure_blocking(std::function<void()> call) = 0;

  // For work that runs once and times itself, such as an epoch of training. It returns its samples
  // in microseconds: `iters` of them, if that is given.
  using SelfTimed = std::function<std::vector<double>(std::optional<std::int64_t> iters)>;
  virtual void measure_itself(const SelfTimed& work) = 0;

 protected:
  // Allocates the buffer and returns its address. `fill` is empty for outputs and scratch.
  virtual void* add_buffer(detail::BufferView layout, Memory memory, detail::Filler fill) = 0;
  // `evaluate` judges at most the given number of elements.
  virtual void add_expectation(std::string subject, detail::BufferView values,
                               std::function<Findings(std::int64_t)> evaluate) = 0;
  virtual void add_extra_input(std::string description, const void* data, detail::Filler fill) = 0;
  virtual void add_reference_call(const void* result, std::function<void()> call_and_keep) = 0;
  virtual void* remembered(const std::string& key, const std::function<Allocation()>& make) = 0;
  const std::vector<std::any>& offered_operands() const { return operands_; }

 private:
  template <class T>
  Buffer<T> make_buffer(detail::BufferRole role, std::string name, std::int64_t size, Memory memory,
                        detail::Filler fill = {});

  std::vector<std::any> operands_;
};

}  // namespace gpubench
