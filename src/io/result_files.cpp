#include "src/io/result_files.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>

#include <gpubench/detail/file_names.hpp>
#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/io/codec.hpp"
#include "src/io/importers/importers.hpp"
#include "src/io/json_input.hpp"
#include "src/io/results_json.hpp"
#include "src/model/validate.hpp"

namespace gpubench {
namespace {

namespace fs = std::filesystem;

// Told by the entries where there are any, since each tool's other keys may be absent or added.
bool is_nvbench(const JsonIn& document) {
  const JsonIn& benchmarks = document["benchmarks"];
  return benchmarks.is_array() && !benchmarks.empty() ? benchmarks.front().contains("states")
                                                      : document.contains("devices");
}

std::vector<Results> import_document(const JsonIn& document, const std::string& path) {
  std::vector<Results> files;
  std::string_view tool;
  try {
    if (document.contains("specializations")) {
      tool = "primbench (results_version 4)";
      files.push_back(decode_primbench(document));
    } else if (document.contains("benchmarks") && is_nvbench(document)) {
      tool = "nvbench";
      files = decode_nvbench(document);
    } else if (document.contains("benchmarks") && document.contains("context")) {
      tool = "Google Benchmark";
      files.push_back(decode_google_benchmark(document));
    } else {
      throw UsageError(fmt::format(
          "{}: at the top level: not a result file of gpubench (no \"format\": \"{}\"), nvbench, "
          "Google Benchmark or primbench",
          path, format_name));
    }
  } catch (const DecodeError& error) {
    throw UsageError(fmt::format("{}: {} (read as {})", path, error.with_place(), tool));
  }
  for (Results& results : files) {
    results.source = path;
    validate_results(results);
  }
  return files;
}

}  // namespace

std::vector<std::string> result_paths(const std::string& path) {
  if (std::error_code unknown; !fs::is_directory(path, unknown)) {
    return {path};
  }
  std::vector<std::string> paths;
  try {
    for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (same_name(entry->path().extension().string(), ".json") && !entry->is_directory()) {
        paths.push_back(entry->path().string());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw UsageError(fmt::format("{}: cannot be read: {}", path, error.code().message()));
  }
  std::erase_if(paths, [](const fs::path& file) {
    std::error_code unknown;
    return file.filename() == "mlperf_storage_report.json" ||
           (file.filename() != result_among_others &&
            fs::exists(file.parent_path() / result_among_others, unknown));
  });
  if (paths.empty()) {
    throw UsageError(path + ": the folder holds no .json file of results");
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<Results> parse_result_file(std::string text, const std::string& path) {
  const JsonIn document = parse_json(quote_bare_nan(std::move(text)), path);
  if (!is_gpubench_document(document)) {
    return import_document(document, path);
  }
  std::vector<Results> files;
  files.push_back(decode_results(document, path));
  return files;
}

std::vector<Results> read_result_files(const std::string& path) {
  std::vector<Results> files;
  for (const std::string& file : result_paths(path)) {
    std::ranges::move(parse_result_file(read_input_file(file), file), std::back_inserter(files));
  }
  return files;
}

}  // namespace gpubench
