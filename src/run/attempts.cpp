#include "src/run/attempts.hpp"

#include <algorithm>

namespace gpubench {

CaseResult combined(const std::vector<CaseResult>& attempts) {
  std::vector<const CaseResult*> timed;
  std::vector<Attempt> records;
  for (const CaseResult& attempt : attempts) {
    if (attempt.status == Status::failed) {
      return attempt;
    }
    if (attempt.time_us) {
      timed.push_back(&attempt);
      records.push_back({*attempt.time_us, attempt.conditions && attempt.conditions->disturbed()});
    }
  }
  if (timed.size() < 2) {
    return timed.empty() ? attempts.front() : *timed.front();
  }
  std::ranges::sort(timed, {},
                    [](const CaseResult* attempt) { return attempt->time_us.value().median; });
  CaseResult middle = *timed[timed.size() / 2];
  middle.attempts = std::move(records);
  return middle;
}

}  // namespace gpubench
