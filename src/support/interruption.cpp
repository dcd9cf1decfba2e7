#include "src/support/interruption.hpp"

#include <pthread.h>

namespace gpubench {
namespace {

volatile std::sig_atomic_t interrupted = 0;

}  // namespace

void catch_interruptions(bool twice_kills) {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = 1; };
  action.sa_flags = static_cast<int>(SA_RESTART | (twice_kills ? SA_RESETHAND : 0));
  for (const int signal : interrupting_signals) {
    struct sigaction earlier{};
    sigaction(signal, nullptr, &earlier);
    const bool is_under_nohup = signal == SIGHUP && earlier.sa_handler == SIG_IGN;
    if (!is_under_nohup) {
      sigaction(signal, &action, nullptr);
    }
  }
}

// A child would inherit SIG_IGN, whereas exec() resets a handler. SIGHUP stays as it is, for nohup.
void let_interruptions_end_children() {
  struct sigaction action{};
  action.sa_handler = [](int) {};
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  pthread_atfork(nullptr, nullptr, [] {
    std::signal(SIGINT, SIG_DFL);
    std::signal(SIGTERM, SIG_DFL);
  });
}

void throw_if_interrupted() {
  if (interrupted != 0) {
    throw Interrupted{};
  }
}

}  // namespace gpubench
