// Whether a tool is watching this process's accesses to memory.
#pragma once

namespace gpubench {

bool runs_under_compute_sanitizer();
bool runs_under_asan();

}  // namespace gpubench
