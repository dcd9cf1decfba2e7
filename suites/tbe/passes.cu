// The training benchmarks: forward, backward, and a step of both.
#include "suites/tbe/axes.hpp"
#include "suites/tbe/backward_reference.hpp"
#include "suites/tbe/forward_reference.hpp"

namespace gpubench::tbe {
namespace {

bool is_added_variant(const Case& c) {
  return c.text("variant") != "plain" && c.text("variant") != "tuned";
}

void skip_added_variant_with_cache(Case& c) {
  if (is_added_variant(c) && c.text("placement") == "cached") {
    c.skip("filling the cache is part of the call, and an added variant cannot do it");
  }
}

// From the generator of the weights, and not from the table, which a step changes.
struct SumInitialRows {
  InitialWeight weight;

  GPUBENCH_HOST_DEVICE reference::Estimate operator()(const reference::Term* begin,
                                                      const reference::Term* end,
                                                      std::int64_t column) const {
    return reference::sum_of(begin, end, column, weight);
  }
};

void forward(Case& c) {
  Embeddings embeddings(c, false);
  const Elements output =
      reference::checked_output(c, embeddings, SumInitialRows{embeddings.initial});
  c.work(embeddings.work(1, 0));
  c.operands(embeddings.tables, embeddings.current_request(), output);
  skip_added_variant_with_cache(c);
  [[maybe_unused]] const bool is_tuned = c.text("variant") == "tuned";
  c.measure([&]([[maybe_unused]] Stream stream) {
    const Request request = embeddings.request(c.turn());
    if (c.on_host()) {
      host::forward(embeddings.tables, request, output, split_rows);
    } else if constexpr (built_for_gpu) {
      embeddings.load_cache(c.turn(), {});
      (is_tuned ? forward_tuned : forward_plain)(embeddings.tables, request, output, stream);
    }
  });
  embeddings.report(1);
}

// The backward pass and its checks, alone or after a forward pass.
class Backward {
 public:
  explicit Backward(Case& c) : case_(c), embeddings_(c, true), initial_state_(c.uniform(0.01F, 1)) {
    gradient_.data = with_type(gradient_, [&]<class T>(T* /*type*/) -> void* {
      return c.input<T>("gradient", embeddings_.dense_size(), c.normal(0, 1)).data();
    });
    const std::string& method = c.text("optimizer");
    optimizer_.rounding = {c.text("rounding") == "stochastic", c.random_bits().key};
    if (method == "adagrad") {
      optimizer_.method = Method::adagrad;
      state_ = embeddings_.allocate_like_tables([&](Memory memory) {
        return c.output<float>("optimizer state", embeddings_.layout.elements, memory);
      });
    } else if (method == "rowwise_adagrad") {
      optimizer_.method = Method::rowwise_adagrad;
      state_ = c.output<float>("optimizer state", embeddings_.tables.total_rows);
    }
    if (c.text("decay") != "none") {
      optimizer_.decay = c.text("decay") == "l2" ? Decay::l2 : Decay::decoupled;
      optimizer_.weight_decay = static_cast<float>(c.real("weight_decay"));
    }
    optimizer_.state = state_.data();
    fill(c.place(), state_, initial_state_);
  }

  void run_alone() {
    declare_checks();
    declare_work(0);
    case_.operands(embeddings_.tables, embeddings_.current_request(), gradient_,
                   static_cast<const Optimizer*>(&optimizer_));
    // In training the forward pass would have filled the cache.
    case_.before_each([this] {
      draw_rounding_seed();
      embeddings_.load_cache(case_.turn(), optimizer_.rounding);
    });
    if (case_.on_host()) {
      case_.measure([this](Stream) { backward_on_host(); });
    } else if constexpr (built_for_gpu) {
      void* const scratch = make_scratch();
      const auto pass = case_.text("variant") == "tuned" ? backward_tuned : backward_plain;
      case_.measure([&](Stream stream) {
        pass(embeddings_.tables, request(), gradient_, optimizer_, scratch, stream);
      });
    }
    embeddings_.report(2);
  }

  void run_after_forward() {
    const Tables& tables = embeddings_.tables;
    const Elements output =
        reference::checked_output(case_, embeddings_, SumInitialRows{embeddings_.initial});
    declare_checks();
    declare_work(1);
    case_.operands(tables, embeddings_.current_request(), output, gradient_,
                   static_cast<const Optimizer*>(&optimizer_));
    skip_added_variant_with_cache(case_);
    case_.before_each([this] { draw_rounding_seed(); });
    if (case_.on_host()) {
      case_.measure([&](Stream) {
        host::forward(tables, request(), output, split_rows);
        backward_on_host();
      });
    } else if constexpr (built_for_gpu) {
      void* const scratch = make_scratch();
      const bool is_tuned = case_.text("variant") == "tuned";
      TunedStep tuned(tables, scratch);
      case_.measure([&](Stream stream) {
        embeddings_.load_cache(case_.turn(), optimizer_.rounding);
        if (is_tuned) {
          tuned.forward(request(), output, stream);
          tuned.backward(gradient_, optimizer_, stream);
        } else {
          forward_plain(tables, request(), output, stream);
          backward_plain(tables, request(), gradient_, optimizer_, scratch, stream);
        }
      });
    }
    embeddings_.report(3);
  }

 private:
  Request request() const { return embeddings_.request(case_.turn()); }

  void draw_rounding_seed() { optimizer_.rounding.seed = RandomBits{optimizer_.rounding.seed}(0); }

  void backward_on_host() const {
    host::backward(embeddings_.tables, request(), gradient_, optimizer_, split_rows);
  }

  void* make_scratch() {
    std::int64_t bytes = 0;
    if constexpr (built_for_gpu) {
      bytes = static_cast<std::int64_t>(
          backward_scratch_bytes(embeddings_.tables, embeddings_.id_count()));
    }
    if (!is_added_variant(case_)) {
      case_.counter("scratch", static_cast<double>(bytes) / 0x1p20, "MiB", Better::lower);
    }
    return case_.scratch(bytes).data();
  }

  void declare_work(int forward_passes) {
    const bool is_rowwise = optimizer_.method == Method::rowwise_adagrad;
    const std::int64_t states =
        is_rowwise ? embeddings_.distinct_rows() : embeddings_.distinct_elements();
    const std::int64_t state_bytes = state_.size() == 0 ? 0 : 4 * states;
    Work work = embeddings_.work(forward_passes, 1);
    if (work.transferred > 0 && !is_rowwise) {
      work.transferred += 2 * state_bytes;
    } else {
      work.read += state_bytes;
      work.written += state_bytes;
    }
    case_.work(work);
  }

  void declare_checks() {
    case_.before_check([this] {
      reference_.reset();
      embeddings_.reset();
      fill(case_.place(), state_, initial_state_);
    });
    const Workload& workload = embeddings_.workload;
    const Tolerance rounding =
        reference::rounding_error({workload.weights, workload.cache_type.value_or(Type::f32)},
                                  optimizer_.rounding.is_stochastic);
    case_.check("weights, of which those of updated rows were compared,",
                [=, this] { return check_weights(true, rounding); });
    case_.check("weights, of which those of untouched rows were compared,",
                [this] { return check_weights(false, {}); });
    if (state_.size() > 0) {
      case_.check("values of the optimizer's state", [this] {
        return verify(case_.place(), state_, reference::ExpectedState{step()}, Tolerance{});
      });
    }
  }

  Findings check_weights(bool of_touched, Tolerance tolerance) {
    return with_type(embeddings_.tables.weights, [&]<class T>(T* data) {
      const Buffer<T> weights(data, embeddings_.layout.elements);
      return verify(case_.place(), weights,
                    reference::ExpectedWeight<T>{step(), weights, of_touched}, tolerance);
    });
  }

  // Made on the first check after each call, which also writes the cached rows back.
  const reference::Step& step() {
    if (!reference_) {
      if constexpr (built_for_gpu) {
        if (embeddings_.is_cached()) {
          const Rounding other_bits{optimizer_.rounding.is_stochastic, ~optimizer_.rounding.seed};
          flush_cache(embeddings_.tables, other_bits, case_.place().stream);
        }
      }
      reference_.emplace(case_.place(), embeddings_, case_.turn(), gradient_, optimizer_,
                         initial_state_);
    }
    return reference_->step();
  }

  Case& case_;
  Embeddings embeddings_;
  Uniform initial_state_;  // not zero, so that a kernel which ignores the state is caught
  Elements gradient_{.type = embeddings_.workload.output};
  Optimizer optimizer_;
  Buffer<float> state_;
  std::optional<reference::BackwardReference> reference_;
};

void add_optimizer_axes(Benchmark& benchmark) {
  benchmark
      .axis("optimizer", {"rowwise_adagrad"}, {.choices = {"sgd", "adagrad", "rowwise_adagrad"}})
      .axis("rounding", {"nearest"}, {.choices = {"nearest", "stochastic"}})
      .axis("decay", {"none"},
            {.choices = {"none", "l2", "decoupled"},
             .aliases = {{"decouple", "decoupled"}},
             .implied = "none"})
      .axis("weight_decay", {0.1}, {.least = 0, .most = 1, .exists_if = [](const Point& point) {
                                      return point["decay"] != "none";
                                    }});
}

GPUBENCH_HANDLE =
    declare_pass("forward", Purpose::training, forward)
        .takes_variants("tbe::Tables, std::function<tbe::Request()>, tbe::Elements output")
        .describe(
            "Looks up and pools bags of rows; pooling=none takes neither weighted nor mixed dims");
GPUBENCH_HANDLE =
    declare_pass(
        "backward", Purpose::training, [](Case& c) { Backward(c).run_alone(); }, add_optimizer_axes)
        .takes_variants(
            "tbe::Tables, std::function<tbe::Request()>, tbe::Elements gradient, "
            "const tbe::Optimizer*")
        .describe("Groups the ids, sums each row's gradients and updates it in place");
GPUBENCH_HANDLE =
    declare_pass(
        "step", Purpose::training, [](Case& c) { Backward(c).run_after_forward(); },
        add_optimizer_axes)
        .takes_variants(
            "tbe::Tables, std::function<tbe::Request()>, tbe::Elements output, tbe::Elements "
            "gradient, const tbe::Optimizer*")
        .describe(
            "The forward pass and then the backward pass; tuned sorts the ids during the first");

}  // namespace
}  // namespace gpubench::tbe
