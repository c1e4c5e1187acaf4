// What a model reads off its final states, and the vector from which its way back starts.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include <ketwarp/model.hpp>

#include "simulator/prepare/prepare.hpp"

namespace ketwarp::detail {

// Where each basis state lies under a layout, from tables on halves of its bits.
class IndexMap {
 public:
  // Bit k of an index becomes `images[k]`.
  explicit IndexMap(std::span<const u64> images);

  [[nodiscard]] u64 size() const { return low_.size() * high_.size(); }
  [[nodiscard]] u64 operator()(u64 index) const {
    return low_[index & (low_.size() - 1)] | high_[index >> low_bits_];
  }

 private:
  std::size_t low_bits_;
  std::vector<u64> low_;
  std::vector<u64> high_;
};

[[nodiscard]] IndexMap stored_indices(const Layout& layout, int qubits);

class Readout {
 public:
  virtual ~Readout() = default;

  // `pairs` is [member][vector][amplitude], and each first vector is a state psi. Writes `outputs`,
  // [member][output]. Given `cotangents` of that shape, it makes each second vector lambda, such that the sum
  // of their products changes by 2 Re <lambda|change of psi>. It returns with its work done.
  virtual void read(const Array& pairs, std::span<double> outputs, std::span<const double> cotangents) = 0;
};

// For the states that `runner` leaves.
[[nodiscard]] std::unique_ptr<Readout> make_readout(const ModelSignature& signature,
                                                    const PreparedCircuit& circuit,
                                                    const CircuitRunner& runner);

}  // namespace ketwarp::detail
