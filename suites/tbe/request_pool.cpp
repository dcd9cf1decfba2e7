#include "suites/tbe/request_pool.hpp"

#include <algorithm>

namespace gpubench::tbe {
namespace {

template <class T>
Int64s downloaded(Place place, const void* data, std::int64_t count) {
  std::vector<T> values(count);
  copy_and_wait(place, values.data(), data, values.size() * sizeof(T));
  return {values.begin(), values.end()};
}

}  // namespace

Allocation RequestPool::upload(const Int64s& numbers) const {
  return is_wide_ ? uploaded(place_, numbers)
                  : uploaded(place_, std::vector<std::int32_t>(numbers.begin(), numbers.end()));
}

void RequestPool::prepare(Place place, const Workload& workload, const Layout& layout,
                          RandomBits bits) {
  PoolKey key{workload.request_config, {}, workload.wide_ids, bits.key};
  for (const Table& table : layout.each) {
    key.rows.push_back(table.rows);
  }
  if (key == key_) {
    return;
  }
  *this = {};
  place_ = place;
  is_wide_ = workload.wide_ids;
  RequestSource source(workload.request_config, layout.each, bits);
  bags_ = source.bags();
  distinct_.resize(layout.each.size());
  offsets_ = upload(bags_.offsets);
  while (size() < workload.request_config.requests) {
    const Int64s& ids = source.next_ids();
    ids_.push_back(upload(ids));
    std::ranges::transform(distinct_, count_distinct(layout, bags_, ids), distinct_.begin(),
                           std::plus{});
  }
  key_ = std::move(key);
}

Request RequestPool::request(std::int64_t turn) const {
  return {.ids = ids_[turn].get(),
          .offsets = offsets_.get(),
          .is_wide = is_wide_,
          .id_count = static_cast<int>(bags_.offsets.back())};
}

std::int64_t RequestPool::over_distinct_rows(
    const std::function<std::int64_t(std::int64_t)>& size_of) const {
  std::int64_t total = 0;
  for (std::int64_t table = 0; table < std::ssize(distinct_); ++table) {
    total += distinct_[table] * size_of(table);
  }
  return total / size();
}

Int64s RequestPool::ids_on_host(std::int64_t turn) const {
  const auto download = is_wide_ ? downloaded<std::int64_t> : downloaded<std::int32_t>;
  return download(place_, ids_[turn].get(), bags_.offsets.back());
}

}  // namespace gpubench::tbe
