# Run with -P. Writes a source that tells a program how it was built. PROJECT is the folder of an
# outside project, and empty within gpubench's own tree.
set(IS_OUTSIDE false)
if(PROJECT)
  set(IS_OUTSIDE true)
  execute_process(COMMAND git describe --always --dirty --abbrev=40 --exclude=*
                  WORKING_DIRECTORY "${PROJECT}"
                  OUTPUT_VARIABLE COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  execute_process(COMMAND git log -1 --no-show-signature --format=%cI WORKING_DIRECTORY "${PROJECT}"
                  OUTPUT_VARIABLE COMMIT_DATE OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT [=[
#include <gpubench/detail/project_info.hpp>

[[maybe_unused]] static const bool is_recorded =
    (gpubench::project_info() = {.is_outside = @IS_OUTSIDE@,
                                 .commit = "@COMMIT@",
                                 .commit_date = "@COMMIT_DATE@",
                                 .architectures = "@ARCHITECTURES@",
                                 .build_type = "@BUILD_TYPE@",
                                 .lacking_suites = "@LACKING@"},
     true);
]=])
