#include "src/report/result_page.hpp"

#include <algorithm>
#include <string_view>

#include <gpubench/detail/statistics.hpp>

#include "src/io/results_json.hpp"
#include "src/report/offline_page.hpp"

namespace gpubench {
namespace {

constexpr std::string_view script =
#include "page_script.inc"
    ;

// A few megabytes, so that the page of a large run still opens at once.
constexpr std::size_t samples_in_page = 500'000;
constexpr std::size_t min_samples = 32;

std::string data_element(Results run, std::size_t samples_per_case) {
  for (CaseResult& result : run.cases) {
    result.samples_us = quantiles_of(std::move(result.samples_us), samples_per_case);
  }
  return json_element(run.source, results_json(run));
}

}  // namespace

std::string runs_page(const std::vector<Results>& runs) {
  std::size_t cases = 1;
  for (const Results& run : runs) {
    cases += run.cases.size();
  }
  std::string data;
  for (const Results& run : runs) {
    data += data_element(run, std::max(min_samples, samples_in_page / cases));
  }
  return offline_page("report", data, script);
}

}  // namespace gpubench
