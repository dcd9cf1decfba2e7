#include "suites/tbe/trace.hpp"

#include <algorithm>

#include <gpubench/error.hpp>

#include "suites/tbe/npy.hpp"

namespace gpubench::tbe {
namespace {

using std::to_string;

void check_offsets(const std::string& path, const Trace& trace, std::int64_t tables) {
  const Int64s& offsets = trace.bags.offsets;
  const auto refuse = [&](std::int64_t position, const std::string& cause) {
    throw UsageError(path + ": at position " + to_string(position) + ", " + cause);
  };
  if (offsets.empty() || offsets.front() != 0) {
    refuse(0, "the offsets must begin with 0");
  }
  if (const auto fall = std::ranges::is_sorted_until(offsets); fall != offsets.end()) {
    refuse(fall - offsets.begin(),
           "the offsets fall from " + to_string(fall[-1]) + " to " + to_string(*fall));
  }
  const std::int64_t bags = std::ssize(offsets) - 1;
  const std::string hint =
      "; there must be one offset more than there are bags, as with include_last_offset=True";
  if (offsets.back() != std::ssize(trace.ids)) {
    refuse(bags, "the last offset is " + to_string(offsets.back()) + ", but there are " +
                     to_string(trace.ids.size()) + " ids" +
                     (offsets.back() < std::ssize(trace.ids) ? hint : ""));
  }
  if (bags == 0 || bags % tables != 0) {
    refuse(bags, "the offsets end after " + to_string(bags) +
                     " bags, which is no batch for tables=" + to_string(tables) +
                     "; check --set tables" + hint);
  }
}

}  // namespace

Trace read_trace(const std::string& folder, const std::vector<Table>& tables) {
  const std::string ids_path = folder + "/indices.npy";
  const std::string offsets_path = folder + "/offsets.npy";
  Trace trace{read_npy_integers(ids_path, max_ids),
              {.offsets = read_npy_integers(offsets_path, max_ids)}};
  check_offsets(offsets_path, trace, std::ssize(tables));
  const std::int64_t batch = (std::ssize(trace.bags.offsets) - 1) / std::ssize(tables);
  for (std::int64_t table = 0; table <= std::ssize(tables); ++table) {
    trace.bags.first_of_table.push_back(table * batch);
  }
  for_each_id(trace.bags, [&](std::int64_t table, std::int64_t /*bag*/, std::int64_t position) {
    const std::int64_t rows = tables[table].rows;
    if (const std::int64_t id = trace.ids[position]; id < 0 || id >= rows) {
      throw UsageError(ids_path + ": at position " + to_string(position) + ", the id " +
                       to_string(id) + " is outside the " + to_string(rows) + " rows of table " +
                       to_string(table) + "; the largest id is " +
                       to_string(std::ranges::max(trace.ids)) + ", so check --set rows");
    }
  });
  return trace;
}

}  // namespace gpubench::tbe
