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

// What one call must do at the least, whatever the kernel really does.
struct Work {
  std::int64_t read = 0;  // bytes
  std::int64_t written = 0;
  std::int64_t flops = 0;
  std::int64_t items = 0;
  std::int64_t transferred = 0;        // bytes between host and GPU
  std::string_view flop_type = "f32";  // picks the ceiling: fp8, f16, bf16, f32, f64 or other
};

enum class Better { neither, higher, lower };

struct CallTime {
  double median_us;
  double mean_us;
  double best_us;
};

struct Candidate {
  std::string name;
  std::function<void(Stream)> call;
};

// The member templates are defined in case_templates.hpp, which launches kernels.
class Case {
 public:
  virtual ~Case() = default;

  // Axes and place
  virtual const Value& value(std::string_view axis) const = 0;
  std::int64_t integer(std::string_view axis) const { return value(axis).integer(); }
  double real(std::string_view axis) const { return value(axis).real(); }
  const std::string& text(std::string_view axis) const { return value(axis).text(); }
  virtual Place place() const = 0;
  bool on_host() const { return place().on_host; }
  virtual Placement placement() const = 0;  // for bodies that use several GPUs or processes

  // Generators. Each depends on --seed and on how many the body has made before it.
  virtual RandomBits random_bits() = 0;
  Uniform uniform(float low, float high) { return {random_bits(), low, high}; }
  Normal normal(float mean, float deviation) { return {random_bits(), mean, deviation}; }

  // Buffers, which last until the case ends. A case that they do not fit is skipped, and one whose
  // call writes outside them fails.
  template <class T, class Generator>
  Buffer<T> input(std::int64_t size, Generator generator,
                  Memory memory = Memory::local);  // must not change
  template <class T>
  Buffer<T> output(std::int64_t size, Memory memory = Memory::local);  // poisoned before each call
  template <class T, class Generator>
  Buffer<T> in_place(std::int64_t size, Generator generator);  // refilled before each call, untimed
  template <class T = std::byte>
  Buffer<T> scratch(std::int64_t size);  // zeroed once

  // The same, with a name for messages.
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

  // Skips at once, with the exact figure, unless buffers of this total size will fit.
  virtual void reserve(std::int64_t bytes) = 0;

  // What an added variant is given; by default, the inputs and outputs in the order of their
  // making.
  template <class... Operands>
  void operands(Operands... given) {
    operands_ = {std::any(std::move(given))...};
  }

  // Checks. They run on the first call, and on every later one whose outputs differ, so they must
  // bear being run many times. Each output needs one that can fail. The tolerance is T's default.
  // Against reference(index), which runs where the data lives.
  template <class T, class Reference>
  void expect(Buffer<T> values, Reference reference, std::optional<Tolerance> tolerance = {});
  // Against reference(row, column), on 64 rows: the first, the last, and random ones between.
  template <class T, class Reference>
  void expect_sampled_rows(Buffer<T> values, std::int64_t row_length, Reference reference,
                           std::optional<Tolerance> tolerance = {});
  // Against what another variant's call leaves in the same output or in-place buffer.
  template <class T>
  void expect_same_as(Buffer<T> values, std::function<void(Stream)> other,
                      std::optional<Tolerance> tolerance = {});
  template <class T>
  void expect_same_as(Buffer<T> values, std::function<void()> other,
                      std::optional<Tolerance> tolerance = {}) {
    expect_same_as(values, [call = std::move(other)](Stream) { call(); }, tolerance);
  }
  // Any other.
  virtual void check(std::string subject, std::function<Findings()> evaluate) = 0;

  // Runs the checks once more, untimed, with `input` made by another generator. The references
  // must then read the buffer, not its first generator.
  template <class T, class Generator>
  void also_check_with(std::string description, Buffer<T> input, Generator generator);

  // State
  virtual void before_each(std::function<void()> hook) = 0;   // untimed, ahead of the eviction
  virtual void before_check(std::function<void()> hook) = 0;  // earlier, for checked calls alone
  virtual void rotate_through(std::int64_t turns) = 0;        // sampling ends on whole rotations
  virtual std::int64_t turn() const = 0;

  // Costly, unchanging set-up, made once and shared with later cases. The key is per type.
  template <class T, class... Arguments>
  T& memo(const std::string& key, Arguments&&... arguments) {
    const auto make = [&] {
      return Allocation(new T(std::forward<Arguments>(arguments)...),
                        [](void* made) { delete static_cast<T*>(made); });
    };
    return *static_cast<T*>(remembered(typeid(T).name() + (":" + key), make));
  }

  // Reporting
  virtual void work(Work work) = 0;
  virtual void counter(std::string name, double value, std::string unit, Better better) = 0;
  virtual void note(std::string text) = 0;  // a fact that is no number
  virtual void warn(std::string text) = 0;
  virtual void peer_line(std::string text) = 0;  // for --peer-csv
  virtual void goal(bool is_met) = 0;            // a miss keeps the figures, and is exit code 1
  [[noreturn]] virtual void skip(std::string reason) = 0;

  // For long work outside measure(), which would otherwise be taken for a hang.
  virtual void progress(std::string phase) = 0;

  // Replaces the benchmark's sampling defaults for this case.
  virtual void sampling(Sampling settings) = 0;

  // After measuring, for counters that derive from the time. Nothing if no time was taken.
  virtual std::optional<CallTime> call_time() const = 0;

  // Measuring: the body ends with one of these.
  // Work queued on the stream, timed by device events; on the host, by its clock.
  void measure(std::function<void(Stream)> call) { measure_fastest({{"", std::move(call)}}); }
  // The same, for a call that launches on the default stream.
  void measure(const std::function<void()>& call) {
    measure([&](Stream) { call(); });
  }
  // Checks and times each, and reports the fastest.
  virtual void measure_fastest(const std::vector<Candidate>& candidates) = 0;
  // A call that waits for its own work, timed by the host's clock.
  virtual void measure_blocking(std::function<void()> call) = 0;
  // Work that runs once and returns its own samples, in µs: as many as --iters asks, if it does.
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
