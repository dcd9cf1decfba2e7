#include "suites/tbe/axes.hpp"

#include <set>
#include <tuple>

#include <gpubench/error.hpp>

#include "suites/tbe/trace.hpp"

namespace gpubench::tbe {
namespace {

constexpr std::int64_t default_rows = 10'000'000;
constexpr std::int64_t default_batch = 13107;

PointRule is(const char* axis, const char* value) {
  return [=](const Point& point) {
    const Value* found = point.find(axis);
    return found != nullptr && *found == value;
  };
}

void add_table_axes(Benchmark& benchmark) {
  const Values types{"f16", "bf16", "f32"};
  benchmark.axis("tables", {1}, {.most = 1 << 16})
      .axis("rows", {default_rows}, {.most = 0x1p31 - 1, .host_limit = 1 << 14})
      .axis("dim", {256}, {.most = max_dim})
      .axis("mixed", {"no"}, {.choices = {"no", "dims", "rows", "both"}})
      .axis("weights", {"f16"}, {.choices = types})
      .axis("output", {"f16"}, {.choices = types})
      .axis("placement", {"device"},
            {.choices = {"device", "host", "cached"},
             .aliases = {{"hbm", "device"},
                         {"uvm", "host"},
                         {"managed", "host"},
                         {"managed_caching", "cached"}}})
      .axis("cache_dtype", {"f32"},
            {.choices = {"f32", "f16"}, .exists_if = is("placement", "cached")})
      .axis("cache_load", {0.2},
            {.least = 1e-9, .most = 1, .exists_if = is("placement", "cached")});
}

void add_request_axes(Benchmark& benchmark) {
  const PointRule generated = is("trace", "none");
  const PointRule varies = [=](const Point& point) {
    return generated(point) && point["lengths"] != "fixed";
  };
  benchmark.axis("trace", {"none"}, {.aliases = {{"none", "none"}}, .any_text = true})
      .axis("batch", {default_batch}, {.most = max_ids, .host_limit = 256, .exists_if = generated})
      .axis("bag", {55}, {.least = 0, .most = 1 << 24, .exists_if = generated})
      .axis("lengths", {"fixed"},
            {.choices = {"fixed", "normal", "uniform"}, .exists_if = generated})
      .axis("bag_spread", {20.0}, {.least = 0, .most = 1 << 24, .exists_if = varies})
      .axis("ids", {"zipf"}, {.choices = {"zipf", "power"}, .exists_if = generated})
      .axis("alpha", {1.0, 1.15}, {.least = 0, .most = 10, .exists_if = is("ids", "zipf")})
      .axis("q", {0.1}, {.least = 0.01, .most = 1e9, .exists_if = is("ids", "power")})
      .axis("s", {0.1}, {.least = 0, .most = 10, .exists_if = is("ids", "power")})
      .axis("hitters", {"none"},
            {.aliases = {{"none", "none"}}, .any_text = true, .exists_if = is("ids", "power")})
      .axis("reuse", {0.0}, {.least = 0, .most = 1, .exists_if = generated})
      .axis("requests", {10}, {.most = 10'000, .exists_if = generated})
      .axis("index", {"i64"}, {.choices = {"i32", "i64"}})
      .axis("weighted", {"no"}, {.choices = {"no", "yes"}})
      .axis("pooling", {"sum"}, {.choices = {"sum", "mean", "none"}})
      .axis("bounds", {"none"}, {.choices = {"none", "check"}})
      .axis("timing", {"settled"}, {.choices = {"settled", "fbgemm"}});
}

// The reference shape's size, divided among the tables; and the default shape of FBGEMM's
// benchmarks.
Sweep table_counts() {
  Sweep sweep;
  for (const std::int64_t tables : {1, 4, 32, 256}) {
    sweep.points.push_back({{"tables", tables},
                            {"rows", default_rows / tables},
                            {"batch", (default_batch + tables / 2) / tables}});
  }
  sweep.points.push_back({{"tables", 32},
                          {"rows", 100'000},
                          {"dim", 128},
                          {"weights", "f32"},
                          {"output", "f32"},
                          {"batch", 512},
                          {"bag", 20},
                          {"alpha", 1.0}});
  return sweep;
}

Sweep fbgemm_commands() {
  const Sweep commands{
      {{{"alpha", 1.15}, {"requests", 400}}, {{"ids", "power"}, {"bounds", "check"}}}};
  return commands * over("timing", {"fbgemm"}) * over("cache", {"hot"});
}

// Throws UsageError for a bad trace or an impossible workload, so that they stop the plan.
bool is_valid(const Point& point) {
  const Workload workload =
      workload_of([&](std::string_view axis) -> const Value& { return point[axis]; });
  if (!workload.request_config.trace.empty()) {
    if (workload.mixed_rows) {
      throw UsageError("tbe: a trace needs tables of a known size, so mixed must be no or dims");
    }
    static std::set<std::tuple<std::string, std::int64_t, std::int64_t>> validated;
    if (validated
            .emplace(workload.request_config.trace, point["tables"].integer(),
                     point["rows"].integer())
            .second) {
      read_trace(workload.request_config.trace, layout_of(workload, {}).each);
    }
  }
  const bool has_no_ids = is("lengths", "fixed")(point) && point["bag"] == 0;
  return workload.pooling != Pooling::none ||
         (!workload.weighted && !workload.mixed_dims && !has_no_ids);
}

}  // namespace

Benchmark declare_pass(const char* name, Benchmark::Body body,
                       const std::function<void(Benchmark&)>& add_pass_axes) {
  Benchmark benchmark("tbe", name, std::move(body));
  add_table_axes(benchmark);
  add_request_axes(benchmark);
  if (add_pass_axes) {
    add_pass_axes(benchmark);
  }
  return benchmark.axis("variant", {"plain", "tuned"})
      .only_if(is_valid)
      .sweep("fbgemm", fbgemm_commands())
      .sweep("batch", over("batch", {128, 1024, 4096, default_batch, 65536}))
      .sweep("dim", over("dim", powers_of_two(4, 10)))
      .sweep("bag", over("bag", {1, 5, 20, 55, 200}))
      .sweep("alpha", over("alpha", {1.0, 1.05, 1.09, 1.15, 1.3, 1.6}))
      .sweep("tables", table_counts())
      .compare("variant", "plain")
      .needs("placement", "cached", a_gpu())
      .also_on_host();
}

}  // namespace gpubench::tbe
