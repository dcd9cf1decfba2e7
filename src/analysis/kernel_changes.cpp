#include "src/analysis/kernel_changes.hpp"

#include <deque>
#include <functional>
#include <map>

#include "src/model/kernel_text.hpp"

namespace gpubench {
namespace {

struct KernelPairing {
  std::vector<const KernelRecord*> base_of_next;  // null where there is none
  std::vector<const KernelRecord*> unpaired_base;
};

// Pairs, in their order, the kernels left over whose names give the same key.
void pair_kernels(const std::vector<KernelRecord>& next, const auto& key_of,
                  KernelPairing& pairing) {
  std::map<std::string, std::deque<const KernelRecord**>> waiting;
  for (const KernelRecord*& kernel : pairing.unpaired_base) {
    waiting[key_of(kernel->name)].push_back(&kernel);
  }
  for (std::size_t i = 0; i < next.size(); ++i) {
    auto& partners = waiting[key_of(next[i].name)];
    if (pairing.base_of_next[i] == nullptr && !partners.empty()) {
      std::swap(pairing.base_of_next[i], *partners.front());
      partners.pop_front();
    }
  }
  std::erase(pairing.unpaired_base, nullptr);
}

void add_fact_changes(const KernelRecord& base, const KernelRecord& next,
                      std::vector<KernelChange>& changes) {
  const std::vector<KernelFact> before = kernel_facts(base);
  const std::vector<KernelFact> after = kernel_facts(next);
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (!before[i].value.empty() && !after[i].value.empty() && before[i].value != after[i].value) {
      changes.push_back(
          {short_kernel_name(next.name), before[i].name, before[i].value, after[i].value});
    }
  }
}

}  // namespace

std::vector<KernelChange> kernel_changes(const std::vector<KernelRecord>& base,
                                         const std::vector<KernelRecord>& next) {
  if (base.empty() || next.empty()) {
    return {};
  }
  KernelPairing pairing{std::vector<const KernelRecord*>(next.size())};
  for (const KernelRecord& kernel : base) {
    pairing.unpaired_base.push_back(&kernel);
  }
  pair_kernels(next, std::identity{}, pairing);
  pair_kernels(next, short_kernel_name, pairing);

  std::vector<KernelChange> changes;
  for (std::size_t i = 0; i < next.size(); ++i) {
    const KernelRecord* partner = pairing.base_of_next[i];
    add_fact_changes(partner != nullptr ? *partner : KernelRecord{}, next[i], changes);
  }
  for (const KernelRecord* gone : pairing.unpaired_base) {
    add_fact_changes(*gone, {.name = gone->name}, changes);
  }
  return changes;
}

}  // namespace gpubench
