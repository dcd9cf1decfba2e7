#include "src/worker/catalog/lacking_suites.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gpubench/detail/project_info.hpp>
#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

namespace gpubench {
namespace {

std::vector<std::string> lacking_suites() {
  std::vector<std::string> names = split_unescaped(project_info().lacking_suites, ',');
  std::erase(names, "");
  return names;
}

}  // namespace

void reject_lacking_suite(const std::string& name) {
  for (const std::string& suite : lacking_suites()) {
    if (same_name(suite, name.substr(0, name.find('/')))) {
      throw UsageError(
          fmt::format("this program was built without the suite '{}'; {}", suite,
                      project_info().is_outside
                          ? "name it after SUITES in gpubench_add_executable()"
                          : fmt::format("'scripts/run.sh run --suite {}' adds it, as does cmake's "
                                        "-DGPUBENCH_SUITES",
                                        suite)));
    }
  }
}

std::string lacking_suites_note() {
  if (project_info().is_outside || lacking_suites().empty()) {
    return "";
  }
  return fmt::format("this program was built without {}; 'scripts/run.sh list' builds every suite",
                     fmt::join(lacking_suites(), ", "));
}

}  // namespace gpubench
