#include "src/worker/device/versions.hpp"

#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>
#include <fmt/format.h>

#include <gpubench/detail/project_info.hpp>
#include <gpubench/detail/text.hpp>

#include "src/worker/device/build_info.hpp"

namespace gpubench {

namespace {

std::map<std::string, std::string> versions_of_build() {
  std::map<std::string, std::string> versions{{"gpubench", build_info.version},
                                              {"compiler", build_info.compiler}};
  const ProjectInfo& project = project_info();
  for (const auto& [key, text] : {std::pair("project_commit", project.commit),
                                  {"project_architectures", project.architectures},
                                  {"project_build_type", project.build_type}}) {
    if (project.is_outside && *text != '\0') {
      versions[key] = text;
    }
  }
  if (project.is_outside) {
    // Readers tell an outside project by this key, even if it is not in git.
    versions.try_emplace("project_build_type", "None");
  }
  if (!project.is_outside && *project.build_type != '\0') {
    versions["build_type"] = project.build_type;
  }
  return versions;
}

}  // namespace

ProjectInfo& project_info() {
  static ProjectInfo info;
  return info;
}

std::map<std::string, std::string>& known_versions() {
  static std::map<std::string, std::string> versions;
  // At every call, since a suite may call this before project_info() has been filled in.
  versions.merge(versions_of_build());
  return versions;
}

std::string built_commit() {
  return build_info.commit;
}

std::string built_commit_date() {
  return project_info().is_outside ? project_info().commit_date : build_info.commit_date;
}

std::string built_architectures() {
  const auto of_project = known_versions().find("project_architectures");
  return of_project == known_versions().end() ? build_info.architectures : of_project->second;
}

std::vector<std::string> build_warnings(const std::string& architecture) {
  std::vector<std::string> notes;
  if (same_name(project_info().build_type, "Debug")) {
    notes.emplace_back("this is a Debug build, so unoptimised code is timed");
  }
  const std::string built = built_architectures();  // or "native", or "all"
  if (architecture.starts_with("sm_") && built.find_first_of("0123456789") == 0 &&
      built.find(architecture.substr(3)) == std::string::npos) {
    notes.push_back(
        fmt::format("the kernels were built for {}, and this GPU is {}; "
                    "-DCMAKE_CUDA_ARCHITECTURES={} may make them faster",
                    built, architecture, architecture.substr(3)));
  }
  return notes;
}

std::string build_digest() {
  using namespace boost::interprocess;
  const mapped_region executable(file_mapping("/proc/self/exe", read_only), read_only);
  const std::string_view bytes(static_cast<const char*>(executable.get_address()),
                               executable.get_size());
  return fmt::format("{:016x}", std::hash<std::string_view>{}(bytes));
}

}  // namespace gpubench
