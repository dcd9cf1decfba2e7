// Keeps a thread on the CPUs that are nearest to its GPU.
#pragma once

#include <sched.h>

#include <string>
#include <vector>

namespace gpubench::jacobi {

// Parses Linux's form: "0-15,32-47".
std::vector<int> cpus_in_list(const std::string& list);

std::vector<int> allowed_cpus();  // to this thread

// The allowed CPUs that are local to the GPU; all allowed ones, if there is none or Linux does not
// say.
std::vector<int> cpus_near(int gpu);

void pin_this_thread(const std::vector<int>& cpus);

// Restores the thread's affinity at the end of a scope.
class AffinityGuard {
 public:
  AffinityGuard() { sched_getaffinity(0, sizeof cpus_, &cpus_); }
  AffinityGuard(const AffinityGuard&) = delete;
  ~AffinityGuard() { sched_setaffinity(0, sizeof cpus_, &cpus_); }

 private:
  cpu_set_t cpus_{};
};

}  // namespace gpubench::jacobi
