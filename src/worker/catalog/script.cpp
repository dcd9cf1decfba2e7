#include "src/worker/catalog/script.hpp"

#include <filesystem>

#include <gpubench/detail/project_info.hpp>

#include "src/support/diverted_output.hpp"
#include "src/support/git.hpp"
#include "src/worker/device/versions.hpp"

namespace gpubench {
namespace {

struct HostedScript {
  ScriptLoader load;
  std::string commit;
  std::string commit_date;
  std::optional<std::string> digest;
};

HostedScript& hosted_script() {
  static HostedScript script;
  return script;
}

}  // namespace

void host_script(const std::string& path, ScriptLoader load) {
  const std::string folder = std::filesystem::absolute(path).parent_path();
  HostedScript& script = hosted_script();
  script.load = std::move(load);
  script.commit =
      git_output(folder, {"describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"})
          .value_or("");
  script.commit_date =
      git_output(folder, {"log", "-1", "--no-show-signature", "--format=%cI"}).value_or("");
  project_info() = {.is_outside = true,
                    .commit = script.commit.c_str(),
                    .commit_date = script.commit_date.c_str(),
                    .build_type = "Python"};
}

bool hosts_script() {
  return static_cast<bool>(hosted_script().load);
}

void load_hosted_script(const ProgressListener& listener) {
  HostedScript& script = hosted_script();
  if (script.load && !script.digest) {
    listener({.phase = Phase::other, .detail = "importing the script", .may_compile = true});
    const DivertedOutput diverted;
    script.digest = script.load();
  }
}

std::string code_digest() {
  return hosts_script() ? hosted_script().digest.value() : build_digest();
}

}  // namespace gpubench
