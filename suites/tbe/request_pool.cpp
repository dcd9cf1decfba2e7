#include "suites/tbe/request_pool.hpp"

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
    key.rows_and_dims.insert(key.rows_and_dims.end(), {table.rows, table.dim});
  }
  if (key == key_) {
    return;
  }
  *this = {};
  place_ = place;
  is_wide_ = workload.wide_ids;
  RequestSource source(workload.request_config, layout.each, bits);
  batch_ = source.batch();
  host_offsets_ = source.offsets();
  offsets_ = upload(host_offsets_);
  while (size() < workload.request_config.requests) {
    const Int64s& ids = source.next_ids();
    ids_.push_back(upload(ids));
    const Distinct distinct = count_distinct(layout.each, host_offsets_, ids);
    distinct_.rows += distinct.rows;
    distinct_.elements += distinct.elements;
  }
  key_ = std::move(key);
}

Request RequestPool::request(std::int64_t turn) const {
  return {.ids = ids_[turn].get(),
          .offsets = offsets_.get(),
          .is_wide = is_wide_,
          .batch = static_cast<int>(batch_),
          .id_count = static_cast<int>(host_offsets_.back())};
}

Int64s RequestPool::ids_on_host(std::int64_t turn) const {
  const auto download = is_wide_ ? downloaded<std::int64_t> : downloaded<std::int32_t>;
  return download(place_, ids_[turn].get(), host_offsets_.back());
}

}  // namespace gpubench::tbe
