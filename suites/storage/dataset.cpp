#include "suites/storage/dataset.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <gpubench/error.hpp>

#include "suites/storage/layout.hpp"
#include "suites/storage/validity.hpp"

namespace gpubench::storage {
namespace {

constexpr const char* datagen_remedy = "run 'gpubench storage datagen' with the same --param";
constexpr std::int64_t max_sampled_files = 255;

// Returns how many subfolders it passed over.
std::int64_t list_folder(const Config& config, const fs::path& folder, const std::string& suffix,
                         Dataset& dataset, Progress& progress) {
  const std::string prefix = folder == train_folder(config) ? "" : folder.filename().string() + "/";
  std::int64_t subfolders = 0;
  const std::error_code error =
      dataset.store.list(folder, [&](const std::string& name, bool is_folder) {
        progress.update(
            [&] { return fmt::format("listing the dataset, {} files", dataset.files.size()); });
        if (name.starts_with('.')) {
          return;
        }
        if (is_folder) {
          ++subfolders;
        } else if (name.ends_with(suffix)) {
          dataset.files.add(prefix + name);
        }
      });
  if (error) {
    throw UsageError(fmt::format("{}: {}; {}", folder.string(), error.message(), datagen_remedy));
  }
  return subfolders;
}

// Says before the run what would make it invalid afterwards. By the median, so that a file which is
// cut off is left for its reader to name.
void require_record_length(const Config& config, const Dataset& dataset, Progress& progress) {
  const double nominal = config.record_bytes * static_cast<double>(config.samples_per_file);
  FileShapes shapes(config);
  std::vector<double> shares;
  for (std::int64_t number = 0; number < std::min(config.files, max_sampled_files); ++number) {
    progress.update([] { return std::string("looking at the files' sizes"); });
    const double expected =
        std::min(nominal, static_cast<double>(file_bytes(config, shapes.next())));
    const std::optional<std::int64_t> size = dataset.store.size_of(dataset.files.path(number));
    shares.push_back(size ? static_cast<double>(*size) / expected : 1);
  }
  std::ranges::sort(shares);
  if (const double median = shares[shares.size() / 2]; median < min_record_share) {
    throw UsageError(
        fmt::format("{}: its files hold {:.3g}% of the bytes that dataset.record_length and "
                    "dataset.num_samples_per_file call for; give run the same --param as datagen",
                    train_folder(config).string(), 100 * median));
  }
}

Dataset list_files(const Config& config, Store& store, Progress& progress) {
  const std::string suffix = "." + config.format;
  const fs::path train = train_folder(config);
  Dataset dataset{store, FileList(train)};
  const std::int64_t found = list_folder(config, train, suffix, dataset, progress);
  const std::int64_t expected = config.subfolders > 1 ? config.subfolders : 0;
  if (expected > 0 && found > 0) {
    dataset.files = FileList(train);
    for (std::int64_t number = 0; number < expected; ++number) {
      list_folder(config, subfolder(config, number), suffix, dataset, progress);
    }
  }
  if (found != expected) {
    throw UsageError(fmt::format("{}: it has {} subfolders, and dataset.num_subfolders_train is {}",
                                 train.string(), found, config.subfolders));
  }
  return dataset;
}

}  // namespace

Dataset find_dataset(const Config& config, Store& store, Progress& progress) {
  const fs::path train = train_folder(config);
  Dataset dataset = list_files(config, store, progress);
  if (dataset.files.size() != config.files) {
    const std::string mismatch =
        fmt::format("{}: it has {} {} files, and dataset.num_files_train is {}", train.string(),
                    dataset.files.size(), config.format, config.files);
    if (dataset.files.size() < config.files) {
      throw UsageError(fmt::format("{}; {}", mismatch, datagen_remedy));
    }
    // A second datagen with another count writes a whole set beside the first.
    const std::string suffix = data_file_suffix(config);
    const bool has_own_set = dataset.files.count_ending_in(suffix) == config.files;
    if (has_own_set) {
      dataset.files.keep_ending_in(suffix);
    }
    dataset.warnings.push_back(fmt::format("{}; {} are used", mismatch,
                                           has_own_set ? "those named *" + suffix : "the first"));
  }
  dataset.files.sort_by_base_name();
  dataset.files.keep_first(config.files);
  require_record_length(config, dataset, progress);
  return dataset;
}

void refuse_sparse_files(const Config& config, const Dataset& dataset, bool may_evict,
                         Progress& progress) {
  const std::int64_t sampled = std::min(dataset.files.size(), max_sampled_files);
  double in_holes = 0;
  for (std::int64_t number = 0; number < sampled; ++number) {
    progress.update([] { return std::string("looking for sparse files"); });
    const std::string path = dataset.files.path(number * dataset.files.size() / sampled);
    in_holes += dataset.store.share_in_holes(path, may_evict);
  }
  if (const double share = in_holes / static_cast<double>(sampled); 1 - share < min_record_share) {
    throw UsageError(fmt::format(
        "{}: its files are sparse, so {:.0f}% of their bytes would come from no device; remove "
        "them, and {}",
        train_folder(config).string(), 100 * share, datagen_remedy));
  }
}

}  // namespace gpubench::storage
