#include "src/worker/case/counters.hpp"

#include <array>
#include <cmath>

namespace gpubench {

void set_counter(CaseResult& result, const std::string& name, double value, std::string unit,
                 Better better) {
  constexpr std::array directions{"", "higher", "lower"};
  if (!std::isfinite(value)) {
    throw std::invalid_argument("the counter '" + name + "' is not a finite number");
  }
  result.counters[name] = {value, std::move(unit), directions.at(static_cast<std::size_t>(better))};
}

}  // namespace gpubench
