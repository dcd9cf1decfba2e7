// How this program was built. A source that gpubench_add_executable() writes fills it in.
#pragma once

namespace gpubench {

struct ProjectInfo {
  bool is_outside = false;  // a user's project, and not gpubench's own tree
  const char* commit = "";  // of an outside project
  const char* commit_date = "";
  const char* architectures = "";
  const char* build_type = "";
  const char* lacking_suites = "";  // the built-in ones that are not linked in, with commas between
};

ProjectInfo& project_info();

}  // namespace gpubench
