#include "src/analysis/baseline.hpp"

#include <algorithm>
#include <unordered_map>

#include <gpubench/detail/units.hpp>

#include "src/analysis/case_keys.hpp"
#include "src/analysis/comparison.hpp"
#include "src/model/attempts.hpp"

namespace gpubench {
namespace {

using Kind = BaselineEdit::Kind;

// Why these entries would make a baseline that later comparisons cannot rely on; else empty.
std::string reason_to_refuse(const Entries& base, const Entries& next) {
  if (const auto cause = failure(base, next)) {
    return *cause;
  }
  const Entries timed = timed_entries(next);
  if (timed.empty()) {
    return "";
  }
  const auto other_work = [&](const CaseResult* r) { return r->revision != timed[0]->revision; };
  if (std::ranges::any_of(timed, other_work)) {
    return "NEW holds it in two revisions; name the files of one build";
  }
  return std::ranges::all_of(runs_of(merged(timed)), &Run::disturbed)
             ? "throttling or another process disturbed it; measure it again on a cool, idle GPU"
             : "";
}

struct Decision {
  Entries base;
  Entries next;
  bool drops_base = false;
  std::optional<CaseResult> accepted;  // until it is placed
};

std::optional<BaselineEdit> decide(Decision& decision, bool prune) {
  const auto& [base, next, drops_base, accepted] = decision;
  const std::string& id = (next.empty() ? base : next).front()->id;
  if (const std::string cause = reason_to_refuse(base, next); !cause.empty()) {
    return BaselineEdit{Kind::refused, id, cause};
  }
  const Entries timed_base = timed_entries(base);
  const Entries timed_next = timed_entries(next);
  if (timed_next.empty()) {
    if (base.empty() || (timed_base.empty() && !next.empty())) {
      return std::nullopt;
    }
    decision.drops_base = prune;
    const std::string cause = next.empty() ? "absent from NEW" : "not timed in NEW";
    return prune ? BaselineEdit{Kind::removed, id, cause}
                 : BaselineEdit{Kind::kept, id, cause + "; --prune removes it"};
  }
  decision.drops_base = true;
  decision.accepted = merged(timed_next);
  const std::string time = time_text(accepted->time_us->median);
  if (timed_base.empty()) {
    return BaselineEdit{Kind::added, id, time};
  }
  if (timed_base.front()->revision == accepted->revision) {
    require_same_method(*timed_base.front(), *accepted);
  }
  return BaselineEdit{Kind::updated, id,
                      time_text(merged(timed_base).time_us->median) + " → " + time};
}

// The decisions on the selected cases, in the order of BASE and then of NEW.
class Decisions {
 public:
  Decisions(const Files& base, const Files& next, const CaseFilter& is_selected) {
    keys_.learn(base);
    keys_.learn(next);
    add(base, &Decision::base);
    add(next, &Decision::next);
    for (Decision& decision : all_) {
      // NEW's entry decides, since an older one may lack an axis that the selection names.
      if (is_selected(*(decision.next.empty() ? decision.base : decision.next).front())) {
        selected_.push_back(&decision);
      }
    }
  }

  const std::vector<Decision*>& selected() { return selected_; }
  Decision& on(const CaseResult& result) { return all_[places_.at(keys_.key_of(result))]; }

 private:
  void add(const Files& files, Entries Decision::* side) {
    for (const Results* file : files) {
      for (const CaseResult& result : file->cases) {
        const auto [place, added] = places_.try_emplace(keys_.key_of(result), all_.size());
        ((added ? all_.emplace_back() : all_[place->second]).*side).push_back(&result);
      }
    }
  }

  CaseKeys keys_;
  std::vector<Decision> all_;
  std::unordered_map<std::string, std::size_t> places_;
  std::vector<Decision*> selected_;
};

// A file that keeps nothing of its old run describes the new one, but stays the shard that it was.
void take_context(Results& file, const Context& next) {
  Context context = next;
  context.plan = file.context.plan;
  context.shard = file.context.shard;
  file.context = std::move(context);
}

// An accepted case takes the place of its first old entry. The others go: copies would pass for
// repeated runs. Returns whether the file changed.
bool replace_cases(Results& file, Decisions& decisions, const Context& next) {
  std::vector<CaseResult> cases;
  std::size_t untouched = 0;
  bool keeps_a_time = false;
  for (CaseResult& result : file.cases) {
    Decision& decision = decisions.on(result);
    if (!decision.drops_base) {
      ++untouched;
      keeps_a_time = keeps_a_time || result.time_us;
      cases.push_back(std::move(result));
    } else if (decision.accepted) {
      cases.push_back(*std::exchange(decision.accepted, std::nullopt));
    }
  }
  const bool changed = untouched < file.cases.size();
  if (changed && !keeps_a_time) {
    take_context(file, next);
  }
  file.cases = std::move(cases);
  return changed;
}

}  // namespace

BaselineUpdate update_baseline(const std::vector<Results*>& base, const Files& next,
                               const CaseFilter& is_selected, bool prune) {
  for (const Results* file : base) {
    require_comparable(file->context, next.front()->context, false);
  }
  for (const Results* file : next) {
    require_comparable(base.front()->context, file->context, false);
  }
  Decisions decisions({base.begin(), base.end()}, next, is_selected);
  BaselineUpdate update;
  for (Decision* decision : decisions.selected()) {
    if (auto edit = decide(*decision, prune)) {
      update.edits.push_back(std::move(*edit));
    }
  }
  const std::string commit = next.front()->context.measured_commit();
  for (Decision* decision : decisions.selected()) {
    if (decision->accepted && decision->accepted->commit.empty()) {
      decision->accepted->commit = commit;
    }
  }
  for (Results* file : base) {
    if (replace_cases(*file, decisions, next.front()->context)) {
      update.changed.insert(file);
    }
  }
  for (Decision* decision : decisions.selected()) {
    if (decision->accepted) {
      base.front()->cases.push_back(std::move(*decision->accepted));
      update.changed.insert(base.front());
    }
  }
  for (Results* file : base) {
    file->context.settings.erase(pairing_setting);  // its cases are no longer of one pairing
    const std::string of_file = file->context.measured_commit();
    for (CaseResult& result : file->cases) {
      if (result.commit == of_file) {
        result.commit.clear();
      }
    }
  }
  return update;
}

}  // namespace gpubench
