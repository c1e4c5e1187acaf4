#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include <fmt/core.h>

#include "cli/job.hpp"

namespace ketwarp::cli {
namespace {

constexpr std::chrono::milliseconds kFirstDrawing(500);
constexpr std::chrono::milliseconds kBetweenDrawings(100);
constexpr int kBarWidth = 16;

bool can_redraw_a_line() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Console::Console()
    : on_terminal_(can_redraw_a_line()), next_drawing_(std::chrono::steady_clock::now() + kFirstDrawing) {}

Console::~Console() {
  clear_progress();
  for (const std::string& warning : warnings_) complain(warning);
}

void Console::print(std::string_view text) {
  if (!is_first_rank()) return;
  clear_progress();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void Console::complain(const std::string& line) noexcept {
  if (!is_first_rank()) return;
  clear_progress();
  std::fprintf(stderr, "%s\n", line.c_str());
}

void Console::warn(std::string line) {
  if (std::ranges::count(warnings_, line) == 0) warnings_.push_back(std::move(line));
}

void Console::show_progress(double fraction, std::string_view note) {
  const auto now = std::chrono::steady_clock::now();
  if (!on_terminal_ || now < next_drawing_ || !is_first_rank()) return;
  next_drawing_ = now + kBetweenDrawings;
  const double done = fraction > 0 ? std::min(fraction, 1.0) : 0;
  const std::string filled(static_cast<std::size_t>(done * kBarWidth), '#');
  const std::string line =
      fmt::format("[{:<{}}] {:3.0f}%  {}", filled, kBarWidth, 100 * done, note.empty() ? note_ : note);
  // A line that wrapped could not be redrawn.
  std::fprintf(stderr, "\r%s\033[K", line.substr(0, terminal_width() - 1).c_str());
  progress_drawn_ = true;
}

void Console::clear_progress() noexcept {
  if (progress_drawn_) std::fputs("\r\033[K", stderr);
  progress_drawn_ = false;
}

}  // namespace ketwarp::cli
