#include "cli/search/log.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string_view>
#include <utility>

#include <fmt/core.h>

namespace ketwarp::cli {

SearchLog::SearchLog(std::string path, std::string quantity)
    : path_(std::move(path)), column_(std::move(quantity)) {
  std::ranges::replace(column_, ' ', '_');
}

SearchLog::~SearchLog() { write_waiting_rows(); }

void SearchLog::add(std::uint64_t search, const SearchPoint& point) {
  constexpr std::chrono::milliseconds kBetweenFlushes(200);
  if (!file_) {
    file_.reset(std::fopen(path_.c_str(), "wbe"));
    if (!file_ || std::setvbuf(file_.get(), nullptr, _IONBF, 0) != 0) detail::fail_to_write(path_);
    waiting_ = fmt::format("iteration,{},largest_derivative,evaluations,start,search\n", column_);
  }
  waiting_ += fmt::format("{},{},{},{},{},{}\n", point.iterations, point.energy,
                          point.largest_derivative ? fmt::format("{}", *point.largest_derivative) : "",
                          point.evaluations, point.start + 1, search);
  if (const auto now = std::chrono::steady_clock::now(); now >= next_flush_) {
    flush();
    next_flush_ = now + kBetweenFlushes;
  }
}

void SearchLog::flush() {
  if (!write_waiting_rows()) detail::fail_to_write(path_);
}

bool SearchLog::write_waiting_rows() noexcept {
  if (waiting_.empty()) return true;
  const std::string rows = std::exchange(waiting_, {});
  const std::string_view written(rows.data(), std::fwrite(rows.data(), 1, rows.size(), file_.get()));
  bytes_written_ += written.rfind('\n') + 1;
  if (written.size() == rows.size()) return true;
  const int reason = errno;
  if (ftruncate(fileno(file_.get()), static_cast<off_t>(bytes_written_)) != 0) errno = reason;
  return false;
}

}  // namespace ketwarp::cli
