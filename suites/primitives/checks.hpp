// Exact checks of the algorithms' outputs. Each runs where the data lives.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include <gpubench/case.hpp>

#include "kernels/primitives/primitives.hpp"
#include "suites/primitives/bounds.hpp"
#include "suites/primitives/references.hpp"

namespace gpubench::primitives::suite {

struct Check {
  std::string subject;
  std::function<Findings(Place)> evaluate;
};

void expect(Case& c, const Check& check);

// Every item is the number, converted to the items' type.
Check holds(std::string subject, Column out, std::int64_t number);

Check holds_copy(Column out, Column in);

// These compute their expected result from what the inputs hold when the check runs.
Check holds_first_equal(Column index, Column in, std::int64_t number);
Check holds_first_smallest(Column index, Column in);
Check holds_equality(Column are_equal, Column a, Column b);

// An output whose length depends on the data has this many items more than it can need. They keep
// the poison, which shows what the other unused items must still hold.
inline constexpr std::int64_t spare_items = 2;

// `out` begins with the picked items of `in`, and is not written beyond. The picks must outlive
// this.
Check holds_picks(std::string subject, Column out, Column in, const Picks& picks);

// The same for the sums of `values` from each head to the next.
Check holds_run_sums(Column out, Column values, const Picks& heads);

struct Scan {
  Operator op = Operator::sum;
  std::optional<std::int64_t> initial{};  // makes the scan exclusive
  Column keys{};                          // each run of equal ones starts afresh
};

// Each result follows from the one before it.
Check is_scan(Column out, Column in, const Scan& scan);

Check is_ascending(Column keys);

// Values ascend among equal keys: a sort is stable if they ascended in its input.
Check ascends_within_keys(Column values, Column keys);

struct Pairs {
  Column keys;
  Column values{};
};

// By the sums of 64-bit hashes, which a wrong output is all but certain to change.
Check is_permutation(Pairs out, Pairs in);

// Of an input that counts up: most items have left both their place and their predecessor.
Check is_shuffled(Column out);

Check holds_bounds(Bound bound, Column out, Column sorted, Column needles);

// 1 for each needle that is among the sorted items, else 0.
Check holds_presence(Column out, Column sorted, Column needles);

}  // namespace gpubench::primitives::suite
