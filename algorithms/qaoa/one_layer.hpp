// The mean loss at depth 1, at many angles in a call.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <ketwarp/batch.hpp>

#include "algorithms/qaoa/loss.hpp"

namespace ketwarp::detail {

// Terms on one or two qubits have a closed form, which makes very fine scans affordable. Any other loss is
// simulated, as a batch.
class OneLayer {
 public:
  OneLayer(const QaoaLoss& loss, const Options& options);

  // At a fixed gamma, the mean is a trigonometric polynomial of this degree in frequency() times beta.
  [[nodiscard]] int degree() const { return degree_; }
  [[nodiscard]] double frequency() const { return frequency_; }
  // How many gammas can be taken in the order of a second.
  [[nodiscard]] double affordable_gammas() const;

  // [gamma][beta]
  [[nodiscard]] std::vector<double> means(std::span<const double> gammas, std::span<const double> betas);

 private:
  [[nodiscard]] std::vector<double> in_closed_form(std::span<const double> gammas,
                                                   std::span<const double> betas) const;

  const QaoaLoss& loss_;
  Options options_;
  int degree_ = 1;
  double frequency_ = 4;
  bool is_quadratic_ = true;
  std::optional<Batch> batch_;
};

}  // namespace ketwarp::detail
