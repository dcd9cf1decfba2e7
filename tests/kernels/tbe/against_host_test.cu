// Each pass against its twin on the CPU, at dims that give groups of every size.
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include <gpubench/detail/integers.hpp>
#include <gpubench/generators.hpp>

#include "kernels/tbe/arithmetic.hpp"
#include "kernels/tbe/host.hpp"
#include "kernels/tbe/tbe.hpp"
#include "tests/kernels/guarded.hpp"

namespace gpubench::tbe {
namespace {

using Bytes = std::vector<char>;

enum class Passes { plain, tuned, step };

constexpr int table_rows = 150;
constexpr int bags_per_table = 9;

void on_this_thread(std::int64_t count,
                    const std::function<void(std::int64_t, std::int64_t)>& work) {
  work(0, count);
}

Bytes random_elements(Type type, std::int64_t count, std::uint64_t seed) {
  Bytes bytes(count * bytes_of(type));
  with_type({bytes.data(), type}, [&]<class T>(T* data) {
    for (std::int64_t i = 0; i < count; ++i) {
      data[i] = static_cast<T>(Uniform{{seed}, -1, 1}(i));
    }
  });
  return bytes;
}

// Sums in another order may differ a little, and may then round to a neighbour.
void expect_close(const void* on_gpu, Bytes expected, Type type) {
  const float step = type == Type::f32 ? 1e-5F : (type == Type::f16 ? 0x1p-10F : 0x1p-7F);
  with_type({expected.data(), type}, [&]<class T>(T* data) {
    const std::vector<T> actual =
        download(static_cast<const T*>(on_gpu), expected.size() / sizeof(T));
    for (std::size_t i = 0; i < actual.size(); ++i) {
      const auto value = static_cast<float>(data[i]);
      ASSERT_NEAR(static_cast<float>(actual[i]), value, 1e-4F + step * std::abs(value)) << i;
    }
  });
}

// Tables and a request on the host. Bags have from none to `longest` ids, half of them hot.
struct Problem {
  Problem(const std::vector<int>& dims, const auto& stride_of, int longest, Pooling pooling) {
    tables.common_factor = dims[0];
    for (const int dim : dims) {
      const int stride = stride_of(tables.count++, dim);
      each.push_back({elements, static_cast<Key>(tables.total_rows), table_rows, dim, stride,
                      tables.total_dim});
      elements += std::int64_t{table_rows} * stride;
      tables.total_rows += table_rows;
      tables.total_dim += dim;
      tables.largest_stride = std::max(tables.largest_stride, stride);
      tables.common_factor = std::gcd(tables.common_factor, dim);
    }
    for (int bag = 0; bag < tables.count * bags_per_table; ++bag) {
      offsets.push_back(offsets.back() + bag * 4 % bags_per_table * longest / (bags_per_table - 1));
    }
    for (int i = 0; i < offsets.back(); ++i) {
      ids.push_back(static_cast<int>(RandomBits{1}(i) % (i % 2 == 0 ? 2 : table_rows)));
      weights.push_back(Uniform{{2}, 0.5F, 1}(i));
    }
    tables.each = each.data();
    request = {.ids = ids.data(),
               .offsets = offsets.data(),
               .is_wide = false,
               .weights = pooling == Pooling::mean ? weights.data() : nullptr,
               .batch = bags_per_table,
               .id_count = offsets.back(),
               .pooling = pooling};
    outputs =
        pooling == Pooling::none ? request.id_count * dims[0] : bags_per_table * tables.total_dim;
  }

  // The same bags, of which the first table has fewer and the last one more.
  void vary_batch_by_table() {
    starts = {{0, 0}};
    for (int table = 0; table < tables.count; ++table) {
      const int end = (table + 1) * bags_per_table - (table + 1 < tables.count ? 4 : 0);
      const std::int64_t size = std::int64_t{end - starts.back().bag} * each[table].dim;
      starts.push_back({starts.back().output_element + size, end});
    }
    request.starts = starts.data();
    request.batch = starts.back().bag;
    if (request.pooling != Pooling::none) {
      outputs = static_cast<int>(starts.back().output_element);
    }
  }

  std::vector<Table> each;
  std::vector<TableStart> starts;
  std::vector<int> ids;
  std::vector<int> offsets{0};
  std::vector<float> weights;
  std::int64_t elements = 0;
  int outputs = 0;
  Tables tables;
  Request request;
};

class EmbeddingAgainstHost : public ArraysTest {
 protected:
  Tables tables_on_gpu(const Problem& problem, const Bytes& weights) {
    Tables tables = problem.tables;
    tables.each = upload(problem.each);
    tables.weights.data = upload(weights);
    return tables;
  }

  Request request_on_gpu(const Problem& problem) {
    Request request = problem.request;
    request.ids = upload(problem.ids);
    request.offsets = upload(problem.offsets);
    request.weights = request.weights == nullptr ? nullptr : upload(problem.weights);
    request.starts = request.starts == nullptr ? nullptr : upload(problem.starts);
    return request;
  }

  // One that holds some of the request's rows.
  void add_cache(Tables& tables, const Request& request) {
    const Type type = tables.weights.type;
    tables.cache = {1,
                    zeros<Key>(Cache::ways),
                    zeros<std::uint32_t>(Cache::ways),
                    {zeros<float>(std::size_t{Cache::ways} * tables.largest_stride), type}};
    clear_cache(tables.cache, nullptr);
    fill_cache(tables, request, 1, {}, zeros<unsigned long long>(1),
               zeros<char>(cache_scratch_bytes(tables.cache, request.id_count)), nullptr);
  }

  void train(Passes passes, const Tables& tables, const Request& request, Elements output,
             Elements gradient, const Optimizer& optimizer) {
    void* const scratch = upload(Bytes(backward_scratch_bytes(tables, request.id_count), 0x7b));
    if (passes == Passes::plain) {
      forward_plain(tables, request, output, nullptr);
      backward_plain(tables, request, gradient, optimizer, scratch, nullptr);
    } else if (passes == Passes::tuned) {
      forward_tuned(tables, request, output, nullptr);
      backward_tuned(tables, request, gradient, optimizer, scratch, nullptr);
    } else {
      TunedStep step(tables, scratch);
      step.forward(request, output, nullptr);
      step.backward(gradient, optimizer, nullptr);
    }
  }

  void expect_training_right(const std::vector<int>& dims, Type type, int longest, Pooling pooling,
                             Optimizer optimizer, bool varies_batch = false) {
    SCOPED_TRACE(testing::Message() << "dim " << dims[0] << ", type " << static_cast<int>(type));
    const int unit = row_alignment / bytes_of(type);
    Problem problem(
        dims, [=](int, int dim) { return divide_up(dim, unit) * unit; }, longest, pooling);
    if (varies_batch) {
      problem.vary_batch_by_table();
    }
    const Bytes weights = random_elements(type, problem.elements, 3);
    Bytes gradient = random_elements(type, problem.outputs, 4);
    Bytes output(gradient.size());
    Bytes updated = weights;
    Bytes state(sizeof(float) * (optimizer.method == Method::adagrad ? problem.elements
                                                                     : problem.tables.total_rows));
    problem.tables.weights = {updated.data(), type};
    optimizer.state = reinterpret_cast<float*>(state.data());
    host::forward(problem.tables, problem.request, {output.data(), type}, on_this_thread);
    host::backward(problem.tables, problem.request, {gradient.data(), type}, optimizer,
                   on_this_thread);

    const Request request = request_on_gpu(problem);
    for (const auto& [passes, has_cache] : {std::pair(Passes::plain, false),
                                            {Passes::plain, true},
                                            {Passes::tuned, false},
                                            {Passes::step, true}}) {
      SCOPED_TRACE(testing::Message()
                   << "passes " << static_cast<int>(passes) << ", cache " << has_cache);
      Tables tables = tables_on_gpu(problem, weights);
      const Elements gpu_output{upload(gradient), type};
      optimizer.state = zeros<float>(state.size() / sizeof(float));
      if (has_cache) {
        add_cache(tables, request);
      }
      train(passes, tables, request, gpu_output, {upload(gradient), type}, optimizer);
      if (has_cache) {
        flush_cache(tables, {}, nullptr);
      }
      expect_close(gpu_output.data, output, type);
      expect_close(tables.weights.data, updated, type);
      expect_close(optimizer.state, state, Type::f32);
    }
  }

  // A table in each format, with a third of the rows pruned.
  void expect_inference_right(int dim, int longest, Pooling pooling) {
    SCOPED_TRACE(testing::Message() << "dim " << dim << ", bags of up to " << longest);
    const std::vector formats{RowFormat::i8, RowFormat::i4, RowFormat::i2, RowFormat::fp8,
                              RowFormat::f16};
    const auto stride_of = [&](int table, int columns) {
      return divide_up(row_bytes(formats[table], columns), row_alignment) * row_alignment;
    };
    Problem problem(std::vector(formats.size(), dim), stride_of, longest, pooling);
    // As f16, fp8 or a header, such bytes are less than 2 in size.
    Bytes rows(problem.elements);
    std::ranges::generate(rows, [i = 0]() mutable { return RandomBits{5}(i++) & 0xbf; });
    for (int table = 0; table < 3; ++table) {
      for (Key row = 0; row < table_rows; ++row) {
        const Table& of = problem.each[table];
        rows[of.element_of(of.first_key + row) + 1] &= 0x1f;  // and a scale less than 2^-7
      }
    }
    std::vector<int> row_of_key(problem.tables.total_rows);
    std::ranges::generate(row_of_key,
                          [i = 0]() mutable { return ++i % 3 == 0 ? pruned : i * 7 % table_rows; });
    problem.tables.weights.data = rows.data();
    Bytes output(sizeof(float) * problem.outputs);
    host::inference({problem.tables, dim, formats.data(), row_of_key.data()}, problem.request,
                    {output.data()}, on_this_thread);

    const QuantisedTables quantised{tables_on_gpu(problem, rows), dim, upload(formats),
                                    upload(row_of_key)};
    for (const auto pass : {inference_plain, inference_tuned}) {
      void* const gpu_output = upload(Bytes(output.size(), 0x7b));
      pass(quantised, request_on_gpu(problem), {gpu_output}, nullptr);
      expect_close(gpu_output, output, Type::f32);
    }
  }
};

TEST_F(EmbeddingAgainstHost, GroupsOfEverySize) {
  for (const int dim : {4, 40, 128, 256, 264}) {
    expect_training_right({dim}, Type::f32, 90, Pooling::sum, {.method = Method::rowwise_adagrad});
  }
  expect_training_right({max_dim}, Type::f32, 3, Pooling::sum, {.method = Method::rowwise_adagrad});
}

TEST_F(EmbeddingAgainstHost, EveryTypePoolingAndOptimizer) {
  for (const Type type : {Type::f32, Type::f16, Type::bf16}) {
    expect_training_right({72, 8}, type, 40, Pooling::mean, {.method = Method::adagrad});
    expect_training_right({520}, type, 9, Pooling::sum, {.method = Method::rowwise_adagrad});
    expect_training_right({37, 300, 3}, type, 5, Pooling::sum,
                          {.decay = Decay::decoupled, .weight_decay = 0.5F});
    expect_training_right(
        {19, 19}, type, 30, Pooling::none,
        {.method = Method::rowwise_adagrad, .decay = Decay::l2, .weight_decay = 0.5F});
  }
}

TEST_F(EmbeddingAgainstHost, ABatchForEachTable) {
  expect_training_right({72, 8, 21}, Type::f16, 40, Pooling::mean, {}, true);
  expect_training_right({8, 40}, Type::f32, 5, Pooling::sum, {.method = Method::rowwise_adagrad},
                        true);
  expect_training_right({16, 16}, Type::bf16, 9, Pooling::none, {}, true);
}

TEST_F(EmbeddingAgainstHost, InferenceInEveryFormat) {
  expect_inference_right(5, 90, Pooling::sum);
  expect_inference_right(128, 4, Pooling::mean);
  expect_inference_right(530, 12, Pooling::sum);
  expect_inference_right(44, 6, Pooling::none);
}

}  // namespace
}  // namespace gpubench::tbe
