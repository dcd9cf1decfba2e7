// The whole program, for main() and for the Python module.
#pragma once

namespace gpubench {

// Reads the command line, runs one command, and returns the process's exit status.
int run_program(int argc, char** argv);

}  // namespace gpubench
