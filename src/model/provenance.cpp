#include "src/model/provenance.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

namespace gpubench {

void add_provenance(Context& context, std::vector<std::string> command,
                    std::map<std::string, std::string> labels) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  context.host = host.data();
  context.date = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  context.command = std::move(command);
  context.labels = std::move(labels);
}

}  // namespace gpubench
