#include "suites/jacobi/pinning.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "suites/jacobi/stream.hpp"

namespace gpubench::jacobi {

std::vector<int> cpus_in_list(const std::string& list) {
  std::vector<int> cpus;
  std::istringstream text(list);
  for (int first = 0; text >> first; text.ignore()) {
    int last = first;
    if (text.peek() == '-') {
      text.ignore() >> last;
    }
    while (first <= last) {
      cpus.push_back(first++);
    }
  }
  return cpus;
}

std::vector<int> allowed_cpus() {
  cpu_set_t mask{};
  sched_getaffinity(0, sizeof mask, &mask);
  std::vector<int> allowed;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &mask)) {
      allowed.push_back(cpu);
    }
  }
  return allowed;
}

std::vector<int> cpus_near(int gpu) {
  std::string list;
  std::ifstream("/sys/bus/pci/devices/" + pci_address(gpu) + "/local_cpulist") >> list;
  const std::vector<int> local = cpus_in_list(list);
  const std::vector<int> allowed = allowed_cpus();
  std::vector<int> near;
  std::ranges::set_intersection(allowed, local, std::back_inserter(near));
  return near.empty() ? allowed : near;
}

void pin_this_thread(const std::vector<int>& cpus) {
  cpu_set_t mask{};
  for (const int cpu : cpus) {
    CPU_SET(cpu, &mask);
  }
  sched_setaffinity(0, sizeof mask, &mask);
}

}  // namespace gpubench::jacobi
