#include "src/io/codec.hpp"
#include "src/model/case_id.hpp"
#include "src/report/tuning/output.hpp"

namespace gpubench {
namespace {

JsonOut id_or_null(const TunedPoint* point) {
  return point == nullptr ? JsonOut() : JsonOut(point->race.id);
}

JsonOut time_or_null(const TunedPoint* point) {
  return point == nullptr ? JsonOut() : JsonOut(point->outcome().time_us.value().median);
}

// Zero where the default is kept, and null where there is no default to compare with.
JsonOut change_fields(const std::optional<Gain>& gain, bool is_default) {
  if (is_default) {
    return {{"change_percent", 0}, {"margin_percent", 0}};
  }
  return {{"change_percent", gain ? JsonOut(gain->percent) : JsonOut()},
          {"margin_percent", gain ? JsonOut(gain->margin_percent) : JsonOut()}};
}

JsonOut workload_object(const WorkloadChoice& choice, const Context& context) {
  const WorkloadSearch& search = *choice.search;
  const double size = search.space.size();
  const bool has_best = choice.best != nullptr;
  JsonOut object{{"workload", search.space.workload.id},
                 {"best", id_or_null(choice.best)},
                 {"default", id_or_null(search.find(search.space.default_point()))}};
  object.update(change_fields(choice.gain, has_best && choice.best == choice.start));
  object.update(
      {{"tried", search.tried},
       {"points", size < 0x1p63 ? JsonOut(static_cast<std::int64_t>(size)) : JsonOut(size)},
       {"exhaustive", search.is_exhausted},
       {"point", has_best ? encode(choice.best->point) : JsonOut()},
       {"best_us", time_or_null(choice.best)},
       {"default_us", time_or_null(choice.start)},
       {"ties", JsonOut::array()},
       {"failed", JsonOut::array()},
       {"warnings", choice.warnings},
       {"rerun", has_best ? JsonOut(rerun_command(choice.best->race, context)) : JsonOut()}});
  for (const TunedPoint* tie : choice.ties) {
    object["ties"].push_back(tie->race.id);
  }
  for (const TunedPoint* failure : choice.failures) {
    const CaseResult result = failure->outcome();
    object["failed"].push_back(
        {{"id", result.id}, {"reason_code", result.reason_code}, {"reason", result.reason}});
  }
  return object;
}

JsonOut shared_object(const SharedChoice& shared) {
  const CaseSpec& first = shared.group.front().space.workload;
  JsonOut object{{"benchmark", first.suite + "/" + first.benchmark},
                 {"point", shared.point ? encode(*shared.point) : JsonOut()}};
  object.update(change_fields(shared.gain, shared.is_default));
  object["worst_loss_percent"] = shared.point ? JsonOut(shared.worst_loss_percent) : JsonOut();
  object["worst_workload"] = shared.worst_workload == nullptr
                                 ? JsonOut()
                                 : JsonOut(shared.worst_workload->space.workload.id);
  return object;
}

}  // namespace

std::string tuning_json(const Tuning& tuning, const Context& context) {
  JsonOut head{
      {"device", tuning.device}, {"for_all", JsonOut::array()}, {"workloads", JsonOut::array()}};
  for (const SharedChoice& shared : tuning.shared) {
    head["for_all"].push_back(shared_object(shared));
  }
  return json_with_lines(head, tuning.workloads, [&](const WorkloadChoice& choice) {
    return workload_object(choice, context);
  });
}

}  // namespace gpubench
