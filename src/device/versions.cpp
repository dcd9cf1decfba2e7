#include "src/device/versions.hpp"

#include "build_info.hpp"

namespace gpubench {

std::map<std::string, std::string>& known_versions() {
  static std::map<std::string, std::string> versions{{"gpubench", GPUBENCH_VERSION},
                                                     {"compiler", GPUBENCH_COMPILER}};
  return versions;
}

std::string built_commit() {
  return GPUBENCH_COMMIT;
}

std::string built_architectures() {
  return GPUBENCH_ARCHITECTURES;
}

}  // namespace gpubench
