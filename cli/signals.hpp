#pragma once

namespace ketwarp::cli {

// Makes Ctrl-C exit at once with status 130, whatever is running, and makes a closed pipe or a file size
// limit an error of the write, not a signal.
void install_signal_handlers();

// From now on the first Ctrl-C only sets interrupted(), so that a search can report how far it came. A second
// one still exits at once.
void defer_first_interrupt();
[[nodiscard]] bool interrupted();

}  // namespace ketwarp::cli
