#include "src/analysis/case_keys.hpp"

#include "src/model/case_id.hpp"

namespace gpubench {

void CaseKeys::learn(const Files& files) {
  for (const Results* file : files) {
    for (const CaseResult& result : file->cases) {
      learn(result);
    }
  }
}

void CaseKeys::learn(const CaseSpec& spec) {
  for (const auto& [axis, value] : spec.implied_params) {
    implied_[{spec.suite, spec.benchmark}][axis] = value;
  }
}

std::string CaseKeys::key_of(const CaseSpec& spec) const {
  const auto implied = implied_.find({spec.suite, spec.benchmark});
  if (implied == implied_.end()) {
    return identity(spec.suite, spec.benchmark, spec.params);
  }
  Point distinguishing;
  for (const auto& [axis, value] : spec.params) {
    const auto usual = implied->second.find(axis);
    if (usual == implied->second.end() || usual->second != value) {
      distinguishing.set(axis, value);
    }
  }
  return identity(spec.suite, spec.benchmark, distinguishing);
}

}  // namespace gpubench
