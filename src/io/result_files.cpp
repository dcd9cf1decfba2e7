#include "src/io/result_files.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/stat.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <future>
#include <set>
#include <span>

#include <gpubench/console.hpp>
#include <gpubench/detail/file_names.hpp>
#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/io/codec.hpp"
#include "src/io/importers/importers.hpp"
#include "src/io/json_input.hpp"
#include "src/io/results_json.hpp"
#include "src/model/validate.hpp"
#include "src/support/output_file.hpp"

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

// A warm-up of MLPerf Storage has that format's files, and no result beside them.
bool has_another_formats_files(const fs::path& folder) {
  std::error_code unknown;
  return fs::exists(folder / result_among_others, unknown) ||
         fs::exists(folder / "dlio.log", unknown);
}

// Among another format's JSON files, only those that are plainly results count.
bool looks_like_results(const std::string& path) {
  const std::string text = read_input_file(path);
  return std::ranges::any_of(
      std::array{"\"gpubench-results\"", "\"benchmarks\"", "\"specializations\""},
      [&](const char* mark) { return text.find(mark) != std::string::npos; });
}

class FolderSearch {
 public:
  // Follows links, and takes each file once however it is reached. A pipe would be waited for
  // without end, so it is passed over, as are sockets and devices.
  void visit(const fs::path& path) {
    const std::string name = path.filename();
    const bool is_json = same_name(path.extension().string(), ".json");
    std::error_code unknown;
    if (fs::is_directory(path, unknown)) {
      if (seen_.insert(identity_of(path)).second) {
        visit_entries(path);
      }
    } else if (!is_json || fs::is_other(path, unknown) || name == "mlperf_storage_report.json" ||
               (has_another_formats_files(path.parent_path()) && name != result_among_others &&
                !looks_like_results(path))) {
      found.passed_over.push_back(path);
    } else if (seen_.insert(identity_of(path)).second) {
      found.results.push_back(path);
    }
  }

  ResultPaths found;

 private:
  void visit_entries(const fs::path& folder) {
    const std::set<fs::path> entries(fs::directory_iterator(folder), {});
    for (const fs::path& entry : entries) {
      const std::string name = entry.filename();
      if (!name.starts_with('.')) {
        visit(entry);
      } else if (!name.starts_with(".gpubench-") && !name.starts_with(".git")) {
        found.passed_over.push_back(entry);
      }
    }
  }

  std::set<std::string> seen_;
};

void note_passed_over(const std::vector<std::string>& paths) {
  constexpr std::size_t max_named = 20;
  const std::size_t named = std::min(paths.size(), max_named);
  if (named > 0) {
    print_note(fmt::format(
        "passed over, as hidden or no regular .json file of results: {}{}",
        fmt::join(std::span(paths).first(named), ", "),
        named < paths.size() ? fmt::format(", and {} more", paths.size() - named) : ""));
  }
}

// In ISO 8601; empty for a pipe.
std::string date_of_last_write(const std::string& path) {
  struct stat file{};
  return stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)
             ? ""
             : fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(file.st_mtim.tv_sec),
                           file.st_mtim.tv_nsec / 1'000'000);
}

}  // namespace

ResultPaths result_paths(const std::string& path) {
  if (std::error_code unknown; !fs::is_directory(path, unknown)) {
    return {.results = {path}};
  }
  FolderSearch search;
  try {
    search.visit(path);
  } catch (const fs::filesystem_error& error) {
    throw UsageError(fmt::format("{}: cannot be read: {}", path, error.code().message()));
  }
  if (search.found.results.empty()) {
    throw UsageError(path + ": the folder holds no .json file of results");
  }
  std::ranges::sort(search.found.results);
  return search.found;
}

std::vector<Results> parse_result_file(std::string text, const std::string& path,
                                       UnknownKeys unknown_keys) {
  const JsonIn document = parse_json(quote_bare_nan(std::move(text)), path);
  if (!is_gpubench_document(document)) {
    return import_document(document, path);
  }
  std::vector<Results> files;
  files.push_back(decode_results(document, path));
  if (unknown_keys == UnknownKeys::keep) {
    keep_unknown_keys(document, files.back());
  }
  return files;
}

std::vector<Results> read_result_files(const std::string& path, UnknownKeys unknown_keys) {
  const ResultPaths paths = result_paths(path);
  note_passed_over(paths.passed_over);
  std::vector<Results> files;
  for (const std::string& file : paths.results) {
    std::ranges::move(parse_result_file(read_input_file(file), file, unknown_keys),
                      std::back_inserter(files));
  }
  for (Results& file : files) {
    if (file.context.date.empty() && paths.results.size() > 1 &&
        unknown_keys == UnknownKeys::drop) {
      file.context.date = date_of_last_write(file.source);
    }
  }
  return files;
}

std::vector<std::string> read_each_result_file(const std::string& path,
                                               const std::function<void(Results)>& take) {
  constexpr std::size_t files_at_once = 3;  // parsing takes most of the time
  const ResultPaths paths = result_paths(path);
  note_passed_over(paths.passed_over);
  std::vector<std::string> errors;
  std::deque<std::future<std::vector<Results>>> being_read;
  for (auto next = paths.results.begin(); next != paths.results.end() || !being_read.empty();) {
    for (; next != paths.results.end() && being_read.size() < files_at_once; ++next) {
      being_read.push_back(
          std::async([&file = *next] { return parse_result_file(read_input_file(file), file); }));
    }
    std::vector<Results> runs;
    try {
      runs = being_read.front().get();
    } catch (const UsageError& error) {
      errors.emplace_back(error.what());
    }
    being_read.pop_front();
    for (Results& run : runs) {
      if (run.context.date.empty()) {
        run.context.date = date_of_last_write(run.source);
      }
      take(std::move(run));
    }
  }
  return errors;
}

}  // namespace gpubench
