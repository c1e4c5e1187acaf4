#pragma once

#include <complex>
#include <cstddef>
#include <span>
#include <vector>

#include "algorithms/qaoa/one_layer.hpp"

namespace ketwarp::detail {

struct AnglePair {
  double gamma = 0;
  double beta = 0;
  double loss = 0;
};

// The mean loss at depth 1 as a function of beta, for each of several gammas. A polynomial of degree d is
// fixed by 2 d + 1 values, and the one at beta = 0 is 0.
class BetaCurves {
 public:
  BetaCurves(OneLayer& layer, std::vector<double> gammas);

  [[nodiscard]] const std::vector<double>& gammas() const { return gammas_; }
  [[nodiscard]] double at(std::size_t row, double beta) const;
  // For each gamma, with beta at most half a period from 0.
  [[nodiscard]] std::vector<AnglePair> lowest_points() const;
  // No value is larger in magnitude.
  [[nodiscard]] double amplitude() const { return amplitude_; }

 private:
  struct Expansion {
    double value = 0;
    double slope = 0;
    double curvature = 0;
  };
  // By the phase, which is frequency times beta, and of which `turn` is exp(i phase).
  [[nodiscard]] Expansion expand(std::size_t row, std::complex<double> turn) const;
  [[nodiscard]] AnglePair descend(std::size_t row, double phase, double reach) const;

  std::vector<double> gammas_;
  std::size_t harmonics_;
  double frequency_;
  std::vector<std::complex<double>> coefficients_;  // [gamma][m]: the real part of the sum of c turn^m
  double amplitude_ = 0;
};

}  // namespace ketwarp::detail
