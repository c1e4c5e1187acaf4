#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include <ketwarp/minimize.hpp>

#include "linalg/runtime/atomic_file.hpp"

namespace ketwarp::cli {

// The CSV of --log. It grows as the search goes, so that it can be watched; a resumed run writes it all
// again.
class SearchLog {
 public:
  // Leaves an old file alone until the first row, since the run may yet be refused.
  SearchLog(std::string path, std::string quantity);
  SearchLog(const SearchLog&) = delete;
  SearchLog& operator=(const SearchLog&) = delete;
  ~SearchLog();

  void add(std::uint64_t search, const SearchPoint& point);
  void flush();

 private:
  // If that fails, the file is cut back to its last whole row, and errno says why.
  bool write_waiting_rows() noexcept;

  std::string path_;
  std::string column_;
  detail::OpenFile file_;
  std::string waiting_;  // The stream's own buffer would be written out in the middle of a row.
  std::size_t bytes_written_ = 0;
  std::chrono::steady_clock::time_point next_flush_;
};

}  // namespace ketwarp::cli
