#include "src/model/attempts.hpp"

#include <algorithm>

namespace gpubench {

CaseResult merged(std::vector<const CaseResult*> timed) {
  std::vector<Attempt> attempts;
  for (const CaseResult* result : timed) {
    std::ranges::copy(result->attempts, std::back_inserter(attempts));
    if (result->attempts.empty()) {
      Attempt& attempt = attempts.emplace_back(Attempt{*result->time_us, result->was_disturbed()});
      for (const auto& [name, counter] : result->counters) {
        if (!counter.better.empty()) {
          attempt.counters[name] = counter.value;
        }
      }
    }
  }
  std::ranges::sort(timed, {}, [](const CaseResult* result) { return result->time_us->median; });
  CaseResult middle = *timed[timed.size() / 2];
  if (timed.size() > 1) {
    middle.attempts = std::move(attempts);
  }
  return middle;
}

CaseResult combined(const std::vector<CaseResult>& attempts) {
  std::vector<const CaseResult*> timed;
  for (const CaseResult& attempt : attempts) {
    if (attempt.has_failed()) {
      return attempt;
    }
    if (attempt.time_us) {
      timed.push_back(&attempt);
    }
  }
  return timed.empty() ? attempts.front() : merged(timed);
}

}  // namespace gpubench
