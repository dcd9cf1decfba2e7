// Facts of gpubench's own build. cmake/BuildInfo.cmake writes their definition, so that a new
// commit recompiles only that.
#pragma once

namespace gpubench {

struct BuildInfo {
  const char* version;
  const char* compiler;
  const char* commit;
  const char* commit_date;
  const char* architectures;
};

extern const BuildInfo build_info;

}  // namespace gpubench
