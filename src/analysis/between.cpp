#include "src/analysis/between.hpp"

#include <fmt/format.h>

#include "src/analysis/file_selection.hpp"

namespace gpubench {
namespace {

// The cases with that value. They lose the axis, so that both sides match, but keep their ids.
std::vector<Results> side_with(std::vector<Results> files, const std::string& axis,
                               const Value& value) {
  for (Results& file : files) {
    std::erase_if(file.cases, [&](const CaseResult& result) {
      const Point::Entry* entry = find_axis(result.params, axis);
      return entry == nullptr || entry->second.spelled() != value.spelled();
    });
    for (CaseResult& result : file.cases) {
      result.params = result.params.without(find_axis(result.params, axis)->first);
    }
    file.context.settings.erase(pairing_setting);  // the pairs were with another build
  }
  return files;
}

}  // namespace

Comparison compare_between(const std::vector<Results>& files, const std::string& between,
                           const CompareOptions& options) {
  const auto [axis, values] = find_values(files_of(files), "--between", between);
  if (values.size() != 2 || values[0] == values[1]) {
    throw UsageError(fmt::format(
        "--between '{}': give two different values, like variant=cudnn,tuned", between));
  }
  Comparison comparison =
      compare(side_with(files, axis, values[0]), side_with(files, axis, values[1]), options);
  comparison.notes.push_back(fmt::format("BASE is {0}={1}, and NEW is {0}={2}", axis,
                                         values[0].spelled(), values[1].spelled()));
  return comparison;
}

}  // namespace gpubench
