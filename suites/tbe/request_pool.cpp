#include "suites/tbe/request_pool.hpp"

namespace gpubench::tbe {
namespace {

template <class T>
Numbers downloaded(Place place, const void* data, std::int64_t count) {
  std::vector<T> values(count);
  copy_and_wait(place, values.data(), data, values.size() * sizeof(T));
  return {values.begin(), values.end()};
}

}  // namespace

Allocation RequestPool::upload(const Numbers& numbers) const {
  return is_wide_ ? uploaded(place_, numbers)
                  : uploaded(place_, std::vector<std::int32_t>(numbers.begin(), numbers.end()));
}

void RequestPool::hold(Place place, const Workload& workload, const Layout& layout,
                       RandomBits bits) {
  Purpose purpose{workload.traffic, {}, workload.wide_ids, bits.key};
  for (const Table& table : layout.each) {
    purpose.rows_and_dims.insert(purpose.rows_and_dims.end(), {table.rows, table.dim});
  }
  if (purpose == purpose_) {
    return;
  }
  *this = {};
  place_ = place;
  is_wide_ = workload.wide_ids;
  RequestSource source(workload.traffic, layout.each, bits);
  batch_ = source.batch();
  host_offsets_ = source.offsets();
  offsets_ = upload(host_offsets_);
  while (size() < workload.traffic.requests) {
    const Numbers& ids = source.next_ids();
    ids_.push_back(upload(ids));
    const Distinct distinct = count_distinct(layout.each, host_offsets_, ids);
    distinct_.rows += distinct.rows;
    distinct_.elements += distinct.elements;
  }
  purpose_ = std::move(purpose);
}

Request RequestPool::request(std::int64_t turn) const {
  return {.ids = ids_[turn].get(),
          .offsets = offsets_.get(),
          .is_wide = is_wide_,
          .batch = static_cast<int>(batch_),
          .id_count = static_cast<int>(host_offsets_.back())};
}

Numbers RequestPool::ids_on_host(std::int64_t turn) const {
  const auto download = is_wide_ ? downloaded<std::int64_t> : downloaded<std::int32_t>;
  return download(place_, ids_[turn].get(), host_offsets_.back());
}

}  // namespace gpubench::tbe
