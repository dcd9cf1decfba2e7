# Run with -P at every build, so that the commit is current. Writes OUTPUT only if it changes.
execute_process(COMMAND git rev-parse --show-prefix HEAD WORKING_DIRECTORY "${SOURCE}"
                OUTPUT_VARIABLE answer ERROR_QUIET)
# A prefix means that the source is a plain copy inside some other repository.
string(REGEX MATCH "^\n([0-9a-f]+)\n$" answer "${answer}")
set(COMMIT "${CMAKE_MATCH_1}")
if(COMMIT)
  execute_process(COMMAND git log -1 --no-show-signature --format=%cI WORKING_DIRECTORY "${SOURCE}"
                  OUTPUT_VARIABLE COMMIT_DATE OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT [[
#include "src/worker/device/build_info.hpp"

const gpubench::BuildInfo gpubench::build_info = {.version = "@VERSION@",
                                                  .compiler = "@COMPILER@",
                                                  .commit = "@COMMIT@",
                                                  .commit_date = "@COMMIT_DATE@",
                                                  .architectures = "@ARCHITECTURES@"};
]])
