#include <algorithm>
#include <future>
#include <thread>
#include <vector>

#include <gpubench/detail/host_threads.hpp>

namespace gpubench {

int host_threads() {
  static const int count = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  return count;
}

void split_over_threads(std::int64_t count, std::int64_t item_size,
                        const std::function<void(std::int64_t, std::int64_t)>& work) {
  // Starting a thread costs about as much as this many elements do.
  constexpr std::int64_t min_elements = 1 << 16;
  const std::int64_t min_items =
      std::max<std::int64_t>(min_elements / std::max<std::int64_t>(item_size, 1), 1);
  const std::int64_t parts = std::clamp<std::int64_t>(count / min_items, 1, host_threads());
  const auto start_of = [&](std::int64_t part) {
    return count / parts * part + std::min(part, count % parts);
  };
  std::vector<std::future<void>> others;
  for (std::int64_t part = 1; part < parts; ++part) {
    others.push_back(std::async(std::launch::async, work, start_of(part), start_of(part + 1)));
  }
  work(0, start_of(1));
  for (std::future<void>& other : others) {
    other.get();
  }
}

}  // namespace gpubench
