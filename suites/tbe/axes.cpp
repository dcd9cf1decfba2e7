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

// Declares `list`, which has a value for each table, and then `name`, for use if that is none.
void add_per_table_axis(Benchmark& benchmark, const char* name, const char* list, Values defaults,
                        const Domain& domain) {
  benchmark.axis(list, {"none"},
                 {.aliases = {{"none", "none"}},
                  .any_text = true,
                  .exists_if = domain.exists_if,
                  .implied = "none"});
  Domain single = domain;
  single.exists_if = is(list, "none");
  benchmark.axis(name, std::move(defaults), std::move(single));
}

void add_shape_axes(Benchmark& benchmark) {
  benchmark.axis("tables", {1}, {.most = 1 << 16});
  add_per_table_axis(benchmark, "rows", "rows_list", {default_rows},
                     {.most = max_rows, .host_limit = 1 << 14});
  add_per_table_axis(benchmark, "dim", "dim_list", {256}, {.most = max_dim});
  benchmark.axis("mixed", {"no"}, {.choices = {"no", "dims", "rows", "both"}});
}

Values float_types() {
  return {"f16", "bf16", "f32"};
}

void add_training_storage_axes(Benchmark& benchmark) {
  benchmark.axis("weights", {"f16"}, {.choices = float_types()})
      .axis("output", {"f16"}, {.choices = float_types()})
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

void add_inference_storage_axes(Benchmark& benchmark) {
  Domain formats;
  for (const auto& [own, fbgemm] : format_names) {
    formats.choices.emplace_back(own);
    formats.aliases.set(fbgemm, own);
  }
  add_per_table_axis(benchmark, "weights", "weights_list", formats.choices, formats);
  benchmark.axis("pruning", {0.0}, {.least = 0, .most = 1})
      .axis("output", {"f16"}, {.choices = float_types()})
      .axis("placement", {"device"},
            {.choices = {"device", "host"},
             .aliases = {{"hbm", "device"}, {"uvm", "host"}, {"managed", "host"}}});
}

void add_request_axes(Benchmark& benchmark, const char* default_index) {
  const PointRule generated = is("trace", "none");
  const PointRule varies = [=](const Point& point) {
    return generated(point) && point["lengths"] != "fixed";
  };
  benchmark.axis("trace", {"none"}, {.aliases = {{"none", "none"}}, .any_text = true});
  add_per_table_axis(benchmark, "batch", "batch_list", {default_batch},
                     {.most = max_ids, .host_limit = 256, .exists_if = generated});
  add_per_table_axis(benchmark, "bag", "bag_list", {55},
                     {.least = 0, .most = max_bag, .exists_if = generated});
  benchmark.axis("lengths", {"fixed"},
                 {.choices = {"fixed", "normal", "uniform"}, .exists_if = generated});
  add_per_table_axis(benchmark, "bag_spread", "bag_spread_list", {20.0},
                     {.least = 0, .most = max_bag, .exists_if = varies});
  benchmark.axis("ids", {"zipf"}, {.choices = {"zipf", "power"}, .exists_if = generated});
  add_per_table_axis(benchmark, "alpha", "alpha_list", {1.0, 1.15},
                     {.least = 0, .most = max_alpha, .exists_if = is("ids", "zipf")});
  benchmark.axis("q", {0.1}, {.least = 0.01, .most = 1e9, .exists_if = is("ids", "power")})
      .axis("s", {0.1}, {.least = 0, .most = 10, .exists_if = is("ids", "power")})
      .axis("hitters", {"none"},
            {.aliases = {{"none", "none"}}, .any_text = true, .exists_if = is("ids", "power")})
      .axis("reuse", {0.0}, {.least = 0, .most = 1, .exists_if = generated})
      .axis("requests", {10}, {.most = 10'000, .exists_if = generated})
      .axis("index", {default_index}, {.choices = {"i32", "i64"}})
      .axis("weighted", {"no"}, {.choices = {"no", "yes"}})
      .axis("pooling", {"sum"}, {.choices = {"sum", "mean", "none"}})
      .axis("bounds", {"none"}, {.choices = {"none", "check"}})
      .axis("timing", {"settled"}, {.choices = {"settled", "fbgemm"}});
}

// The reference shape's size, divided among the tables; and the default shape of FBGEMM's
// benchmarks.
Sweep table_counts(Purpose purpose) {
  const bool trains = purpose == Purpose::training;
  Sweep sweep;
  for (const std::int64_t tables : {1, 4, 32, 256}) {
    sweep.points.push_back({{"tables", tables},
                            {"rows", default_rows / tables},
                            {"batch", (default_batch + tables / 2) / tables}});
  }
  sweep.points.push_back({{"tables", 32},
                          {"rows", 100'000},
                          {"dim", 128},
                          {"weights", trains ? "f32" : "i4"},
                          {"output", trains ? "f32" : "f16"},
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

void validate_trace(const Workload& workload) {
  if (workload.mixed_rows) {
    throw UsageError("tbe: a trace needs tables of a known size, so mixed must be no or dims");
  }
  static std::set<std::tuple<std::string, std::int64_t, Int64s>> validated;
  const std::string& folder = workload.request_config.trace;
  if (validated.emplace(folder, workload.tables, workload.rows.values()).second) {
    read_trace(folder, layout_of(workload, {}).each);
  }
}

// Throws UsageError for a bad trace or an impossible workload, so that they stop the plan.
bool is_valid(const Point& point, Purpose purpose) {
  const Workload workload =
      workload_of([&](std::string_view axis) -> const Value& { return point[axis]; }, purpose);
  const RequestConfig& config = workload.request_config;
  if (!config.trace.empty()) {
    validate_trace(workload);
  }
  const bool has_no_ids = config.lengths == Lengths::fixed && config.bag.all_are(0);
  const bool has_one_dim = !workload.mixed_dims && workload.dim.all_are(workload.dim[0]);
  return workload.pooling != Pooling::none || (!workload.weighted && has_one_dim && !has_no_ids);
}

}  // namespace

Benchmark declare_pass(const char* name, Purpose purpose, Benchmark::Body body,
                       const std::function<void(Benchmark&)>& add_pass_axes) {
  const bool trains = purpose == Purpose::training;
  Benchmark benchmark("tbe", name, std::move(body));
  add_shape_axes(benchmark);
  (trains ? add_training_storage_axes : add_inference_storage_axes)(benchmark);
  add_request_axes(benchmark, trains ? "i64" : "i32");
  if (add_pass_axes) {
    add_pass_axes(benchmark);
  }
  if (trains) {
    benchmark.sweep("fbgemm", fbgemm_commands()).needs("placement", "cached", a_gpu());
  }
  return benchmark.axis("variant", {"plain", "tuned"})
      .only_if([=](const Point& point) { return is_valid(point, purpose); })
      .sweep("batch", over("batch", {128, 1024, 4096, default_batch, 65536}))
      .sweep("dim", over("dim", powers_of_two(4, 10)))
      .sweep("bag", over("bag", {1, 5, 20, 55, 200}))
      .sweep("alpha", over("alpha", {1.0, 1.05, 1.09, 1.15, 1.3, 1.6}))
      .sweep("tables", table_counts(purpose))
      .compare("variant", "plain")
      .also_on_host();
}

}  // namespace gpubench::tbe
