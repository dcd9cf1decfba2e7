#include "src/measure/energy.hpp"

#include <algorithm>
#include <future>

namespace gpubench {
namespace {

constexpr double settling_s = 0.25;
constexpr double loop_s = 1;
constexpr double longest_tick_s = 1;

struct Tick {
  double joules;
  double time_s;
};

// The counter moves only every 20 to 100 ms, so both ends of the loop wait for it to move.
std::optional<Tick> next_tick(Sensors& sensors, Clock& clock) {
  const std::optional<double> before = sensors.energy_j();
  const double give_up_s = clock.now_s() + longest_tick_s;
  while (before && clock.now_s() < give_up_s) {
    if (const auto joules = sensors.energy_j(); joules > before) {
      return Tick{*joules, clock.now_s()};
    }
  }
  return std::nullopt;
}

std::optional<double> mean_watts(Sensors& sensors, Clock& clock) {
  clock.sleep(settling_s);
  const auto first = next_tick(sensors, clock);
  clock.sleep(loop_s);
  const auto last = next_tick(sensors, clock);
  if (!first || !last) {
    return std::nullopt;
  }
  return (last->joules - first->joules) / (last->time_s - first->time_s);
}

}  // namespace

std::optional<Energy> measure_energy(Sensors& sensors, Clock& clock, double call_us,
                                     const std::function<void(std::int64_t)>& run_calls) {
  if (!sensors.energy_j()) {
    return std::nullopt;
  }
  // A reading takes milliseconds, for which this thread would leave the card idle.
  auto watts = std::async(std::launch::async, [&] { return mean_watts(sensors, clock); });
  const auto calls_per_round =
      static_cast<std::int64_t>(std::max(1.0, 5000 / std::max(call_us, 1.0)));
  const double start_s = clock.now_s();
  double calls = 0;
  do {
    run_calls(calls_per_round);
    calls += static_cast<double>(calls_per_round);
  } while (watts.wait_for(std::chrono::seconds(0)) != std::future_status::ready);
  const double seconds_per_call = (clock.now_s() - start_s) / calls;
  const std::optional<double> power = watts.get();
  return power ? std::optional(Energy{*power * seconds_per_call, *power}) : std::nullopt;
}

}  // namespace gpubench
