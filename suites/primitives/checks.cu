#include <gpubench/parallel.hpp>

#include "suites/primitives/checks.hpp"

namespace gpubench::primitives::suite {
namespace {

struct Mismatches {
  std::int64_t count;
  std::int64_t first;
  Ordinal got;
  Ordinal expected;
};

struct KeepFirst {
  GPUBENCH_HOST_DEVICE Mismatches operator()(const Mismatches& a, const Mismatches& b) const {
    Mismatches both = a.count == 0 || (b.count > 0 && b.first < a.first) ? b : a;
    both.count = a.count + b.count;
    return both;
  }
};

template <class Expected>
struct MismatchAt {
  Column out;
  Expected expected;

  GPUBENCH_HOST_DEVICE Mismatches operator()(std::int64_t i) const {
    const Ordinal got = out[i];
    const Ordinal wanted = expected(i);
    return {got == wanted ? 0 : 1, i, got, wanted};
  }
};

// out[i] has the ordinal expected(i).
template <class Expected>
Check item_by_item(std::string subject, Column out, Expected expected) {
  const MismatchAt<Expected> mismatch_at{out, expected};
  return {std::move(subject), [=](Place place) {
            const Mismatches found =
                fold(place, out.size(), Mismatches{}, mismatch_at, KeepFirst{});
            return Findings{.checked = out.size(),
                            .wrong = found.count,
                            .worst_index = found.first,
                            .got = out.to_value(found.got),
                            .expected = out.to_value(found.expected),
                            .data = out.data()};
          }};
}

GPUBENCH_HOST_DEVICE Ordinal unwritten(const Column& out) {
  return out[out.size() - 1];
}

GPUBENCH_HOST_DEVICE std::uint64_t hashed_ordinal(std::uint64_t earlier, Ordinal ordinal) {
  return hashed(hashed(earlier, static_cast<std::uint64_t>(ordinal)),
                static_cast<std::uint64_t>(ordinal >> 64));
}

std::uint64_t sum_of_hashes(Place place, Pairs pairs) {
  const auto hash = [=] GPUBENCH_HOST_DEVICE(std::int64_t i) {
    return hashed_ordinal(hashed_ordinal(0, pairs.keys[i]),
                          pairs.values.size() > 0 ? pairs.values[i] : 0);
  };
  return fold(place, pairs.keys.size(), std::uint64_t{0}, hash, Sum{});
}

std::int64_t count_unmoved(Place place, Column out) {
  const auto is_unmoved = [=] GPUBENCH_HOST_DEVICE(std::int64_t i) {
    return out[i] == out.ordinal_of(i) ||
           (i > 0 && out[i] == out.ordinal_of(out.number(i - 1) + 1));
  };
  return fold(place, out.size(), std::int64_t{0}, is_unmoved, Sum{});
}

}  // namespace

void expect(Case& c, const Check& check) {
  c.check(check.subject, std::bind_front(check.evaluate, c.place()));
}

Check holds(std::string subject, Column out, std::int64_t number) {
  const Ordinal ordinal = out.ordinal_of(number);
  return item_by_item(std::move(subject), out,
                      [=] GPUBENCH_HOST_DEVICE(std::int64_t) { return ordinal; });
}

Check holds_copy(Column out, Column in) {
  return item_by_item("items", out, [=] GPUBENCH_HOST_DEVICE(std::int64_t i) { return in[i]; });
}

Check holds_first_equal(Column index, Column in, std::int64_t number) {
  return {"positions", [=](Place place) {
            return holds("", index, reference::first_equal(place, in, number)).evaluate(place);
          }};
}

Check holds_first_smallest(Column index, Column in) {
  return {"positions", [=](Place place) {
            return holds("", index, reference::first_smallest(place, in)).evaluate(place);
          }};
}

Check holds_equality(Column are_equal, Column a, Column b) {
  return {"answers", [=](Place place) {
            const bool expected = reference::first_difference(place, a, b) == a.size();
            return holds("", are_equal, expected ? 1 : 0).evaluate(place);
          }};
}

Check holds_picks(std::string subject, Column out, Column in, const Picks& picks) {
  const Buffer<std::int64_t> positions = picks.buffer();
  return item_by_item(std::move(subject), out, [=] GPUBENCH_HOST_DEVICE(std::int64_t i) {
    return i < positions.size() ? in[positions[i]] : unwritten(out);
  });
}

Check holds_run_sums(Column out, Column values, const Picks& heads) {
  const Buffer<std::int64_t> starts = heads.buffer();
  return item_by_item("sums", out, [=] GPUBENCH_HOST_DEVICE(std::int64_t run) {
    if (run >= starts.size()) {
      return unwritten(out);
    }
    const std::int64_t end = run + 1 < starts.size() ? starts[run + 1] : values.size();
    std::uint64_t sum = 0;
    for (std::int64_t i = starts[run]; i < end; ++i) {
      sum += values.number(i);
    }
    return out.ordinal_of(sum);
  });
}

Check is_scan(Column out, Column in, const Scan& scan) {
  const Column keys = scan.keys;
  const bool is_sum = scan.op == Operator::sum;
  const bool is_exclusive = scan.initial.has_value();
  const Ordinal initial = out.ordinal_of(scan.initial.value_or(0));
  return item_by_item("prefixes", out, [=] GPUBENCH_HOST_DEVICE(std::int64_t i) {
    if (i == 0 || (keys.size() > 0 && keys[i] != keys[i - 1])) {
      return is_exclusive ? initial : in[i];
    }
    const std::int64_t added = is_exclusive ? i - 1 : i;
    return is_sum ? out.ordinal_of(out.number(i - 1) + in.number(added))
                  : Largest{}(out[i - 1], in[added]);
  });
}

Check is_ascending(Column keys) {
  return item_by_item("keys in order", keys, [=] GPUBENCH_HOST_DEVICE(std::int64_t i) {
    return i == 0 ? keys[i] : Largest{}(keys[i - 1], keys[i]);
  });
}

Check ascends_within_keys(Column values, Column keys) {
  return item_by_item("values of equal keys", values, [=] GPUBENCH_HOST_DEVICE(std::int64_t i) {
    return i == 0 || keys[i] != keys[i - 1] ? values[i] : Largest{}(values[i - 1], values[i]);
  });
}

Check is_permutation(Pairs out, Pairs in) {
  return {"hashes of all items", [=](Place place) {
            const std::uint64_t got = sum_of_hashes(place, out);
            const std::uint64_t expected = sum_of_hashes(place, in);
            return Findings{
                .checked = 1, .wrong = got == expected ? 0 : 1, .got = got, .expected = expected};
          }};
}

Check is_shuffled(Column out) {
  return {
      "counts of unmoved items", [=](Place place) {
        // Chance leaves about two of them unmoved, and 1 in 128 of 8-bit items.
        const std::int64_t max_unmoved = 16 + out.size() / 32;
        const std::int64_t got = count_unmoved(place, out);
        return Findings{
            .checked = 1, .wrong = got > max_unmoved ? 1 : 0, .got = got, .expected = max_unmoved};
      }};
}

Check holds_bounds(Bound bound, Column out, Column sorted, Column needles) {
  return item_by_item("positions", out, [=] GPUBENCH_HOST_DEVICE(std::int64_t i) {
    return Ordinal{bound_of(sorted, needles[i], bound)};
  });
}

Check holds_presence(Column out, Column sorted, Column needles) {
  return item_by_item("answers", out, [=] GPUBENCH_HOST_DEVICE(std::int64_t i) {
    const std::int64_t position = bound_of(sorted, needles[i], Bound::lower);
    return Ordinal{position < sorted.size() && sorted[position] == needles[i] ? 1 : 0};
  });
}

}  // namespace gpubench::primitives::suite
