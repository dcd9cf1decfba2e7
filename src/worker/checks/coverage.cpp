#include "src/worker/checks/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include <gpubench/error.hpp>

#include "src/worker/checks/elements.hpp"
#include "src/worker/checks/overwrite.hpp"

namespace gpubench {
namespace {

// Spoiling the first few elements settles most outputs, for little of a costly reference's time.
constexpr std::int64_t few_elements = 16'384;
constexpr std::int64_t max_part_bytes = 1 << 30;

bool is_expected(const BufferView& buffer, const Check& check) {
  return check.values && buffer.holds(check.values->data);
}

// Nothing for a check that does not say what it expected.
std::optional<double> expected_number(const Findings& found) {
  if (found.worst_error == Findings{}.worst_error || found.expected.kind() == Value::Kind::text) {
    return std::nullopt;
  }
  return found.expected.real();
}

class SpoilingTest {
 public:
  SpoilingTest(const PassedResult& passed, const BufferView& buffer)
      : place_(passed.place),
        checks_(passed.checks),
        digester_(passed.digester),
        buffer_(buffer),
        is_only_result_(result_buffers(passed.buffers, passed.checks).size() == 1) {}

  // Completes "it ...", or is empty if the buffer is well checked.
  std::string weakness() {
    const std::string found = weakness_against_zeros();
    return found.empty() && hides_nan()
               ? "holds NaN, which its check does not notice; count an element as wrong unless its "
                 "error is within the tolerance"
               : found;
  }

 private:
  using Spoil = std::function<void(const BufferView&)>;

  // A check() that counts `error > tolerance` passes NaN. That matters only if the result has some.
  bool hides_nan() {
    return buffer_.holds_reals() && checks_.has_custom_check() &&
           count_elements(place_, buffer_).nan > 0 && !fails_anywhere([&](const BufferView& part) {
             set_bytes(place_, part.data, static_cast<unsigned char>(Poison::nan), part.bytes());
           });
  }

  // A selection leaves the end of its output poisoned.
  bool holds_only_zeros() const {
    const ElementCounts counts = count_elements(place_, buffer_);
    return counts.zero + counts.poisoned == buffer_.size;
  }

  // Zeros come first: they are what an idle kernel leaves, and are safe for a check to use as
  // indices.
  std::string weakness_against_zeros() {
    const auto zero = [&](const BufferView& part) {
      set_bytes(place_, part.data, 0, part.bytes());
    };
    const auto nonzero = [&](const BufferView& part) { fill_with_nonzero(place_, part); };
    if (fails_at_start(zero)) {
      return "";
    }
    reference_is_zero_.reset();
    if (fails_anywhere(zero)) {
      return "";
    }
    const bool is_zero_right = reference_is_zero_.value_or(holds_only_zeros());
    // Equal values everywhere may pass a check of order, or of what a call must leave alone.
    const auto first_alone = [&](BufferView part) {
      zero(part);
      part.size = 1;
      nonzero(part);
    };
    if (!fails_at_start(nonzero) && !fails_anywhere(nonzero) && !fails_at_start(first_alone)) {
      return "has no check that can fail; add expect() or check(), or make it with scratch()";
    }
    return is_zero_right ? ""
                         : "would pass as zeros, though its reference is not zero; lower the "
                           "absolute tolerance, or use larger inputs";
  }

  bool fails_at_start(const Spoil& spoil) {
    const auto bytes = few_elements * static_cast<std::int64_t>(buffer_.element_bytes);
    return fails_with(SavedPart(place_, buffer_, 0, bytes), spoil, few_elements);
  }

  bool fails_anywhere(const Spoil& spoil) {
    for (std::int64_t first = 0; first < buffer_.size;) {
      const SavedPart saved(place_, buffer_, first, max_part_bytes);
      if (fails_with(saved, spoil, all_elements)) {
        return true;
      }
      first += std::max<std::int64_t>(saved.part().size, 1);
    }
    return false;
  }

  bool fails_with(const SavedPart& saved, const Spoil& spoil, std::int64_t max_elements) {
    const ByteRange range{saved.part().data, saved.part().bytes()};
    const std::uint64_t before = digester_({range});
    spoil(saved.part());
    const bool has_changed = digester_({range}) != before;
    // An unchanged buffer passes, but may still tell what the reference is.
    const bool fails = (has_changed || max_elements == all_elements) && any_fails(max_elements);
    saved.restore();
    return fails;
  }

  // In their order, as a later check may rely on what an earlier one has passed.
  bool any_fails(std::int64_t max_elements) {
    return std::ranges::any_of(checks_.all, [&](const Check& check) {
      const bool may_read_it =
          max_elements == all_elements || !check.values || is_expected(buffer_, check);
      return may_read_it && fails(check, max_elements);
    });
  }

  bool fails(const Check& check, std::int64_t max_elements) {
    try {
      const Findings found = check.evaluate(max_elements);
      // A check() need not say where it looked.
      const bool is_of_buffer = found.data == nullptr ? is_only_result_ : buffer_.holds(found.data);
      if (const auto expected = expected_number(found); expected && is_of_buffer) {
        reference_is_zero_ = reference_is_zero_.value_or(true) && *expected == 0;
      }
      return found.wrong > 0;
    } catch (const DeviceError&) {
      throw;
    } catch (const OutOfMemory&) {
      throw;
    } catch (const std::exception&) {
      return true;  // that is how this check objects
    }
  }

  Place place_;
  const Checks& checks_;
  Digester& digester_;
  const BufferView& buffer_;
  bool is_only_result_;
  std::optional<bool> reference_is_zero_;
};

bool has_only_nan_reference(const BufferView& buffer, const std::vector<Findings>& passed) {
  bool has_nan = false;
  for (const Findings& found : passed) {
    if (buffer.holds(found.data)) {
      if (!std::isnan(expected_number(found).value_or(0))) {
        return false;
      }
      has_nan = true;
    }
  }
  return has_nan;
}

}  // namespace

std::vector<BufferView> result_buffers(const Buffers& buffers, const Checks& checks) {
  std::vector<BufferView> results;
  for (const CaseBuffer& buffer : buffers.all()) {
    if (buffer.role == BufferRole::output || buffer.role == BufferRole::in_place) {
      results.push_back(buffer);
    }
  }
  for (const Check& check : checks.all) {
    if (check.values && std::ranges::none_of(results, [&](const BufferView& result) {
          return is_expected(result, check);
        })) {
      results.push_back(*check.values);
    }
  }
  std::erase_if(results, [](const BufferView& result) { return result.size == 0; });
  return results;
}

void add_coverage(Coverage& coverage, const std::vector<BufferView>& tested,
                  const PassedResult& passed) {
  const bool has_outputs = !passed.buffers.with_role(BufferRole::output).empty();
  for (const BufferView& buffer : tested) {
    // Beside an output, an in-place buffer may be an input that the call uses up.
    if (buffer.role == BufferRole::in_place && has_outputs &&
        std::ranges::none_of(passed.findings,
                             [&](auto& found) { return buffer.holds(found.data); })) {
      continue;
    }
    // An expectation on none of its elements: the right result is empty.
    if (std::ranges::any_of(passed.findings, [&](const Findings& found) {
          return found.checked == 0 && found.data == buffer.data;
        })) {
      continue;
    }
    const std::string weakness =
        has_only_nan_reference(buffer, passed.findings)
            ? "has a reference that is NaN throughout; see that the inputs are within its domain"
            : SpoilingTest(passed, buffer).weakness();
    if (weakness.empty()) {
      coverage.covers_any = true;
      coverage.gaps.erase(buffer.data);
    } else {
      coverage.gaps[buffer.data] =
          fmt::format("unchecked: {} {}", passed.buffers.label_of(buffer.data), weakness);
    }
  }
}

std::set<std::string> reasons_of_all_ranks(const Coverage& coverage, const Ranks* ranks) {
  std::string own;
  for (const auto& [buffer, reason] : coverage.gaps) {
    own += reason + '\0';
  }
  const std::vector<std::string> of_each = ranks == nullptr ? std::vector{own} : ranks->gather(own);
  std::set<std::string> seen;
  std::set<std::string> reasons;
  for (std::size_t rank = 0; rank < of_each.size(); ++rank) {
    std::istringstream stream(of_each[rank]);
    for (std::string reason; std::getline(stream, reason, '\0');) {
      if (seen.insert(reason).second) {
        reasons.insert(rank == 0 ? reason : fmt::format("rank {}: {}", rank, reason));
      }
    }
  }
  return reasons;
}

}  // namespace gpubench
