#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ketwarp {
namespace detail {
struct TableContent;
}

/// The rows of a CSV file, below its header. Copies share them.
class DataTable {
 public:
  /// At least 1.
  [[nodiscard]] std::size_t rows() const;
  [[nodiscard]] std::size_t columns() const;
  /// A name for each column, or none if the file has no header. A name may be empty.
  [[nodiscard]] const std::vector<std::string>& header() const;
  /// What the reader assumed or left out, each as `FILE:LINE:COLUMN: warning: message`.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

  /// The column with this name. Throws InputError unless there is exactly one.
  [[nodiscard]] std::size_t column(std::string_view name) const;
  /// Whether a column is one of numbers rather than of labels, judged by most of its cells.
  [[nodiscard]] bool is_numeric(std::size_t column) const;

  [[nodiscard]] std::string text(std::size_t row, std::size_t column) const;
  /// The given columns of all rows, as [row][column]. Throws InputError at a cell that is no finite number.
  [[nodiscard]] std::vector<double> numbers(std::span<const std::size_t> columns) const;

 private:
  friend struct detail::TableContent;
  DataTable() = default;
  std::shared_ptr<const detail::TableContent> content_;
};

/// Reads numbers and labels separated by commas, semicolons, tabs or spaces, with or without a header.
/// `source_name` is the FILE of messages. Throws InputError.
[[nodiscard]] DataTable parse_table(std::string_view text, std::string_view source_name = "<table>");
[[nodiscard]] DataTable read_table(const std::filesystem::path& path);

}  // namespace ketwarp
