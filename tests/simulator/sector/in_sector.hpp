#pragma once

#include "tests/algorithms/physics/physics_fixture.hpp"
#include "tests/simulator/sector/conserving.hpp"

namespace ketwarp::test {

class InSector : public Physics {
 protected:
  static Options in_sector() {
    Options chosen = options();
    chosen.space = Space::sector;
    return chosen;
  }
  // In amplitudes, and in each observable's value and gradient.
  static void expect_reference_results(const Circuit& circuit, std::span<const double> parameters,
                                       const std::vector<PauliSum>& observables);
};

}  // namespace ketwarp::test
