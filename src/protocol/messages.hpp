// What the driver asks of a worker, and its answers: one line of JSON each, over the worker's
// standard input and output. Any program that speaks this can be a worker.
//
// A request carries all that it needs, so that a fresh worker can take over at any point.
// `run --against` sends choose_devices, plan and run to older and newer builds: keys may be added
// to those, but never changed.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/model/results.hpp"
#include "src/model/search_space.hpp"
#include "src/model/selection.hpp"
#include "src/model/settings.hpp"
#include "src/protocol/progress.hpp"

namespace gpubench {

inline constexpr const char* worker_command = "worker";
inline constexpr const char* rank_flag = "--rank";  // of a worker that an MPI launcher starts

enum class RequestKind {
  check_selection,  // finds mistakes in `selection` without a device; answers with `uses_gpu`
  choose_devices,  // resolves `device`; answers with the devices, the commit and the build's digest
  plan,            // expands `selection` for `devices`; answers with the cases, not yet run
  find_cases,      // answers with those of `ids` that the worker does not have
  catalogue,       // answers with ids that show every value which the benchmarks name
  run,             // runs `spec`; answers with its result
  plan_search,     // as plan, for the axes in `search`; answers with a space for each workload
  plan_point,      // answers with the case that has the params of `spec`, unless it is ruled out
};

constexpr auto names_of(RequestKind /*tag*/) {
  return std::to_array<std::string_view>({"check_selection", "choose_devices", "plan", "find_cases",
                                          "catalogue", "run", "plan_search", "plan_point"});
}

struct Request {
  RequestKind kind = RequestKind::choose_devices;
  std::string device;                 // as --device gives it
  std::vector<DeviceRecord> devices;  // with the ceilings, once a worker has measured them
  Selection selection;
  std::vector<std::string> ids;
  Settings settings;
  std::optional<CaseResult> spec;  // only its CaseSpec counts
  std::int64_t kept_samples = 0;   // how many samples the result may hold
  std::int64_t own_processes = 1;  // how many workers of this run use the card
  bool varies_inputs = true;       // whether untimed calls may be given other input values
  std::vector<std::string> search;
  std::optional<double> race_cutoff_us;  // run takes a few samples, and fewer of a slower call

  static void fields(auto& self, auto&& field) {
    field("verb", self.kind, Required{});
    field("device", self.device);
    field("devices", self.devices);
    field("selection", self.selection);
    field("ids", self.ids);
    field("settings", self.settings);
    field("blank", self.spec);
    field("kept_samples", self.kept_samples);
    field("own_processes", self.own_processes);
    field("varies_inputs", self.varies_inputs);
    field("search", self.search);
    field("race_cutoff_us", self.race_cutoff_us);
  }
};

// A request gets any number of replies with progress, then one without.
struct Reply {
  std::optional<Progress> progress;
  std::string usage_error;    // ends the run with exit code 2
  std::string machine_error;  // ends the run with exit code 3
  Context context;            // the parts that the worker knows
  std::vector<CaseResult> cases;
  std::vector<std::string> ids;
  std::vector<std::string> notes;  // for the user
  bool uses_gpu = true;
  std::vector<SearchSpace> spaces;

  static void fields(auto& self, auto&& field) {
    field("progress", self.progress);
    field("usage_error", self.usage_error);
    field("machine_error", self.machine_error);
    field("context", self.context);
    field("cases", self.cases);
    field("ids", self.ids);
    field("notes", self.notes);
    field("uses_gpu", self.uses_gpu);
    field("spaces", self.spaces);
  }
};

std::string line_of(const Request& request);
std::string line_of(const Reply& reply);

// A line that is no message, such as a wrapper script's greeting, gives nothing.
std::optional<Request> parse_request(std::string_view line);
std::optional<Reply> parse_reply(std::string_view line);

// The settings as a result file's context holds them.
std::map<std::string, Value> recorded(const Settings& settings);

}  // namespace gpubench
