// Expectation values as a function of a lowered circuit's angles: all that parameter shifts need.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/objective.hpp>

namespace ketwarp::detail {

class Estimator {
 public:
  virtual ~Estimator() = default;

  // From `angles`, [row][slot], to `results`, [row][observable], for any number of rows. Random numbers
  // depend only on `seed` and on the row's number, which counts from `first_row`.
  virtual void estimate(std::span<const double> angles, std::span<Estimate> results, std::uint64_t seed,
                        std::uint64_t first_row) = 0;
  [[nodiscard]] virtual std::vector<std::string> warnings() const = 0;
};

}  // namespace ketwarp::detail
