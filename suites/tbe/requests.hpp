// Requests on the host, one after another: generated as FBGEMM's benchmarks do, or a user's own.
#pragma once

#include <vector>

#include "suites/tbe/workload.hpp"

namespace gpubench::tbe {

using Int64s = std::vector<std::int64_t>;

class RequestSource {
 public:
  // Throws UsageError if a trace cannot be read, or does not fit the tables.
  RequestSource(RequestConfig config, std::vector<Table> tables, RandomBits bits);

  // The same for all requests.
  const Int64s& offsets() const { return offsets_; }
  std::int64_t batch() const { return (std::ssize(offsets_) - 1) / std::ssize(tables_); }

  const Int64s& next_ids();

 private:
  void draw_offsets();
  void draw_bags(RandomBits keys);

  RequestConfig config_;
  std::vector<Table> tables_;
  RandomBits bits_;
  Int64s offsets_;
  Int64s ids_;
  std::int64_t made_ = 0;
};

struct Distinct {
  std::int64_t rows = 0;
  std::int64_t elements = 0;
};

Distinct count_distinct(const std::vector<Table>& tables, const Int64s& offsets, const Int64s& ids);

// action(table, number of the bag, position) for each id of a request.
void for_each_id(const std::vector<Table>& tables, const Int64s& offsets, const auto& action) {
  const std::size_t batch = (offsets.size() - 1) / tables.size();
  for (std::size_t bag = 0; bag + 1 < offsets.size(); ++bag) {
    for (std::int64_t position = offsets[bag]; position < offsets[bag + 1]; ++position) {
      action(tables[bag / batch], static_cast<std::int64_t>(bag), position);
    }
  }
}

}  // namespace gpubench::tbe
