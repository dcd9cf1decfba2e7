// Uses every call that the manual of the release af88b7d shows, and every header that it lists.
#include <cmath>

#include <gpubench/gpubench.hpp>
#include <gpubench/kernels/softmax/softmax.hpp>
#include <gpubench/ranks.hpp>
#include <gpubench/yardsticks.hpp>
#if defined(GPUBENCH_COMPILES_KERNELS)
#include <gpubench/gpu/launch.hpp>
#include <gpubench/gpu/relaxed.hpp>
#include <gpubench/gpu/warp.hpp>
#include <gpubench/gpu/words.hpp>
#endif

namespace {

using gpubench::Buffer;
using gpubench::Case;
using gpubench::Stream;

#if defined(GPUBENCH_COMPILES_KERNELS)
__global__ void square_kernel(const float* x, float* y, std::int64_t n) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) {
    y[i] = x[i] * x[i];
  }
}

// On the default stream.
void square(Case& c) {
  const std::int64_t n = c.integer("n");
  const auto x = c.input<float>(n, c.uniform(-1, 1));
  const auto y = c.output<float>(n);
  c.work({.read = x.bytes(), .written = y.bytes()});
  c.expect(y, [=] GPUBENCH_HOST_DEVICE(std::int64_t i) { return double{x[i]} * x[i]; });
  c.measure([&] { square_kernel<<<(n + 255) / 256, 256>>>(x.data(), y.data(), n); });
  gpubench::gpu::check_launch("squaring");
}

GPUBENCH("released", "square", square)
    .axis("n", gpubench::powers_of_two(10, 14, 4))
    .needs(gpubench::a_gpu());

void with_kernels(Case& c, Buffer<float> x, Buffer<float> y) {
  const gpubench::softmax::Shape shape{c.integer("batch"), c.integer("V")};
  c.measure([&](Stream stream) { gpubench::softmax::safe(x.data(), y.data(), shape, stream); });
}

GPUBENCH_VARIANT("softmax", "forward", "released", with_kernels);
#endif

template <class T>
void scale(gpubench::Place place, Buffer<T> from, Buffer<T> to) {
  gpubench::for_each(place, from.size(),
                     [=] GPUBENCH_HOST_DEVICE(std::int64_t i) { to[i] = FACTOR * from[i]; });
}

template <class T>
void checks(Case& c) {
  const std::int64_t length = c.integer("length");
  const std::int64_t size = c.integer("rows") * length;
  c.reserve(2 * size * std::int64_t{sizeof(T)});
  const auto x = c.input<T>(size, c.normal(0, static_cast<float>(c.real("spread"))));
  const auto y = c.output<T>(size);
  c.work({.read = x.bytes(), .written = y.bytes(), .flops = size, .items = size});
  const auto twice = [=] GPUBENCH_HOST_DEVICE(std::int64_t i) { return FACTOR * x[i]; };
  const auto twice_at = [=] GPUBENCH_HOST_DEVICE(std::int64_t row, std::int64_t column) {
    return FACTOR * x[row * length + column];
  };
  const std::string& how = c.text("how");
  if (how == "reference") {
    c.expect(y, twice, gpubench::Tolerance{1e-6, 0});
    c.also_check_with("large values", x, c.uniform(100, 200));
  } else if (how == "rows") {
    c.expect_sampled_rows(y, length, twice_at, gpubench::default_tolerance<T>);
  } else if (how == "same") {
    c.expect_same_as(y, [&] { scale(c.place(), x, y); });
  } else {
    c.check("products", [&] { return gpubench::verify(c.place(), y, twice); });
  }
  c.measure([&](Stream stream) { scale({c.on_host(), stream}, x, y); });
}

GPUBENCH_TEMPLATE("released", "checks", checks, gpubench::types<float, double>("dtype"))
    .describe("Each way of checking")
    .axis("rows", {100}, {.most = 1e6})
    .axis("length", gpubench::range(7, 8))
    .axis("spread", {1.5}, {.implied = 1.5})
    .axis("how", {"reference", "rows", "same", "check"})
    .axis("variant", {"own"})
    .sweep("shapes",
           gpubench::table({"rows", "length"}, {{3, 5}}) +
               gpubench::zip(gpubench::over("rows", {70}), gpubench::over("length", {2})) *
                   gpubench::over("how", {"rows"}))
    .default_run({"shapes"})
    .only_if([](const gpubench::Point& point) { return point["rows"].integer() != 13; })
    .compare("variant", "own")
    .takes_variants("Buffer<dtype> x, Buffer<dtype> y")
    .sampling({.iters = 6})
    .revision(2)
    .also_on_host();

template <class T>
void added(Case& c, Buffer<T> x, Buffer<T> y) {
  c.measure([&] { scale(c.place(), x, y); });
}

GPUBENCH_VARIANT("released", "checks", "added", added<float>).also_on_host();
GPUBENCH_VARIANT("released", "checks", "added", added<double>).also_on_host();

void state(Case& c) {
  const auto first = c.uniform(1, 2);
  const auto y = c.in_place<float>(1000, first);
  const auto workspace = c.scratch<float>(1000);
  int& uses = c.memo<int>("uses");
  c.rotate_through(2);
  c.before_each([&] { uses += static_cast<int>(c.turn()); });
  c.before_check([&] { gpubench::set_bytes(c.place(), workspace.data(), 0, workspace.bytes()); });
  c.expect(y, [=] GPUBENCH_HOST_DEVICE(std::int64_t i) { return FACTOR * first(i); });
  c.measure_blocking([&] { scale(c.place(), y, y); });
  const double sum = gpubench::fold(
      c.place(), y.size(), 0.0, [=] GPUBENCH_HOST_DEVICE(std::int64_t i) { return double{y[i]}; },
      gpubench::Sum{});
  c.counter("sum", sum, "", gpubench::Better::neither);
  c.note("a note");
}

GPUBENCH("released", "state", state).also_on_host();

void yardsticks(Case& c) {
  const auto from = c.input<std::uint8_t>(4099, c.random_bits());
  if (c.text("kind") == "read") {
    gpubench::measure_read(c, from);
  } else {
    gpubench::measure_copy(c, c.output<std::uint8_t>(from.size()), from);
  }
}

GPUBENCH("released", "yardsticks", yardsticks).axis("kind", {"read", "copy"}).also_on_host();

void own_clock(Case& c) {
  static gpubench::Library library("the C maths library", {"libm.so.6"});
  if (library.problem() || c.placement().ranks->count() != 1) {
    c.skip("it needs its library, and one process");
  }
  const double time_us = library.get<double(double)>("sqrt")(25);
  c.check("roots", [&] { return gpubench::Findings{.checked = 1, .wrong = time_us == 5 ? 0 : 1}; });
  c.measure_itself([&](auto) { return std::vector{time_us}; });
}

GPUBENCH("released", "own_clock", own_clock).uses_no_gpu();

}  // namespace
