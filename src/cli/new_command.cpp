#include <memory>

#include <gpubench/console.hpp>
#include <gpubench/detail/text.hpp>

#include "src/cli/commands.hpp"
#include "src/cli/help_examples.hpp"
#include "src/cli/new_project/new_project.hpp"

namespace gpubench {

Command add_new_command(CLI::App& program) {
  const auto name = std::make_shared<std::string>();
  CLI::App& flags = *program.add_subcommand("new", "Write a project for your own kernels");
  add_examples(flags, {"gpubench new mine", "gpubench new mine --python"});
  flags.add_option("NAME", *name, "Of its folder and its suite")->required();
  const CLI::Option* python =
      flags.add_flag("--python")->description("For kernels in Triton or PyTorch");
  return {&flags, [name, python] {
            print_output(write_new_project(trimmed(*name),
                                           python->count() > 0 ? Language::python : Language::cpp));
            return ExitCode::done;
          }};
}

}  // namespace gpubench
