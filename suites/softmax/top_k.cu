// The benchmark softmax/topk.
#include <algorithm>

#include <gpubench/yardsticks.hpp>

#include "kernels/softmax/host.hpp"
#include "suites/softmax/reference.hpp"
#include "suites/softmax/rows.hpp"

namespace gpubench::softmax {
namespace {

// The axis `rows`: inputs on which a selection may be slow.
enum class RowKind { random, sorted, reversed, constant, masked };

const Values row_kinds{"random", "sorted", "reversed", "constant", "masked"};  // in that order

RowKind row_kind_of(const Case& c) {
  return static_cast<RowKind>(std::ranges::find(row_kinds, c.value("rows")) - row_kinds.begin());
}

struct RowsOfKind {
  RowKind kind;
  Normal logits;
  std::int64_t length;

  GPUBENCH_HOST_DEVICE float operator()(std::int64_t i) const {
    if (kind == RowKind::random) {
      return logits(i);
    }
    const std::int64_t row = i / length;
    const std::int64_t column = i - row * length;
    if (kind == RowKind::masked) {  // as under a grammar, which allows few tokens
      constexpr std::uint64_t allowed = 20;
      const bool is_allowed = logits.bits(i) % length < allowed || column == length - 1;
      return is_allowed ? logits(i) : -HUGE_VALF;
    }
    const float slope =
        kind == RowKind::constant ? 0.0F : (kind == RowKind::sorted ? 32.0F : -32.0F);
    return logits(row) + slope * (static_cast<float>(column) / static_cast<float>(length) - 0.5F);
  }
};

// y is null for the fused variant.
template <class T>
void run_on_host(const T* x, T* y, TopK top, Shape shape) {
  over_host_threads(shape, [&](std::int64_t first, Shape part) {
    const std::int64_t offset = first * shape.length;
    const TopK of_part{top.probabilities + first * top.k, top.positions + first * top.k, top.k};
    if (y == nullptr) {
      host::top_k_fused(x + offset, of_part, part);
    } else {
      host::top_k_unfused(x + offset, y + offset, of_part, part);
    }
  });
}

template <class T>
void measure_on_gpu(Case& c, const T* x, T* y, TopK top, Shape shape) {
  void* scratch = c.scratch(static_cast<std::int64_t>(scratch_bytes(shape))).data();
  c.measure([&](Stream stream) {
    if (y == nullptr) {
      top_k_fused(x, top, shape, scratch, stream);
    } else {
      top_k_unfused(x, y, top, shape, scratch, stream);
    }
  });
}

template <class T>
void top_k(Case& c) {
  const Shape shape = shape_of(c);
  const std::string& variant = c.text("variant");
  const std::int64_t count = shape.rows * shape.length;
  const std::int64_t bytes = count * std::int64_t{sizeof(T)};
  c.reserve(variant == "unfused" ? 2 * bytes : bytes);
  const auto x = c.input<T>("x", count, RowsOfKind{row_kind_of(c), logits_for(c), shape.length});
  if (variant == "read") {
    c.work({.read = bytes, .items = count});
    measure_read(c, x);
    return;
  }
  const std::int64_t k = c.integer("k");
  const auto probabilities = c.output<float>("probabilities", shape.rows * k);
  const auto positions = c.output<std::int32_t>("positions", shape.rows * k);
  const TopK top{probabilities.data(), positions.data(), static_cast<int>(k)};
  T* y = variant == "unfused" ? c.scratch<T>(count).data() : nullptr;
  c.work({.read = bytes, .written = probabilities.bytes() + positions.bytes(), .items = count});
  c.check("positions",
          [&] { return reference::check_top_positions(c.place(), x.data(), top, shape); });
  // The unfused variant takes its probabilities from y, where they are rounded to T.
  const Tolerance tolerance =
      y == nullptr ? reference::tolerance<float>() : reference::tolerance<T>();
  c.check("probabilities", [&] {
    return reference::check_top_probabilities(c.place(), x.data(), top, shape, tolerance);
  });
  also_check_hard_rows(c, x, shape);
  if (c.on_host()) {
    c.measure([&](Stream) { run_on_host(x.data(), y, top, shape); });
  } else if constexpr (built_for_gpu) {
    measure_on_gpu(c, x.data(), y, top, shape);
  }
}

GPUBENCH_TEMPLATE("softmax", "topk", top_k, types<float, bf16, f16>("dtype"))
    .describe("The k largest probabilities of each row, and their positions; k is at most V")
    .defaults("dtype", {"f32"})
    .axis("batch", {default_batch}, batch_domain)
    .axis("V", {default_length}, length_domain)
    .axis("k", {5}, {.most = max_k})
    .axis("rows", {"random"}, {.choices = row_kinds, .implied = "random"})
    .axis("variant", {"unfused", "tuned", "read"})
    .only_if([](const Point& point) { return point["k"].integer() <= point["V"].integer(); })
    .sweep("k", over("k", {1, 5, 8, 16, 32, 50, 64}))
    .sweep("rows", over("rows", row_kinds))
    .compare("variant", "read")
    .takes_variants("Buffer<dtype> x, Buffer<float> probabilities, Buffer<int32_t> positions")
    .on_request()
    .also_on_host();

}  // namespace
}  // namespace gpubench::softmax
