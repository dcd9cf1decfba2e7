#include "suites/storage/dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include <gpubench/error.hpp>

#include "suites/storage/file_system.hpp"
#include "suites/storage/layout.hpp"

namespace gpubench::storage {
namespace {

// Returns how many subfolders it passed over.
std::int64_t list_folder(const Config& config, const fs::path& folder, FileList& files,
                         Progress& progress) {
  const std::string suffix = "." + config.format;
  const std::string prefix = folder == train_folder(config) ? "" : folder.filename().string() + "/";
  std::int64_t subfolders = 0;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    progress.update([&] { return fmt::format("listing the dataset, {} files", files.size()); });
    const std::string name = entry->path().filename().string();
    if (name.starts_with('.')) {
      continue;
    }
    if (std::error_code unknown; entry->is_directory(unknown)) {
      ++subfolders;
    } else if (name.ends_with(suffix)) {
      files.add(prefix + name);
    }
  }
  if (error) {
    throw UsageError(fmt::format("{}: {}; run 'gpubench storage datagen' with the same --param",
                                 folder.string(), error.message()));
  }
  return subfolders;
}

}  // namespace

void FileList::add(const std::string& name) {
  starts_.push_back(names_.size());
  names_.append(name.c_str(), name.size() + 1);
}

void FileList::sort_by_base_name() {
  std::ranges::sort(starts_, {}, [&](std::size_t start) {
    const std::string_view name = &names_[start];
    return std::pair(name.substr(name.rfind('/') + 1), name);
  });
}

Dataset find_dataset(const Config& config, Progress& progress) {
  const fs::path train = train_folder(config);
  Dataset dataset{FileList(train), train};
  const std::int64_t found = list_folder(config, train, dataset.files, progress);
  const std::int64_t expected = config.subfolders > 1 ? config.subfolders : 0;
  if (expected > 0 && found > 0) {
    dataset.files = FileList(train);
    for (std::int64_t number = 0; number < expected; ++number) {
      list_folder(config, subfolder(config, number), dataset.files, progress);
    }
  }
  if (found != expected) {
    throw UsageError(fmt::format("{}: it has {} subfolders, and dataset.num_subfolders_train is {}",
                                 train.string(), found, config.subfolders));
  }
  if (dataset.files.size() != config.files) {
    const std::string mismatch =
        fmt::format("{}: it has {} {} files, and dataset.num_files_train is {}", train.string(),
                    dataset.files.size(), config.format, config.files);
    if (dataset.files.size() < config.files) {
      throw UsageError(mismatch);
    }
    dataset.warnings.push_back(mismatch + "; the first are used");
  }
  dataset.files.sort_by_base_name();
  dataset.files.keep_first(config.files);
  return dataset;
}

void evict(const Dataset& dataset, Progress& progress) {
  sync_file_system(dataset.folder);
  for (std::int64_t number = 0; number < dataset.files.size(); ++number) {
    progress.update(
        [&] { return fmt::format("evicting file {} of {}", number + 1, dataset.files.size()); });
    evict_file(dataset.files.path(number));
  }
}

}  // namespace gpubench::storage
