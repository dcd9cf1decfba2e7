#include "suites/storage/host_facts.hpp"

#include <sys/utsname.h>

#include <fstream>
#include <sstream>
#include <thread>

#include <gpubench/detail/text.hpp>

namespace gpubench::storage {
namespace {

std::string first_table(const char* path) {
  std::ifstream file(path);
  std::string text;
  for (std::string line; std::getline(file, line) && !line.empty();) {
    text += line + "\n";
  }
  return text;
}

}  // namespace

double HostFacts::memory_gib() const {
  return std::stod(meminfo["MemTotal"].text()) / 0x1p20;
}

std::string read_meminfo() {
  return first_table("/proc/meminfo");
}

Point kernel_table(const std::string& text) {
  Point table;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t colon = line.find(':');
    table.set(trimmed(line.substr(0, colon)), trimmed(line.substr(colon + 1)));
  }
  return table;
}

std::vector<HostFacts> gather_host_facts(const Ranks& ranks) {
  utsname system{};
  uname(&system);
  const auto names = ranks.gather(system.nodename);
  const auto architectures = ranks.gather(system.machine);
  const auto processors = ranks.gather(std::to_string(std::thread::hardware_concurrency()));
  const auto cpuinfo = ranks.gather(first_table("/proc/cpuinfo"));
  const auto meminfo = ranks.gather(read_meminfo());
  std::vector<HostFacts> hosts;
  hosts.reserve(names.size());
  for (std::size_t host = 0; host < names.size(); ++host) {
    hosts.push_back({names[host], architectures[host], std::stoll(processors[host]),
                     kernel_table(cpuinfo[host]), kernel_table(meminfo[host])});
  }
  return hosts;
}

}  // namespace gpubench::storage
