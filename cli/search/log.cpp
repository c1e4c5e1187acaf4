#include "cli/search/log.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "cli/arguments.hpp"

namespace ketwarp::cli {

SearchLog::SearchLog(std::string path, std::string quantity, double sign)
    : path_(std::move(path)), column_(std::move(quantity)), sign_(sign) {
  // This also saves an input file that was put after --log by mistake.
  if (!path_.ends_with(".csv") && !path_.ends_with(".CSV")) {
    refuse(fmt::format("--log writes CSV, so '{}' must end in .csv", path_));
  }
  detail::require_writable(path_);
  std::ranges::replace(column_, ' ', '_');
}

void SearchLog::add(std::uint64_t search, const SearchPoint& point) {
  constexpr std::chrono::milliseconds kBetweenFlushes(200);
  if (!file_) {
    file_.reset(std::fopen(path_.c_str(), "wbe"));
    if (!file_) detail::fail_to_write(path_);
    write(fmt::format("iteration,{},largest_derivative,evaluations,start,search\n", column_));
  }
  write(fmt::format("{},{},{},{},{},{}\n", point.iterations, sign_ * point.energy,
                    point.largest_derivative ? fmt::format("{}", *point.largest_derivative) : "",
                    point.evaluations, point.start + 1, search));
  if (const auto now = std::chrono::steady_clock::now(); now >= next_flush_) {
    flush();
    next_flush_ = now + kBetweenFlushes;
  }
}

void SearchLog::write(const std::string& line) {
  if (std::fputs(line.c_str(), file_.get()) < 0) detail::fail_to_write(path_);
}

void SearchLog::flush() {
  if (file_ && std::fflush(file_.get()) != 0) detail::fail_to_write(path_);
}

}  // namespace ketwarp::cli
