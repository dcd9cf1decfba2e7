// Requests on the host, one after another: generated as FBGEMM's benchmarks do, or a user's own.
#pragma once

#include <vector>

#include "suites/tbe/workload.hpp"

namespace gpubench::tbe {

using Int64s = std::vector<std::int64_t>;

// How a request's ids are divided into bags, and its bags among the tables. Each list ends with the
// total.
struct Bags {
  Int64s offsets;
  Int64s first_of_table;

  std::int64_t batch(std::int64_t table) const {
    return first_of_table[table + 1] - first_of_table[table];
  }
  std::int64_t first_id(std::int64_t table) const { return offsets[first_of_table[table]]; }
};

class RequestSource {
 public:
  // Throws UsageError if a trace cannot be read, or does not fit the tables.
  RequestSource(RequestConfig config, std::vector<Table> tables, RandomBits bits);

  // The same for all requests.
  const Bags& bags() const { return bags_; }

  const Int64s& next_ids();

 private:
  void draw_offsets();
  void draw_bags(RandomBits keys);

  RequestConfig config_;
  std::vector<Table> tables_;
  RandomBits bits_;
  Bags bags_;
  Int64s ids_;
  std::int64_t made_ = 0;
};

// For each table, how many different rows the ids name. Pruned ones do not count.
Int64s count_distinct(const Layout& layout, const Bags& bags, const Int64s& ids);

// action(number of the table, number of the bag, position) for each id of a request.
void for_each_id(const Bags& bags, const auto& action) {
  for (std::int64_t table = 0; table + 1 < std::ssize(bags.first_of_table); ++table) {
    for (std::int64_t bag = bags.first_of_table[table]; bag < bags.first_of_table[table + 1];
         ++bag) {
      for (std::int64_t position = bags.offsets[bag]; position < bags.offsets[bag + 1];
           ++position) {
        action(table, bag, position);
      }
    }
  }
}

}  // namespace gpubench::tbe
