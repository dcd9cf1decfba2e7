#include "suites/storage/benchmarks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include <gpubench/console.hpp>
#include <gpubench/detail/text.hpp>
#include <gpubench/registration.hpp>

#include "suites/storage/checksums.hpp"
#include "suites/storage/overrides.hpp"
#include "suites/storage/quick.hpp"
#include "suites/storage/reporting.hpp"
#include "suites/storage/training_checkpoint.hpp"
#include "suites/storage/validity.hpp"
#include "suites/storage/workloads.hpp"

namespace gpubench::storage {
namespace {

void measure(Case& c, Config& config, const Dataset& dataset, Progress& progress,
             std::optional<double> max_epoch_s) {
  const bool is_direct = c.text("io") == "direct";
  measure_training(c, config, dataset.warnings, [&](std::optional<std::int64_t> epochs) {
    config.epochs = epochs.value_or(config.epochs);
    prepare_checkpoint(config, progress);
    const Training training{
        .config = config,
        .dataset = dataset,
        .ranks = Ranks::alone(),
        .progress = progress,
        .accelerators = c.integer("accelerators"),
        .cache = page_cache_use(config, {is_direct, !is_direct && c.text("cache") == "cold"}),
        .max_epoch_s = max_epoch_s};
    warn_of_broken_rules(training);
    return train(training);
  });
}

Point overrides_of(const Value& category, const Value& settings, const Value& folder) {
  Point overrides =
      read_overrides(category.text(), settings == "stock" ? std::vector<std::string>{}
                                                          : split_unescaped(settings.text(), ';'));
  if (overrides.find("dataset.data_folder") != nullptr) {
    throw UsageError("settings: dataset.data_folder is set by the axis folder");
  }
  overrides.set("dataset.data_folder", folder);
  return overrides;
}

void run_case(Case& c, const std::string& model) {
  Progress progress([&](const std::string& text) { c.progress(text); });
  if (c.text("category") == "quick") {
    Config config =
        quick_config(model, c.text("accelerator"), c.integer("accelerators"), c.text("folder"));
    const std::unique_ptr<Store> store = open_store(config.root, progress);
    const TemporaryDataset temporary(config, *store, progress);
    try {
      measure(c, config, temporary.dataset(), progress, quick_epoch_s(config));
    } catch (const BadFile& error) {  // which this case has just written
      throw WrongResult(other_data_text(error.what()));
    }
    finish_cleanup(c, *store, progress);
    return;
  }
  if (c.integer("hosts") > 1) {
    c.skip("only 'gpubench storage run --hosts' uses several hosts");
  }
  Config config(model, c.text("accelerator"), c.text("category"),
                overrides_of(c.value("category"), c.value("settings"), c.value("folder")));
  const std::unique_ptr<Store> store = open_store(config.root, progress);
  measure(c, config, find_dataset(config, *store, progress), progress, std::nullopt);
}

bool uses_a_dataset(const Point& point) {
  return point["category"] != "quick";
}

// Throws, so that a mistake shows before anything runs.
bool is_well_formed(const Point& point) {
  require_location(point["folder"].text());
  if (uses_a_dataset(point)) {
    overrides_of(point["category"], point["settings"], point["folder"]);
  }
  return true;
}

Benchmark declare(const std::string& model, const std::string& files) {
  const Values accelerators = accelerators_for(model);
  return Benchmark("storage", model, [model](Case& c) { run_case(c, model); })
      .describe("Can the folder feed these accelerators? " + files)
      .axis("accelerator", {accelerators.front()}, {.choices = accelerator_types})
      .axis("accelerators", {1}, {.most = max_accelerators})
      .axis("folder", {"."}, {.any_text = true, .normalise = normal_spelling})
      .axis("io", {"direct"}, {.choices = {"direct", "buffered"}})
      .axis("category", {"quick"}, {.choices = case_categories()})
      .axis("settings", {"stock"}, {.any_text = true, .exists_if = uses_a_dataset})
      .axis("hosts", {1}, {.exists_if = uses_a_dataset})
      .only_if(is_well_formed)
      .only_if([accelerators](const Point& point) {
        return std::ranges::count(accelerators, point["accelerator"]) > 0;
      })
      .sweep("accelerators", over("accelerators", powers_of_two(0, 4)))
      .needs({"missing_library", [](const Machine&) { return checksum_library().problem(); }})
      .uses_no_gpu();
}

GPUBENCH_HANDLE = declare("unet3d", "Large npz files, read whole");
GPUBENCH_HANDLE = declare("cosmoflow", "A tfrecord file for each step");
GPUBENCH_HANDLE = declare("resnet50", "Many small records in each tfrecord file");
GPUBENCH_HANDLE = declare("retinanet", "Small jpeg files, read whole");

}  // namespace

Point params_of(const Training& training) {
  const Config& config = training.config;
  std::vector<std::string> settings;
  for (const auto& [key, value] :
       config.overrides.without("dataset.data_folder").without("storage.storage_root")) {
    settings.push_back(key + "=" + backslash_escaped(value.spelled(), ";"));
  }
  std::ranges::sort(settings);
  return {{"accelerator", config.accelerator},
          {"accelerators", training.accelerators},
          {"folder", config.root.string()},
          {"io", training.cache.is_direct ? "direct" : "buffered"},
          {"category", config.category},
          {"settings", settings.empty() ? "stock" : fmt::to_string(fmt::join(settings, ";"))},
          {"hosts", training.ranks.count()},
          {"cache", training.cache.is_direct || training.cache.evicts ? "cold" : "hot"}};
}

void warn_of_broken_rules(const Training& training) {
  for (const std::string& rule : broken_rules(training.config, begin_record(training))) {
    if (training.ranks.is_first()) {
      print_note("warning: the run will not be valid: " + rule);
    }
  }
}

Values case_categories() {
  Values all = categories;
  all.emplace_back("quick");
  return all;
}

void require_location(const std::string& folder) {
  const fs::path location = location_of(folder);
  if (is_s3(location)) {
    static std::set<fs::path> reached;  // many cases share one
    if (!reached.contains(location)) {
      Progress progress([](const std::string& /*text*/) { show_progress(""); });  // for Ctrl-C
      open_store(location, progress);
      reached.insert(location);
    }
  } else if (std::error_code unknown; !fs::is_directory(location, unknown)) {
    throw UsageError(fmt::format("folder={}: there is no such folder", folder));
  }
}

void finish_cleanup(Case& c, Store& store, Progress& progress) {
  if (!store.cleanup().finish(progress)) {
    c.warn("temporary files are left in " + store.root().string());
  }
}

}  // namespace gpubench::storage
