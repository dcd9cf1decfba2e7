// What one checked step of the suite cannot show: repeated runs, many steps, and bad ids.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <vector>

#include <gpubench/generators.hpp>
#include <gpubench/types.hpp>

#include "kernels/tbe/groups.hpp"
#include "kernels/tbe/tbe.hpp"
#include "tests/kernels/guarded.hpp"

namespace gpubench::tbe {
namespace {

constexpr int rows = 5000;
constexpr int dim = 72;
constexpr int batch = 600;
constexpr int bag = 7;

class Embedding : public ArraysTest {
 protected:
  template <class T>
  static std::vector<float> floats(const void* data, std::size_t count = std::size_t{rows} * dim) {
    const std::vector<T> values = download(static_cast<const T*>(data), count);
    return {values.begin(), values.end()};
  }

  Tables table_of(Elements weights) {
    const auto* each = make<Table>(1, [](std::int64_t) { return Table{0, 0, rows, dim, dim, 0}; });
    return {each, 1, rows, dim, dim, dim, weights, {}};
  }

  Tables random_table() {
    return table_of({make<float>(std::size_t{rows} * dim, Uniform{{1}, -1, 1})});
  }

  Request request_of(const auto& id, int length = bag) {
    return {.ids = make<std::int64_t>(std::size_t{batch} * length, id),
            .offsets = make<std::int64_t>(batch + 1, [=](std::int64_t i) { return i * length; }),
            .batch = batch,
            .id_count = batch * length};
  }

  // A few rows in most bags, and many in few.
  Request skewed_request(std::uint64_t seed, int length = bag) {
    return request_of([=](std::int64_t i) { return RandomBits{seed}(i) % (i % 2 == 0 ? 3 : rows); },
                      length);
  }

  Elements random_gradient() { return {make<float>(std::size_t{batch} * dim, Normal{{2}, 0, 1})}; }
  void* scratch_for(const Tables& tables) {
    return zeros<char>(backward_scratch_bytes(tables, batch * bag));
  }
};

TEST_F(Embedding, BackwardGivesTheSameBitsEveryTimeWhateverItsScratchHeld) {
  // The longest has the sort use every multiprocessor.
  for (const auto& [pass, length] :
       {std::pair(&backward_plain, bag), {backward_tuned, bag}, {backward_tuned, 1200}}) {
    const Request request = skewed_request(3, length);
    std::vector<float> first;
    for (int run = 0; run < 10; ++run) {
      const Tables tables = random_table();
      void* scratch = make<char>(backward_scratch_bytes(tables, request.id_count),
                                 [=](std::int64_t) { return run * 51; });
      pass(tables, request, random_gradient(),
           {.method = Method::rowwise_adagrad, .state = zeros<float>(rows)}, scratch, nullptr);
      const std::vector<float> weights = floats<float>(tables.weights.data);
      first = run == 0 ? weights : first;
      ASSERT_EQ(weights, first);
    }
    EXPECT_NE(first, floats<float>(random_table().weights.data));
  }
}

TEST_F(Embedding, StepsGiveTheBitsOfTheTwoPassesWithAGradientThatComesBetweenThem) {
  // The longest is too long for the sort that shares the forward pass's stream.
  for (const int length : {0, bag, 1200, 2000}) {
    const Tables apart = random_table();
    const Tables together = random_table();
    const Optimizer first{.method = Method::rowwise_adagrad, .state = zeros<float>(rows)};
    const Optimizer second{.method = Method::rowwise_adagrad, .state = zeros<float>(rows)};
    const std::size_t bytes = backward_scratch_bytes(apart, batch * length);
    void* const scratch = zeros<char>(bytes);
    TunedStep step(together, zeros<char>(bytes));
    const Elements output{zeros<float>(std::size_t{batch} * dim)};
    const Elements step_output{zeros<float>(std::size_t{batch} * dim)};
    const std::array requests{skewed_request(1, length), skewed_request(2, length)};
    // The output serves as the gradient.
    for (const Request& request : requests) {
      forward_tuned(apart, request, output, nullptr);
      backward_tuned(apart, request, output, first, scratch, nullptr);
    }
    for (const Request& request : requests) {
      step.forward(request, step_output, nullptr);
      step.backward(step_output, second, nullptr);
    }
    EXPECT_EQ(floats<float>(together.weights.data), floats<float>(apart.weights.data)) << length;
    EXPECT_EQ(floats<float>(second.state, rows), floats<float>(first.state, rows)) << length;
    EXPECT_EQ(floats<float>(apart.weights.data) == floats<float>(random_table().weights.data),
              length == 0);
  }
}

__global__ void count_threads_of_groups(int* counts, int groups) {
  if (group_index() < groups) {
    atomicAdd(counts + group_index(), 1);
  }
}

TEST_F(Embedding, AGridInLayersHasEachGroupOnce) {
  constexpr int groups = 1001;
  const dim3 block(8, 4);
  const dim3 grid = grid_for(groups, block, 100);
  int* const counts = zeros<int>(groups);
  gpu::launch(count_threads_of_groups, {grid, block}, counts, groups);
  EXPECT_GT(grid.z, 1U);
  EXPECT_EQ(floats<int>(counts, groups), std::vector<float>(groups, 8));
}

TEST(EmbeddingGrid, StaysWithinHipsLimitAlongX) {
  for (const dim3 block :
       {dim3(1, 128), dim3(32, 4), dim3(64, 2), dim3(192), dim3(max_group_size)}) {
    const dim3 grid = grid_for(max_ids, block);
    const std::int64_t groups = std::int64_t{grid.x} * grid.z * block.y;
    EXPECT_LT(std::int64_t{grid.x} * block.x, std::int64_t{1} << 32);
    EXPECT_GE(groups, max_ids);
    EXPECT_LT(groups, std::int64_t{1} << 31);
  }
}

TEST_F(Embedding, ASmallCacheChangesNothingOverManySteps) {
  const Tables direct = random_table();
  Tables cached = random_table();
  constexpr std::size_t slots = std::size_t{40} * Cache::ways;
  cached.cache = {40, zeros<Key>(slots), zeros<std::uint32_t>(slots), {zeros<float>(slots * dim)}};
  clear_cache(cached.cache, nullptr);
  auto* hits = zeros<unsigned long long>(1);
  void* cache_scratch = zeros<char>(cache_scratch_bytes(cached.cache, batch * bag));
  for (std::uint32_t step = 1; step <= 8; ++step) {
    const Request request = skewed_request(step);
    fill_cache(cached, request, step, {}, hits, cache_scratch, nullptr);
    for (const Tables& tables : {direct, cached}) {
      backward_tuned(tables, request, random_gradient(), {}, scratch_for(tables), nullptr);
    }
  }
  EXPECT_NE(floats<float>(cached.weights.data), floats<float>(direct.weights.data));
  flush_cache(cached, {}, nullptr);
  EXPECT_EQ(floats<float>(cached.weights.data), floats<float>(direct.weights.data));
  EXPECT_GT(floats<unsigned long long>(hits, 1)[0], 7 * batch * bag / 2);
}

TEST_F(Embedding, TheLeastRecentlyUsedRowsLeaveTheCache) {
  Tables tables = random_table();
  tables.cache = {
      1, zeros<Key>(32), zeros<std::uint32_t>(32), {zeros<float>(std::size_t{32} * dim)}};
  clear_cache(tables.cache, nullptr);
  std::uint32_t step = 0;
  for (const int first : {0, 100, 0, 200}) {
    fill_cache(tables, request_of([=](std::int64_t i) { return first + i % 16; }), ++step, {},
               zeros<unsigned long long>(1),
               zeros<char>(cache_scratch_bytes(tables.cache, batch * bag)), nullptr);
  }
  const std::vector<float> tags = floats<Key>(tables.cache.tags, 32);
  EXPECT_EQ(std::ranges::count_if(tags, [](float tag) { return tag < 16; }), 16);
  EXPECT_EQ(std::ranges::count_if(tags, [](float tag) { return tag >= 200 && tag < 216; }), 16);
}

TEST_F(Embedding, StochasticRoundingKeepsAStepThatRoundingToNearestLoses) {
  const auto mean_after_step = [&](bool is_stochastic) {
    const Tables tables = table_of(
        {make<f16>(std::size_t{rows} * dim, [](std::int64_t) { return 1.5F; }), Type::f16});
    const Elements gradient{make<float>(std::size_t{batch} * dim, [](std::int64_t) { return 1; })};
    backward_tuned(tables, request_of([](std::int64_t i) { return i; }), gradient,
                   {.rate = 0x1p-12F, .rounding = {is_stochastic, 5}}, scratch_for(tables),
                   nullptr);
    double sum = 0;
    for (const float weight : floats<f16>(tables.weights.data, std::size_t{batch} * bag * dim)) {
      sum += weight;
    }
    return sum / (batch * bag * dim);
  };
  EXPECT_EQ(mean_after_step(false), 1.5);
  EXPECT_NEAR(mean_after_step(true), 1.5 - 0x1p-12, 0x1p-18);
}

TEST_F(Embedding, CheckedIdsOutsideTheTableCountAndReadRowZero) {
  const Tables tables = random_table();
  Request bad = request_of([](std::int64_t i) { return i == 5 ? -1 : (i == 99 ? rows : i); });
  const Request mended = request_of([](std::int64_t i) { return i == 5 || i == 99 ? 0 : i; });
  for (const auto pass : {forward_plain, forward_tuned}) {
    const auto output_of = [&](const Request& request) {
      auto* output = zeros<float>(std::size_t{batch} * dim);
      pass(tables, request, {output}, nullptr);
      return floats<float>(output, std::size_t{batch} * dim);
    };
    bad.bad_ids = zeros<std::uint32_t>(1);
    EXPECT_EQ(output_of(bad), output_of(mended));
    EXPECT_GE(floats<std::uint32_t>(bad.bad_ids, 1)[0], 2);
  }
}

TEST_F(Embedding, ScratchStaysWithinItsLimitAtEveryDim) {
  constexpr int ids = 50'000'000;
  for (int stride = 4; stride <= max_dim; stride += 4) {
    const Tables tables{.total_rows = max_total_rows, .largest_stride = stride};
    ASSERT_LT(backward_scratch_bytes(tables, ids), std::size_t{64} * ids + (64 << 20)) << stride;
  }
}

}  // namespace
}  // namespace gpubench::tbe
