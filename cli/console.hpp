#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace ketwarp::cli {

// Standard output and standard error, and the progress bar that shares a terminal with them. Silent on
// all ranks but the first.
class Console {
 public:
  Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  // Prints the warnings. They come last, because scripts read an error from the first line.
  ~Console();

  // To standard output. Throws if it cannot be written in full.
  void print(std::string_view text);
  // A line to standard error.
  void complain(const std::string& line) noexcept;
  // Each is a whole line; repeats are dropped.
  void warn(std::string line);

  [[nodiscard]] bool shows_progress() const { return on_terminal_; }
  // Draws only on a terminal, only once the work has proved long, and not more often than the eye can follow.
  void show_progress(double fraction, std::string_view note = "");
  // Shown beside the bar where a call gives none.
  void set_progress_note(std::string_view note) { note_ = note; }

 private:
  void clear_progress() noexcept;

  bool on_terminal_;
  bool progress_drawn_ = false;
  std::string note_;
  std::chrono::steady_clock::time_point next_drawing_;
  std::vector<std::string> warnings_;
};

}  // namespace ketwarp::cli
