// A Pauli rotation as the same turn of many pairs of basis states.
#pragma once

#include <bit>

#include "kernels/sweep.hpp"
#include "linalg/runtime/bits.hpp"
#include "simulator/lowering/segment.hpp"

namespace ketwarp::detail {

// On each pair, the string is x X + y Y + z Z, negated where `pairs.z` and the first state have odd parity.
// If the pairs' own x is 0, there are only first states, on which it is that sign.
struct PairForm {
  Sweep pairs;
  double x = 0;
  double y = 0;
  double z = 0;
};

[[nodiscard]] inline PairForm pair_form(const PauliRotation& rotation) {
  PairForm form = {{.x = rotation.x,
                    .z = rotation.z,
                    .mask = rotation.controls.qubits(),
                    .value = rotation.controls.ones,
                    .y_count = static_cast<u32>(std::popcount(rotation.x & rotation.z))}};
  if (rotation.x != 0) {
    const Complex<double> above_diagonal = pauli_image<double>(form.pairs, 0, {1, 0});
    form.x = above_diagonal.re;
    form.y = -above_diagonal.im;
  } else {
    form.z = 1;
    if (std::has_single_bit(rotation.z)) form.pairs.x = rotation.z;
  }
  if (!rotation.is_excitation()) form.pairs.mask |= lowest_bit(form.pairs.x);
  return form;
}

}  // namespace ketwarp::detail
