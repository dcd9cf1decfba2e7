// A running case, as the package's `Case` drives it. Memory crosses as addresses.
#include <gpubench/detail/statistics.hpp>

#include "python/native/bindings.hpp"
#include "python/native/compare.hpp"
#include "src/worker/case/running_case.hpp"
#include "src/worker/checks/elements.hpp"

namespace gpubench::python {
namespace {

using Address = std::uintptr_t;

void* pointer_to(Address address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

Address address_of(const void* pointer) {
  return reinterpret_cast<Address>(pointer);
}

BufferView view_of(const Elements& elements, BufferRole role, std::string name) {
  constexpr std::array types{ElementType::f16,     ElementType::bf16,    ElementType::f32,
                             ElementType::f64,     ElementType::other,   ElementType::other,
                             ElementType::integer, ElementType::integer, ElementType::other};
  return {role,
          elements.size,
          elements.element_bytes,
          types.at(static_cast<std::size_t>(elements.number)),
          elements.data,
          std::move(name)};
}

// A BaseException, which carries the end of a case through the body's frames.
nb::handle case_ended_type;

class PythonCase {
 public:
  explicit PythonCase(RunningCase& running) : running_(&running) {}

  RunningCase& running() const {
    if (running_ == nullptr) {
      throw std::logic_error("this case has ended");
    }
    return *running_;
  }

  Place place() const { return running().place(); }

  // What ends a case is kept here, so that a body cannot swallow it. The body's own exceptions and
  // its misuse of the case reach it as ordinary ones.
  template <class Action>
  auto guarded(const Action& action) {
    try {
      return action();
    } catch (const nb::python_error&) {
      throw;
    } catch (const std::logic_error&) {
      throw;
    } catch (...) {
      ending_ = std::current_exception();
    }
    PyErr_SetNone(case_ended_type.ptr());
    throw nb::python_error();
  }

  // Some checks take an exception for an answer, so Ctrl-C is raised again by every later call.
  template <class... Arguments>
  nb::object call(nb::handle function, Arguments... arguments) {
    rethrow_interruption();
    try {
      return function(arguments...);
    } catch (const nb::python_error& error) {
      if (ending_ && error.matches(case_ended_type)) {
        std::rethrow_exception(std::exchange(ending_, nullptr));
      }
      if (error.matches(PyExc_KeyboardInterrupt)) {
        is_interrupted_ = true;
      }
      throw;
    }
  }

  void rethrow_interruption() const {
    if (is_interrupted_) {
      PyErr_SetNone(PyExc_KeyboardInterrupt);
      throw nb::python_error();
    }
  }

  std::function<void()> hook(nb::callable function) {
    return [this, held = std::move(function)] { call(held); };
  }

  Filler filler(std::optional<nb::callable> function) {
    if (!function) {
      return {};
    }
    return [this, held = std::move(*function)](void* data) { call(held, address_of(data)); };
  }

  std::uint64_t digest(const std::vector<std::pair<Address, std::int64_t>>& spans) {
    std::vector<ByteRange> ranges;
    ranges.reserve(spans.size());
    for (const auto& [address, bytes] : spans) {
      ranges.push_back({pointer_to(address), bytes});
    }
    if (!digester_) {
      digester_.emplace(place());
    }
    return (*digester_)(ranges);
  }

  // Returns the host's median time for the fastest call, in µs.
  double measure(const std::vector<std::pair<std::string, nb::callable>>& calls, bool is_blocking) {
    constexpr std::size_t max_timed_calls = 10'000;
    std::map<std::string, std::vector<double>> host_us;
    std::vector<Candidate> candidates;
    candidates.reserve(calls.size());
    for (const auto& entry : calls) {
      candidates.push_back({entry.first, [this, &entry, &times = host_us[entry.first]](Stream) {
                              const double start_s = system_clock().now_s();
                              call(entry.second);
                              if (times.size() < max_timed_calls) {
                                times.push_back((system_clock().now_s() - start_s) * 1e6);
                              }
                            }});
    }
    if (is_blocking) {
      running().measure_blocking([&] { candidates.front().call({}); });
    } else {
      running().measure_fastest(candidates);
    }
    rethrow_interruption();
    const std::optional<Method>& method = running().measured().method;
    return median_of(host_us.at(method ? method->candidate : calls.front().first));
  }

  std::optional<double> launches() const {
    const CaseResult& result = running().measured();
    if (!result.method || result.method->timer != "kernel") {
      return result.method ? result.method->launches : std::nullopt;
    }
    double sum = 0;
    for (const KernelRecord& kernel : result.kernels) {
      sum += kernel.launches;
    }
    return sum;
  }

  // Returns what has ended the case early, if anything has.
  std::exception_ptr close() {
    running_ = nullptr;
    digester_.reset();
    return std::exchange(ending_, nullptr);
  }

 private:
  RunningCase* running_;
  std::optional<Digester> digester_;
  std::exception_ptr ending_;
  bool is_interrupted_ = false;
};

using CaseClass = nb::class_<PythonCase>;

// Binds a function of the case, under PythonCase::guarded().
template <class Result, class... Arguments>
void define(CaseClass& type, const char* name, Result (*function)(PythonCase&, Arguments...)) {
  type.def(name, [function](PythonCase& self, Arguments... arguments) {
    return self.guarded([&] { return function(self, std::forward<Arguments>(arguments)...); });
  });
}

void bind_facts(CaseClass& type) {
  type.def_prop_ro("gpu", [](PythonCase& c) { return c.running().context().record().index; })
      .def_prop_ro("stream", [](PythonCase& c) { return address_of(c.place().stream); })
      .def_prop_ro("params", [](PythonCase& c) { return dict_of(c.running().measured().params); })
      .def_prop_ro("turn", [](PythonCase& c) { return c.running().turn(); })
      .def_prop_ro("checks", [](PythonCase& c) { return c.running().context().settings.check; })
      .def_prop_ro("launches", &PythonCase::launches)
      .def_prop_rw(
          "varies_inputs", [](PythonCase& c) { return c.running().context().varies_inputs; },
          [](PythonCase& c, bool varies) { c.running().context().varies_inputs = varies; })
      .def("random_key", [](PythonCase& c) { return c.running().random_bits()(0); });
}

void bind_memory(CaseClass& type) {
  define(
      type, "allocate",
      +[](PythonCase& c, std::int64_t bytes) { return allocate(c.place(), bytes, 1); });
  define(type, "reserve", +[](PythonCase& c, std::int64_t bytes) { c.running().reserve(bytes); });
  define(type, "wait", +[](PythonCase& c) { c.running().context().device->wait(); });
  define(
      type, "copy", +[](PythonCase& c, Address to, Address from, std::size_t bytes) {
        if (bytes > 0) {
          copy_and_wait(c.place(), pointer_to(to), pointer_to(from), bytes);
        }
      });
  define(
      type, "set_bytes", +[](PythonCase& c, Address to, std::uint8_t value, std::size_t bytes) {
        set_bytes(c.place(), pointer_to(to), value, bytes);
      });
  define(
      type, "digest",
      +[](PythonCase& c, const std::vector<std::pair<Address, std::int64_t>>& spans) {
        return c.digest(spans);
      });
  define(
      type, "is_constant", +[](PythonCase& c, const Elements& values) {
        BufferView all_but_last = view_of(values, BufferRole::input, "");
        return --all_but_last.size < 1 ||
               !first_difference(c.place(), all_but_last,
                                 static_cast<char*>(values.data) + values.element_bytes);
      });
  define(
      type, "add_output", +[](PythonCase& c, std::string name, const Elements& layout) {
        const BufferView view = view_of(layout, BufferRole::output, std::move(name));
        return address_of(c.running().buffers().add(view, Memory::local, {}).data);
      });
  type.def(
      "borrow",
      [](PythonCase& c, BufferRole role, std::string name, const Elements& elements,
         std::int64_t band_bytes, std::optional<nb::callable> fill) {
        c.running().buffers().borrow(view_of(elements, role, std::move(name)), band_bytes,
                                     c.filler(std::move(fill)));
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  define(
      type, "change_role", +[](PythonCase& c, Address input, BufferRole role) {
        c.running().buffers().change_role(pointer_to(input), role);
      });
  define(
      type, "allow_caching",
      +[](PythonCase& c, Address input) { c.running().allow_caching(pointer_to(input)); });
}

void bind_checks(CaseClass& type) {
  define(
      type, "compare",
      +[](PythonCase& c, const Elements& values, RowSample sample, const Elements& reference,
          double relative, double absolute) {
        return compare(c.place(), values, sample, reference, {relative, absolute});
      });
  define(
      type, "scale_error",
      +[](PythonCase& c, const Elements& values, RowSample sample, const Elements& reference,
          double limit) {
        const ScaleError error = scale_error(c.place(), values, sample, reference, limit);
        return std::pair(error.share, error.effective_count);
      });
  define(
      type, "ordinary_size", +[](PythonCase& c, const Elements& values) {
        const OrdinarySize size =
            ordinary_size([&](double limit) { return magnitudes_up_to(c.place(), values, limit); });
        return std::pair(size.rms, size.limit);
      });
  define(
      type, "add_expectation", +[](PythonCase& c, const Elements& values, nb::callable judge) {
        c.running().add_check({"elements",
                               [&c, held = std::move(judge)](std::int64_t max_elements) {
                                 return nb::cast<Findings>(c.call(held, max_elements));
                               },
                               view_of(values, BufferRole::output, "")});
      });
  define(
      type, "add_check", +[](PythonCase& c, nb::callable raise_if_wrong) {
        c.running().check("", [judge = c.hook(std::move(raise_if_wrong))] {
          judge();
          return Findings{.checked = 1};
        });
      });
  define(
      type, "add_reference_call", +[](PythonCase& c, nb::callable call) {
        c.running().checks().reference_calls.push_back(c.hook(std::move(call)));
      });
  define(
      type, "add_extra_input",
      +[](PythonCase& c, std::string description, Address input, nb::callable fill) {
        c.running().checks().add_extra_input(std::move(description),
                                             c.running().buffers().holding(pointer_to(input)),
                                             c.filler(std::move(fill)));
      });
  // `release` is told the next call's poison. It returns the spans to fill with it, and what keeps
  // them allocated until that is queued.
  define(
      type, "returns_result", +[](PythonCase& c, nb::callable fetch, nb::callable release) {
        using Spans = std::vector<std::pair<Address, std::int64_t>>;
        ReturnedResult returned;
        returned.fetch = c.hook(std::move(fetch));
        returned.release = [&c, held = std::move(release)](Poison byte,
                                                           const ReturnedResult::Poisoner& poison) {
          const nb::object spans_and_owners = c.call(held, static_cast<int>(byte));
          for (const auto& [address, bytes] : nb::cast<Spans>(spans_and_owners[0])) {
            poison({pointer_to(address), bytes});
          }
        };
        c.running().returns_result(std::move(returned));
      });
}

template <bool IsSameStep>
void report_progress(PythonCase& c, std::string detail, bool may_compile, bool on_other_inputs) {
  c.running().listener()({.phase = on_other_inputs ? Phase::varying_inputs : Phase::other,
                          .detail = std::move(detail),
                          .may_compile = may_compile,
                          .is_same_step = IsSameStep});
}

void bind_reporting(CaseClass& type) {
  define(
      type, "work",
      +[](PythonCase& c, std::int64_t read, std::int64_t written, std::int64_t flops,
          std::int64_t items, std::int64_t transferred, const std::string& flop_type) {
        c.running().work({read, written, flops, items, transferred, flop_type});
      });
  define(
      type, "counter",
      +[](PythonCase& c, std::string name, double value, std::string unit, Better better) {
        c.running().counter(std::move(name), value, std::move(unit), better);
      });
  define(type, "note", +[](PythonCase& c, std::string text) { c.running().note(std::move(text)); });
  define(type, "warn", +[](PythonCase& c, std::string text) { c.running().warn(std::move(text)); });
  define(type, "goal", +[](PythonCase& c, bool is_met) { c.running().goal(is_met); });
  define(type, "skip", +[](PythonCase& c, std::string why) { c.running().skip(std::move(why)); });
  define(type, "progress", report_progress<false>);
  define(type, "activity", report_progress<true>);
  define(
      type, "call_time", +[](PythonCase& c) {
        const std::optional<CallTime> time = c.running().call_time();
        return time ? std::optional(std::tuple(time->median_us, time->mean_us, time->best_us))
                    : std::nullopt;
      });
}

void bind_measuring(CaseClass& type) {
  define(
      type, "before_each",
      +[](PythonCase& c, nb::callable hook) { c.running().before_each(c.hook(std::move(hook))); });
  define(
      type, "before_check",
      +[](PythonCase& c, nb::callable hook) { c.running().before_check(c.hook(std::move(hook))); });
  define(
      type, "rotate_through",
      +[](PythonCase& c, std::int64_t turns) { c.running().rotate_through(turns); });
  define(
      type, "sampling",
      +[](PythonCase& c, const Sampling& settings) { c.running().sampling(settings); });
  define(type, "uses_own_stream", +[](PythonCase& c) { c.running().uses_own_stream(); });
  define(
      type, "make_early_call", +[](PythonCase& c, nb::callable call, bool on_other_inputs) {
        c.running().make_early_call(c.hook(std::move(call)), on_other_inputs);
      });
  define(
      type, "measure",
      +[](PythonCase& c, const std::vector<std::pair<std::string, nb::callable>>& calls,
          bool is_blocking) { return c.measure(calls, is_blocking); });
}

void bind_values(nb::module_& module) {
  nb::enum_<BufferRole>(module, "Role")
      .value("input", BufferRole::input)
      .value("output", BufferRole::output)
      .value("in_place", BufferRole::in_place)
      .value("scratch", BufferRole::scratch);
  nb::enum_<Better>(module, "Better")
      .value("neither", Better::neither)
      .value("higher", Better::higher)
      .value("lower", Better::lower);
  nb::enum_<Number>(module, "Number")
      .value("f16", Number::f16)
      .value("bf16", Number::bf16)
      .value("f32", Number::f32)
      .value("f64", Number::f64)
      .value("e4m3", Number::e4m3)
      .value("e5m2", Number::e5m2)
      .value("signed", Number::signed_integer)
      .value("unsigned", Number::unsigned_integer)
      .value("other", Number::other);
  nb::class_<Elements>(module, "Elements")
      .def("__init__",
           [](Elements* self, Address data, std::int64_t size, std::size_t bytes, Number number) {
             new (self) Elements{pointer_to(data), size, bytes, number};
           });
  nb::class_<RowSample>(module, "RowSample").def(nb::init<std::int64_t, std::uint64_t>());
  module.def("sampled_rows", sampled_rows);
  nb::class_<Findings>(module, "Findings").def_ro("wrong", &Findings::wrong);
  nb::class_<Allocation>(module, "Allocation").def_prop_ro("address", [](const Allocation& memory) {
    return address_of(memory.get());
  });
  module.def("band_bytes_for", band_bytes_for);
}

}  // namespace

void bind_case(nb::module_& module) {
  case_ended_type = PyErr_NewException("gpubench._native.CaseEnded", PyExc_BaseException, nullptr);
  module.attr("CaseEnded") = case_ended_type;
  bind_values(module);
  CaseClass type(module, "Case");
  bind_facts(type);
  bind_memory(type);
  bind_checks(type);
  bind_reporting(type);
  bind_measuring(type);
}

void run_python_body(Case& running, nb::handle body) {
  using Outcome = std::optional<std::tuple<std::string, std::string, std::string>>;
  const nb::object owner = nb::cast(PythonCase(dynamic_cast<RunningCase&>(running)));
  auto& python_case = nb::cast<PythonCase&>(owner);
  Outcome outcome;
  try {
    outcome = nb::cast<Outcome>(body(owner));
  } catch (const nb::python_error& error) {
    if (!error.matches(case_ended_type)) {
      python_case.close();
      throw;
    }
  }
  if (const std::exception_ptr ending = python_case.close()) {
    std::rethrow_exception(ending);
  }
  if (outcome) {
    const auto& [status, code, reason] = *outcome;
    throw CaseEnded{enum_named<Status>("status", status), code, reason};
  }
}

}  // namespace gpubench::python
