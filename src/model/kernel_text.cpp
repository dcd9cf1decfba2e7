#include "src/model/kernel_text.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gpubench {
namespace {

std::string dimensions_text(std::vector<std::int64_t> sizes) {
  while (sizes.size() > 1 && sizes.back() == 1) {
    sizes.pop_back();
  }
  return fmt::to_string(fmt::join(sizes, "×"));
}

template <class Number>
std::string text_if_known(const std::optional<Number>& number) {
  return number ? fmt::format("{}", *number) : "";
}

}  // namespace

std::string short_kernel_name(const std::string& name) {
  std::string plain = boost::erase_all_copy(name, "(anonymous namespace)::");
  plain.erase(std::min(plain.find_first_of("<("), plain.size()));
  plain.erase(0, plain.starts_with("void ") ? 5 : 0);
  plain.erase(0, plain.rfind(':') + 1);
  return plain.empty() ? name : plain;
}

std::vector<KernelFact> kernel_facts(const KernelRecord& kernel) {
  const auto or_none = [](const std::string& text, bool is_known) {
    return text.empty() && is_known ? "none" : text;
  };
  return {{"launches", fmt::format("{:g}", kernel.launches)},
          {"grid", dimensions_text(kernel.grid)},
          {"block", dimensions_text(kernel.block)},
          {"cluster", or_none(dimensions_text(kernel.cluster), !kernel.grid.empty())},
          {"registers", text_if_known(kernel.registers)},
          {"shared_bytes", text_if_known(kernel.shared_bytes)},
          {"spill_bytes", text_if_known(kernel.spill_bytes)},
          {"occupancy_percent", text_if_known(kernel.occupancy_percent)},
          {"occupancy_limit", kernel.occupancy_limit},
          {"waves", text_if_known(kernel.waves)}};
}

}  // namespace gpubench
