// The commands that the linked suites declared.
#pragma once

#include <gpubench/command.hpp>

namespace gpubench {

struct DeclaredGroup {
  std::string name;
  std::string summary;
  std::vector<Subcommand> commands;
};

std::vector<DeclaredGroup>& declared_groups();

}  // namespace gpubench
