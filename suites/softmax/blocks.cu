// The benchmark softmax/blocks: one of the kernels behind `portable`, with its launch parameters as
// axes for `gpubench tune`.
#include "kernels/softmax/paths.hpp"
#include "suites/softmax/reference.hpp"
#include "suites/softmax/rows.hpp"

namespace gpubench::softmax {
namespace {

// A word for each block of a row, and one more. Aligning a row to cache lines may add a block.
std::int64_t exchange_words(std::int64_t length, BlocksPlan plan) {
  constexpr std::int64_t floats_per_pack = 4;
  return length / (floats_per_pack * plan.packs_per_thread * plan.threads) + 3;
}

template <class T>
void blocks(Case& c) {
  constexpr std::int64_t max_words = 256;
  const Shape shape = shape_of(c);
  const BlocksPlan plan{.packs_per_thread = static_cast<int>(c.integer("packs")),
                        .threads = static_cast<int>(c.integer("threads")),
                        .read_attempts = static_cast<int>(c.integer("read_attempts"))};
  const std::int64_t words = exchange_words(shape.length, plan);
  if (words > max_words) {
    c.skip("a row would need too many blocks");
  }
  const std::int64_t count = shape.rows * shape.length;
  const auto x = c.input<T>("x", count, logits_for(c));
  const auto y = c.output<T>("y", count);
  const auto scratch = c.scratch<std::uint64_t>(shape.rows * words);
  c.work({.read = x.bytes(), .written = y.bytes(), .items = count});
  c.check("probabilities", [&] {
    return reference::check_softmax(c.place(), x.data(), y.data(), shape,
                                    reference::tolerance<T>(1));
  });
  if constexpr (built_for_gpu) {
    c.measure([&](Stream stream) {
      in_blocks<T>(x.data(), y.data(), shape, plan, scratch.data(), stream);
    });
  }
}

bool has_whole_warps(const Point& point) {
  return point["threads"].integer() % (built_backend == Backend::hip ? 64 : 32) == 0;
}

GPUBENCH("softmax", "blocks", blocks<float>)
    .describe("An f32 softmax whose rows are shared between blocks, for gpubench tune")
    .axis("batch", {288}, batch_domain)
    .axis("V", {default_length}, length_domain)
    .axis("packs", {8}, {.choices = {1, 2, 4, 8}})
    .axis("threads", {1024}, {.choices = range(256, 1024, 32)})
    .axis("read_attempts", {512}, {.choices = {64, 512}})
    .only_if(has_whole_warps)
    .on_request();

}  // namespace
}  // namespace gpubench::softmax
