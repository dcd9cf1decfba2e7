// A command of the suite's own, which prints and saves a result.
#include <gpubench/case.hpp>
#include <gpubench/command.hpp>
#include <gpubench/console.hpp>

namespace {

gpubench::ExitCode save(const gpubench::Arguments& arguments) {
  gpubench::show_progress("saving");
  const double time_us = arguments.value_or("--time", 5.0).real();
  gpubench::save_result(
      arguments["--to"].text(), arguments, "released/own_clock", {},
      [&](gpubench::Case& c) { c.measure_itself([&](auto) { return std::vector{time_us}; }); });
  gpubench::print_note("saved");
  gpubench::print_output("done\n");
  return gpubench::ExitCode::done;
}

GPUBENCH_COMMANDS("released", "Commands of the suite",
                  {{"save",
                    "Saves a result",
                    {{"--to", "The file", gpubench::Flag::Use::required},
                     {.names = "--time", .help = "In µs", .kind = gpubench::Value::Kind::real}},
                    save}});

}  // namespace
