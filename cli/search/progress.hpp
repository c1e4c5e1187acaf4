#pragma once

#include <string>

#include <ketwarp/minimize.hpp>

#include "cli/simulation.hpp"

namespace ketwarp::cli {

// The progress line of a search, with the value of the start that leads.
class SearchLine {
 public:
  SearchLine(Console& console, std::string quantity) : console_(console), quantity_(std::move(quantity)) {}

  void show(const SearchPoint& point);

 private:
  Console& console_;
  std::string quantity_;
  std::size_t leader_ = 0;
  double leading_value_ = 0;
  Stopwatch stopwatch_;
};

}  // namespace ketwarp::cli
