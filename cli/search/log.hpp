#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include <ketwarp/minimize.hpp>

#include "linalg/atomic_file.hpp"

namespace ketwarp::cli {

// The CSV of --log. It grows as the search goes, so that it can be watched; a resumed run writes it all
// again.
class SearchLog {
 public:
  // Leaves an old file alone until the first row, since the run may yet be refused.
  SearchLog(std::string path, std::string quantity, double sign);

  void add(std::uint64_t search, const SearchPoint& point);
  void flush();

 private:
  void write(const std::string& line);

  std::string path_;
  std::string column_;
  double sign_;
  detail::OpenFile file_;
  std::chrono::steady_clock::time_point next_flush_;
};

}  // namespace ketwarp::cli
