// What DLIO records of each host.
#pragma once

#include <string>
#include <vector>

#include <gpubench/ranks.hpp>
#include <gpubench/value.hpp>

namespace gpubench::storage {

struct HostFacts {
  std::string name;
  std::string architecture;
  std::int64_t processors;
  Point cpuinfo;  // of the first
  Point meminfo;

  double memory_gib() const;
};

std::string read_meminfo();

// From the "key: value" lines of such a text.
Point kernel_table(const std::string& text);

std::vector<HostFacts> gather_host_facts(const Ranks& ranks);

}  // namespace gpubench::storage
