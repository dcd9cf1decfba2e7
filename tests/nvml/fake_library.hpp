// What the stand-in for NVML answers.
#pragma once

#include <vector>

struct FakeNvml {
  bool is_sliced = false;
  std::vector<unsigned> on_card;
  std::vector<unsigned> on_slice;
  std::vector<unsigned> mps_clients;
};

extern FakeNvml fake_nvml;
