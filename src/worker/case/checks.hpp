// A case's checks, and the calls that are made for their sake.
#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <gpubench/findings.hpp>

#include "src/worker/case/buffers.hpp"

namespace gpubench {

class WrongResult : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct CheckedCall {
  std::function<void()> prepare;
  std::function<void()> call_and_wait;
};

// The check_ functions throw WrongResult.
class Checks {
 public:
  Checks(Place place, const Buffers& buffers) : place_(place), buffers_(buffers) {}

  void add(std::string subject, std::function<Findings()> evaluate);
  void add_reset(std::function<void()> reset) { resets_.push_back(std::move(reset)); }
  void add_reference_call(const void* result, std::function<void()> call);
  void add_extra_input(std::string description, const void* data, Filler fill);

  // Leaves the inputs as they were made.
  void check_extra_inputs(const CheckedCall& call);

  // `occasion` begins the message, if there is one.
  void check_call(const CheckedCall& call, const std::string& occasion = "");

  bool checked_anything() const { return worst_error_.has_value(); }
  std::optional<double> worst_error() const { return worst_error_; }

 private:
  struct Check {
    std::string subject;
    std::function<Findings()> evaluate;
  };
  struct ExtraInput {
    std::string description;
    const CaseBuffer* buffer;
    Filler fill;
  };

  void set_up(const CheckedCall& call, bool poison_with_nan);
  void call_watching_inputs(const CheckedCall& call) const;

  Place place_;
  const Buffers& buffers_;
  std::vector<Check> checks_;
  std::vector<std::function<void()>> resets_;
  std::vector<std::function<void()>>
      reference_calls_;  // each leaves the values that a check expects
  std::vector<ExtraInput> extra_inputs_;
  bool poison_with_nan_ = false;
  bool has_watched_inputs_ = false;
  std::optional<double> worst_error_;
};

}  // namespace gpubench
