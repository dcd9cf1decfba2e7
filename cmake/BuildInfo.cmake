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
#pragma once
#define GPUBENCH_VERSION "@VERSION@"
#define GPUBENCH_COMPILER "@COMPILER@"
#define GPUBENCH_COMMIT "@COMMIT@"
#define GPUBENCH_COMMIT_DATE "@COMMIT_DATE@"
#define GPUBENCH_ARCHITECTURES "@ARCHITECTURES@"
]])
