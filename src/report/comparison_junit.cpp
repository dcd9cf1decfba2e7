#include <fmt/format.h>

#include <map>

#include "src/report/comparison_output.hpp"
#include "src/report/comparison_words.hpp"
#include "src/support/markup.hpp"

namespace gpubench {
namespace {

struct TestSuite {
  std::int64_t tests = 0;
  std::int64_t failures = 0;
  std::int64_t skipped = 0;
  std::string body;

  std::string counts() const {
    return fmt::format(R"(tests="{}" failures="{}" errors="0" skipped="{}")", tests, failures,
                       skipped);
  }

  void add(const std::string& suite, const std::string& name, double time_us,
           const std::string& content) {
    ++tests;
    body +=
        fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.9f}\">{}</testcase>\n",
                    xml_text(suite), xml_text(name), time_us / 1e6, content);
  }
};

void add_case(TestSuite& suite, const ComparedCase& compared, bool strict) {
  const std::string finding = xml_text(finding_line(compared));
  std::string metrics;
  for (const MetricChange& metric : compared.metrics) {
    metrics += "\n" + xml_text(metric_line(metric));
  }
  std::string content = fmt::format("<system-out>{}{}</system-out>", finding, metrics);
  if (fails(compared.verdict, strict)) {
    ++suite.failures;
    std::string kernels;
    for (const std::string& line : kernel_lines(compared)) {
      kernels += xml_text(line) + "\n";
    }
    content = fmt::format("<failure type=\"{0}\" message=\"{1}\">{1}\n{2}{3}</failure>",
                          name_of(compared.verdict), finding, kernels, xml_text(compared.rerun));
  } else if (compared.verdict == Verdict::unclear) {
    ++suite.skipped;
    content =
        fmt::format("<skipped message=\"{}\">{}</skipped>", finding, xml_text(compared.rerun));
  }
  suite.add(compared.suite, case_name(compared), compared.change ? compared.change->new_us : 0,
            content);
}

}  // namespace

std::string comparison_junit(const Comparison& comparison) {
  std::map<std::string, TestSuite> suites;
  for (const ComparedCase& compared : comparison.cases) {
    add_case(suites[compared.suite], compared, comparison.options.strict);
  }
  // As failed tests, so that the CI system's page agrees with the exit code.
  for (const std::string& problem : comparison.problems) {
    TestSuite& files = suites["result files"];
    ++files.failures;
    files.add("result files", problem, 0,
              fmt::format(R"(<failure type="incomplete" message="{}"/>)", xml_text(problem)));
  }
  std::string remarks;
  for (const Difference& difference : comparison.differences) {
    remarks += xml_text("also changed: " + difference_line(difference)) + "\n";
  }
  for (const std::string& note : comparison.notes) {
    remarks += xml_text(note) + "\n";
  }
  if (!remarks.empty() && !suites.empty()) {
    suites.begin()->second.body += fmt::format("    <system-out>{}</system-out>\n", remarks);
  }
  TestSuite all;
  for (const auto& [name, suite] : suites) {
    all.tests += suite.tests;
    all.failures += suite.failures;
    all.skipped += suite.skipped;
    all.body += fmt::format("  <testsuite name=\"{}\" {}>\n{}  </testsuite>\n", xml_text(name),
                            suite.counts(), suite.body);
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuites name=\"gpubench\" {}>\n{}</testsuites>\n",
      all.counts(), all.body);
}

}  // namespace gpubench
