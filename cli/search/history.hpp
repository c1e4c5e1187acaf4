#pragma once

#include <cstdint>
#include <vector>

#include "cli/plot/plot.hpp"

namespace ketwarp::cli {

// The curves of a convergence plot, thinned out as they grow so that memory stays bounded.
class SearchHistory {
 public:
  void add(std::size_t start, double value);
  // That start's curve, then a few of the others.
  [[nodiscard]] std::vector<Series> series(std::size_t best_start) const;

 private:
  struct Curve {
    std::vector<Point> points;  // Every `stride`th, and the last.
    std::uint64_t stride = 1;
    std::uint64_t count = 0;
  };
  std::vector<Curve> curves_;
};

}  // namespace ketwarp::cli
