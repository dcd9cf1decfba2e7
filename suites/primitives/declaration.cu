#include <algorithm>

#include "suites/primitives/declaration.hpp"
#include "suites/primitives/inputs.hpp"

namespace gpubench::primitives::suite {
namespace {

Need the_host() {
  return {"skipped_by_benchmark", [](const Machine& machine) -> std::optional<std::string> {
            if (machine.is_host()) {
              return std::nullopt;
            }
            return "the standard library runs on the host; add --device host";
          }};
}

bool has_tuned(const Values& tuned_for, const Point& point) {
  const Value* value_type = point.find("value_type");
  return std::ranges::count(tuned_for, point["dtype"]) > 0 &&
         (value_type == nullptr || *value_type == "same");
}

bool has_variant(const Description& description, const Point& point) {
  if (point["variant"] == "cub") {
    return description.has_cub && has_tuned(description.tuned_for, point);
  }
  return point["variant"] != "tuned" || has_tuned(description.tuned_for, point);
}

// Such a point would repeat the one with value_type=same.
bool repeats_its_key_type(const Point& point) {
  const Value* value_type = point.find("value_type");
  return value_type != nullptr && *value_type == point["dtype"];
}

Sweep without(Sweep sweep, const PointRule& is_left_out) {
  std::erase_if(sweep.points, is_left_out);
  return sweep;
}

std::function<Sweep(const Machine&)> in_each_variant(Sweep shapes) {
  return [shapes = std::move(shapes)](const Machine& machine) {
    return shapes * variants_on(machine);
  };
}

}  // namespace

Parameter entropy_axis(Values full) {
  Values choices(entropies.begin(), entropies.end());
  std::ranges::sort(choices, {}, &Value::real);
  return {"entropy", {1.0}, std::move(full), {.choices = choices}};
}

Parameter longest_run_axis(std::int64_t default_value, Values full) {
  return {"longest_run", {default_value}, std::move(full), {.least = 1, .most = 0x1p16}};
}

Sweep variants_on(const Machine& machine) {
  return over("variant", machine.is_host() ? Values{"std"} : Values{"thrust", "cub", "tuned"});
}

Benchmark BenchmarkBuilder::declare(const Description& description) {
  benchmark_.describe(description.summary)
      .defaults("dtype", {"i32"})
      .hint("dtype", "-DGPUBENCH_PRIMITIVES_TYPES builds more types");
  if (built_types_.points.front().find("value_type") != nullptr) {
    benchmark_.defaults("value_type", {"same"})
        .hint("value_type", "-DGPUBENCH_PRIMITIVES_TYPES=all builds more types");
  }
  benchmark_.axis("n", {1 << 28}, {.most = 0x1p34, .host_limit = 1 << 20});

  const Sweep sizes = over("n", powers_of_two(16, 28, 4));
  Sweep full = without(built_types_, repeats_its_key_type) * sizes;
  for (const Parameter& parameter : description.parameters) {
    benchmark_.axis(parameter.name, parameter.defaults, parameter.domain);
    full = full * over(parameter.name, parameter.full);
  }
  benchmark_.sweep("n", in_each_variant(sizes)).sweep("full", in_each_variant(full));
  if (!description.distributions.points.empty()) {
    benchmark_.sweep("distributions", in_each_variant(description.distributions));
  }

  Values variants{"thrust", "std"};
  if (!description.tuned_for.empty()) {
    variants = description.has_cub ? Values{"thrust", "cub", "tuned", "std"}
                                   : Values{"thrust", "tuned", "std"};
    const auto lacks_tuned = std::not_fn(std::bind_front(has_tuned, description.tuned_for));
    benchmark_.sweep("tuned", in_each_variant(without(built_types_, lacks_tuned) * sizes));
  }
  benchmark_.axis("variant", variants);
  for (const Value& variant : variants) {
    benchmark_.needs("variant", variant, variant == "std" ? the_host() : a_gpu());
  }
  return benchmark_.only_if(std::bind_front(has_variant, description))
      .default_run({"n"})
      .compare("variant", "thrust")
      .takes_variants(description.operands)
      .also_on_host();
}

}  // namespace gpubench::primitives::suite
