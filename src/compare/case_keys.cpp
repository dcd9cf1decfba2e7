#include "src/compare/case_keys.hpp"

#include "src/results/case_id.hpp"

namespace gpubench {

void CaseKeys::learn(const Files& files) {
  for (const Results* file : files) {
    for (const CaseResult& result : file->cases) {
      for (const auto& [axis, value] : result.implied_params) {
        implied_[{result.suite, result.benchmark}][axis] = value;
      }
    }
  }
}

std::string CaseKeys::key_of(const CaseResult& result) const {
  const auto implied = implied_.find({result.suite, result.benchmark});
  if (implied == implied_.end()) {
    return identity(result.suite, result.benchmark, result.params);
  }
  Point telling;
  for (const auto& [axis, value] : result.params) {
    const auto usual = implied->second.find(axis);
    if (usual == implied->second.end() || usual->second != value) {
      telling.set(axis, value);
    }
  }
  return identity(result.suite, result.benchmark, telling);
}

}  // namespace gpubench
