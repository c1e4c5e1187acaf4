#pragma once

#include <span>
#include <string>
#include <vector>

#include <ketwarp/array.hpp>
#include <ketwarp/circuit.hpp>
#include <ketwarp/options.hpp>

namespace ketwarp {

struct FidelityKernel {
  Array matrix;                    ///< float64, row-major, on the CPU.
  Backend backend = Backend::cpu;  ///< That ran; never `automatic`.
  std::vector<std::string> warnings;
};

/// |<psi(i)|psi(j)>|^2 for the states that `feature_map` prepares from the rows of `points`, which is
/// [row][parameter]. With `other_points`, as for test data against training data, j counts its rows instead.
[[nodiscard]] FidelityKernel fidelity_kernel(const Circuit& feature_map, std::span<const double> points,
                                             std::span<const double> other_points = {},
                                             const Options& options = {});

}  // namespace ketwarp
