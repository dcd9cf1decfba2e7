// Gathers the values of many result files into series, and keeps little else of each file.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "src/analysis/compare_options.hpp"
#include "src/model/results.hpp"
#include "src/model/selection.hpp"

namespace gpubench {

inline constexpr std::string_view time_metric = "time";

struct Observation {
  std::uint32_t file = 0;
  std::uint32_t resources = 0;  // an index into SeriesSet::resources
  double value = 0;
  double min_noise = 0;  // the least deviation between runs, as a share of the value
};

// One metric of one revision of a case, under one timer on one GPU model; or one of its ceilings.
struct Series {
  std::string id;                       // the case's, or the ceiling's name
  const CaseResult* example = nullptr;  // null for a ceiling
  std::string metric;
  std::string unit;
  std::string better;  // higher, lower, or empty
  std::size_t model = 0;
  std::size_t case_number = 0;     // equal for all series of a case on a model
  std::size_t version_number = 0;  // equal for those of them that share a revision and a timer
  std::vector<Observation> observations;

  bool is_time() const { return example != nullptr && metric == time_metric && unit == "µs"; }
};

// A result file without its cases.
struct HistoryFile {
  Results head;
  std::vector<std::uint32_t> timed;  // a number for each case that it timed, in rising order
  std::size_t failed = 0;
  std::size_t disturbed = 0;
};

struct KernelResources {
  std::string registers;  // of each kernel; empty unless --timer kernel recorded them
  std::string shared_bytes;

  auto operator<=>(const KernelResources&) const = default;
};

struct SeriesSet {
  std::vector<HistoryFile> files;
  std::vector<std::string> models;
  std::vector<KernelResources> resources;
  std::deque<CaseResult> examples;  // one entry of each case, for the series to point to
  std::vector<Series> series;
};

class SeriesCollector {
 public:
  void add(Results file);

  // Throws UsageError if a flag names what the files lack, or if no selected case was timed.
  SeriesSet finish(const Selection& selection, const CompareOptions& options) &&;

 private:
  // A case as files spell it, measured in one way on one model.
  struct Version {
    CaseResult* example;
    std::size_t model;
    std::string method;
    std::map<std::pair<std::string, std::string>, std::size_t> series_by_metric;
  };

  std::size_t model_number(const Results& file);
  std::size_t version_number(const CaseResult& result, std::size_t model, std::string method);
  std::uint32_t resources_number(const CaseResult& result);
  void add_case(const CaseResult& result, std::size_t model, const std::string& method);
  void add_ceilings(const Context& context, std::size_t model);

  SeriesSet set_;
  std::vector<std::size_t> first_file_of_model_;
  std::vector<Version> versions_;
  std::unordered_map<std::string, std::size_t> version_numbers_;
  std::map<KernelResources, std::uint32_t> resources_numbers_;
  std::map<std::pair<std::size_t, std::string>, std::size_t> ceiling_series_;
};

}  // namespace gpubench
