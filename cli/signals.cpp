#include "cli/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>

#include "cli/command.hpp"
#include "linalg/runtime/atomic_file.hpp"

namespace ketwarp::cli {
namespace {

std::atomic<bool> defer = false;
std::atomic<bool> pending = false;
bool on_terminal = false;

void on_interrupt(int /*signal*/) {
  if (defer && !pending.exchange(true)) return;
  detail::remove_unfinished_file();
  // Keeps the shell's prompt off the line of a progress bar.
  if (on_terminal) [[maybe_unused]]
    const ssize_t written = write(STDERR_FILENO, "\n", 1);
  _exit(static_cast<int>(ExitStatus::interrupted));
}

}  // namespace

void install_signal_handlers() {
  on_terminal = isatty(STDERR_FILENO) != 0;
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // A shell starts a background job with SIGINT ignored, and means it.
  if (std::signal(SIGINT, on_interrupt) == SIG_IGN) std::signal(SIGINT, SIG_IGN);
}

void defer_first_interrupt() { defer = true; }

bool interrupted() { return pending; }

}  // namespace ketwarp::cli
