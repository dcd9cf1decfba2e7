// File names that mean something to the commands that read a folder of results.
#pragma once

namespace gpubench {

// For a result file among another format's JSON files, which compare and report then pass over.
inline constexpr const char* result_among_others = "gpubench-results.json";

}  // namespace gpubench
