#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/console.hpp"

namespace ketwarp::cli {

// Writes CSV to standard output, with commas and decimal points.
class CsvWriter {
 public:
  explicit CsvWriter(Console& console) : console_(console) {}

  // Quoted if need be, and after an apostrophe if a spreadsheet would take it for a formula.
  void text(std::string_view text);
  // The shortest texts that read back as the same doubles.
  void numbers(std::span<const double> values);
  void end_row();
  // Prints the rows that are still held back.
  void finish();

 private:
  void start_cell();

  Console& console_;
  std::string pending_;
  bool row_has_cells_ = false;
};

}  // namespace ketwarp::cli
