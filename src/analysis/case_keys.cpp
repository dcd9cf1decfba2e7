#include "src/analysis/case_keys.hpp"

#include "src/model/case_id.hpp"

namespace gpubench {
namespace {

// Files of 0.1.0 keep the slash that a shell's completion puts after a folder's name.
Value without_closing_slash(const std::string& axis, const Value& value) {
  if (axis != "folder" || value.kind() != Value::Kind::text) {
    return value;
  }
  const std::size_t last = value.text().find_last_not_of('/');
  return last == std::string::npos ? value : Value(value.text().substr(0, last + 1));
}

}  // namespace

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
  Point distinguishing;
  for (const auto& [axis, value] : spec.params) {
    const bool is_implied = implied != implied_.end() && implied->second.contains(axis) &&
                            implied->second.at(axis) == value;
    if (!is_implied) {
      distinguishing.set(axis, without_closing_slash(axis, value));
    }
  }
  return identity(spec.suite, spec.benchmark, distinguishing);
}

}  // namespace gpubench
