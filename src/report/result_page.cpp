#include "src/report/result_page.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "src/results/results_json.hpp"
#include "src/text/markup.hpp"

namespace gpubench {
namespace {

constexpr std::string_view frame =
#include "page_frame.inc"
    ;
constexpr std::string_view style =
#include "page_style.inc"
    ;
constexpr std::string_view script =
#include "page_script.inc"
    ;

// A few megabytes, so that the page of a large run still opens at once.
constexpr std::size_t samples_in_page = 500'000;
constexpr std::size_t fewest_samples = 32;

// Evenly spaced quantiles keep the shape of the distribution, and both of its ends.
void keep_quantiles(std::vector<double>& samples, std::size_t count) {
  if (samples.size() <= count) {
    return;
  }
  std::ranges::sort(samples);
  for (std::size_t i = 0; i < count; ++i) {
    samples[i] = samples[i * (samples.size() - 1) / (count - 1)];
  }
  samples.resize(count);
}

std::string data_element(Results run, std::size_t samples_per_case) {
  for (CaseResult& result : run.cases) {
    keep_quantiles(result.samples_us, samples_per_case);
  }
  // Without a "<", no name can end the element.
  return fmt::format("<script type=\"application/json\" data-source=\"{}\">{}</script>\n",
                     xml_text(run.source),
                     boost::replace_all_copy(results_json(run), "<", "\\u003c"));
}

}  // namespace

std::string runs_page(const std::vector<Results>& runs) {
  std::size_t cases = 1;
  for (const Results& run : runs) {
    cases += run.cases.size();
  }
  std::string data;
  for (const Results& run : runs) {
    data += data_element(run, std::max(fewest_samples, samples_in_page / cases));
  }
  return fmt::format(fmt::runtime(frame), fmt::arg("style", style), fmt::arg("data", data),
                     fmt::arg("script", script));
}

}  // namespace gpubench
