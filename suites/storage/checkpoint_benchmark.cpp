// The checkpoint benchmark as a case of `gpubench run`.
#include <gpubench/registration.hpp>

#include "suites/storage/benchmarks.hpp"
#include "suites/storage/checkpoint_reporting.hpp"

namespace gpubench::storage {
namespace {

constexpr std::int64_t quick_checkpoint_bytes = 420 << 20;  // 1/256 of llama3-8b's
constexpr std::int64_t quick_checkpoints = 6;               // the fewest that give an interval
constexpr double quick_writing_s = 5;

bool is_scaled(const Point& point) {
  return point["category"] == "scaled";
}

bool has_any_processes(const Point& point) {
  return is_scaled(point) || point["category"] == "open";
}

bool is_not_quick(const Point& point) {
  return point["category"] != "quick";
}

// Throws UsageError. `value` gives an axis's.
CheckpointJob job_at(const std::function<const Value&(std::string_view)>& value) {
  const std::string& model = value("model").text();
  const std::string& category = value("category").text();
  if (category == "quick") {
    const std::int64_t bytes = CheckpointLayout(model, 0, 1).total_bytes();
    return {.layout = {model, 0, (bytes - 1) / quick_checkpoint_bytes + 1},
            .count = quick_checkpoints,
            .pause_s = 0,
            .category = category,
            .max_writing_s = quick_writing_s};
  }
  if (category == "scaled") {
    return {.layout = {model, value("processes").integer(), value("scale").integer()},
            .count = value("checkpoints").integer(),
            .pause_s = value("pause").real(),
            .category = category};
  }
  CheckpointJob job{{model, category == "open" ? value("processes").integer() : 0, 1}};
  if (!job.follows_the_rules()) {
    throw UsageError("the open category has at least the closed one's processes; use scaled");
  }
  job.category = category;
  return job;
}

void run_checkpoint_case(Case& c) {
  CheckpointJob job = job_at([&](std::string_view axis) -> const Value& { return c.value(axis); });
  if (!job.is_quick() && c.integer("hosts") > 1) {
    c.skip("only 'gpubench storage checkpoint --hosts' uses several hosts");
  }
  Progress progress([&](const std::string& text) { c.progress(text); });
  const std::unique_ptr<Store> store = open_store(location_of(c.text("folder")), progress);
  if (const auto space = store->space(); space && job.is_quick()) {
    const auto fitting = static_cast<std::int64_t>(space->available / 2) / job.layout.total_bytes();
    job.count = std::clamp<std::int64_t>(fitting, 1, job.count);
  }
  measure_checkpoints(c, job, store->root(), [&](std::optional<std::int64_t> count) {
    job.count = count.value_or(job.count);
    if (count) {
      job.max_writing_s.reset();
    }
    CheckpointRecord record = run_checkpoints(job, *store, Ranks::alone(), progress);
    if (job.follows_the_rules() && job.count != CheckpointJob::stock_count) {
      record.problems.emplace_back("the rules ask for 10 checkpoints; leave out --iters");
    }
    finish_cleanup(c, *store, progress);
    return record;
  });
}

// Throws, so that a mistake shows before anything runs.
bool is_well_formed_job(const Point& point) {
  require_location(point["folder"].text());
  job_at([&](std::string_view axis) -> const Value& { return point[axis]; });
  return true;
}

GPUBENCH_HANDLE =
    Benchmark("storage", "checkpoint", run_checkpoint_case)
        .describe("How fast is a Llama 3 checkpoint written to the folder, and read back?")
        .axis("model", {"llama3-8b"},
              {.choices = checkpoint_models, .aliases = checkpoint_model_aliases})
        .axis("folder", {"."}, {.any_text = true, .normalise = normal_spelling})
        .axis("category", {"quick"}, {.choices = case_categories()})
        .axis("processes", {0}, {.most = max_checkpoint_ranks, .exists_if = has_any_processes})
        .axis("scale", {1}, {.exists_if = is_scaled})
        .axis("checkpoints", {CheckpointJob::stock_count},
              {.most = CheckpointJob::max_count, .exists_if = is_scaled})
        .axis("pause", {CheckpointJob::stock_pause_s},
              {.least = 0, .most = 3600, .exists_if = is_scaled})
        .axis("hosts", {1}, {.exists_if = is_not_quick})
        .only_if(is_well_formed_job)
        .uses_no_gpu();

}  // namespace
}  // namespace gpubench::storage
