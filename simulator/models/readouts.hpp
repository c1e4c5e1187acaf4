// What a model reads off its final states, and the vector from which its way back starts.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include <ketwarp/model.hpp>

#include "simulator/prepare/prepare.hpp"

namespace ketwarp::detail {

class Readout {
 public:
  virtual ~Readout() = default;

  // `pairs` is [member][vector][amplitude], and each first vector is a state psi. Writes `outputs`,
  // [member][output]. Given `cotangents` of that shape, it makes each second vector lambda, such that the sum
  // of their products changes by 2 Re <lambda|change of psi>. It returns with its work done.
  virtual void read(const Array& pairs, std::span<double> outputs, std::span<const double> cotangents) = 0;
};

// For the states that `runner` leaves. It takes cotangents only with `backward`.
[[nodiscard]] std::unique_ptr<Readout> make_readout(const ModelSignature& signature,
                                                    const PreparedCircuit& circuit,
                                                    const CircuitRunner& runner, bool backward);

}  // namespace ketwarp::detail
