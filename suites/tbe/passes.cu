#include "suites/tbe/axes.hpp"
#include "suites/tbe/backward_reference.hpp"
#include "suites/tbe/forward_reference.hpp"

namespace gpubench::tbe {
namespace {

// For added variants: returns the request of the current call.
std::function<Request()> current_request(const Case& c, const Embeddings& embeddings) {
  return [&] { return embeddings.request(c.turn()); };
}

bool is_added_variant(const Case& c) {
  return c.text("variant") != "plain" && c.text("variant") != "tuned";
}

void forward(Case& c) {
  Embeddings embeddings(c, false);
  Elements output{.type = embeddings.workload.output};
  output.data = with_type(output, [&]<class T>(T* /*type*/) -> void* {
    const Buffer<T> buffer = c.output<T>("pooled rows", embeddings.dense_size());
    c.check("outputs", [&, buffer] {
      return reference::check_forward(c.place(), embeddings, c.turn(), buffer);
    });
    return buffer.data();
  });
  c.work(embeddings.work(1));
  c.operands(embeddings.tables, current_request(c, embeddings), output);
  if (is_added_variant(c) && c.text("placement") == "cached") {
    c.skip("filling the cache is part of the call, and an added variant cannot do it");
  }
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
    optimizer_.state = state_.data();
    fill(c.place(), state_, initial_state_);
  }

  void run() {
    declare_checks();
    declare_work();
    case_.operands(embeddings_.tables, current_request(case_, embeddings_), gradient_,
                   static_cast<const Optimizer*>(&optimizer_));
    // In training the forward pass would have filled the cache, and drawn other random bits.
    case_.before_each([this] {
      optimizer_.rounding.seed = RandomBits{optimizer_.rounding.seed}(0);
      embeddings_.load_cache(case_.turn(), optimizer_.rounding);
    });
    if (case_.on_host()) {
      case_.measure([this](Stream) {
        host::backward(embeddings_.tables, embeddings_.request(case_.turn()), gradient_, optimizer_,
                       split_rows);
      });
    } else {
      measure_on_gpu();
    }
    embeddings_.report(2);
  }

 private:
  void measure_on_gpu() {
    if constexpr (built_for_gpu) {
      const auto bytes = static_cast<std::int64_t>(
          backward_scratch_bytes(embeddings_.tables, embeddings_.id_count()));
      void* const scratch = case_.scratch(bytes).data();
      if (!is_added_variant(case_)) {
        case_.counter("scratch", static_cast<double>(bytes) / 0x1p20, "MiB", Better::lower);
      }
      const auto pass = case_.text("variant") == "tuned" ? backward_tuned : backward_plain;
      case_.measure([&](Stream stream) {
        pass(embeddings_.tables, embeddings_.request(case_.turn()), gradient_, optimizer_, scratch,
             stream);
      });
    }
  }

  void declare_work() {
    const Distinct distinct = embeddings_.pool.distinct();
    const bool is_rowwise = optimizer_.method == Method::rowwise_adagrad;
    const std::int64_t state_bytes =
        state_.size() == 0 ? 0 : 4 * (is_rowwise ? distinct.rows : distinct.elements);
    Work work = embeddings_.work(2);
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
      .axis("rounding", {"nearest"}, {.choices = {"nearest", "stochastic"}});
}

GPUBENCH_HANDLE =
    declare_pass("forward", forward)
        .takes_variants("tbe::Tables, std::function<tbe::Request()>, tbe::Elements output")
        .describe(
            "Looks up and pools bags of rows; pooling=none takes neither weighted nor mixed dims");
GPUBENCH_HANDLE =
    declare_pass(
        "backward", [](Case& c) { Backward(c).run(); }, add_optimizer_axes)
        .takes_variants(
            "tbe::Tables, std::function<tbe::Request()>, tbe::Elements gradient, "
            "const tbe::Optimizer*")
        .describe("Groups the ids, sums each row's gradients and updates it in place");

}  // namespace
}  // namespace gpubench::tbe
