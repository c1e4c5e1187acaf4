// Gates that conserve nothing one by one often do together: Clifford gates change the basis, rotations act in
// it, and Clifford gates change it back. Moving all the rotations to the front shows what they are.
#pragma once

#include <array>
#include <complex>
#include <optional>
#include <vector>

#include "simulator/spaces/sector/gates/gate_collector.hpp"

namespace ketwarp::detail {

class CliffordFrame {
 public:
  CliffordFrame();

  // False for a gate that is neither a small Clifford gate nor a product of Pauli rotations. The frame is of
  // no use after that. It refers to the gate.
  [[nodiscard]] bool add(const Primitive& gate);
  // Takes over a frame on other qubits.
  void join(const CliffordFrame& other);
  // If the Clifford gates have cancelled but for phases, and the rotations conserve the number of ones in
  // groups, adds them all.
  bool add_if_conserving(GateCollector& collector) const;

 private:
  // i^power X^x Z^z
  struct Pauli {
    u64 x = 0;
    u64 z = 0;
    int power = 0;

    [[nodiscard]] Pauli operator*(const Pauli& right) const;
  };

  // What `pauli`, after the Clifford gates so far, is before them.
  [[nodiscard]] Pauli pulled_back(const Pauli& pauli) const;
  bool add_clifford(const Primitive& gate);
  bool add_as_rotation(const FixedGate& gate);
  bool add_rotation(const PauliRotation& rotation);
  [[nodiscard]] std::optional<std::vector<SectorGate>> grouped_rotations() const;
  [[nodiscard]] std::optional<std::complex<double>> amplitude_of_zero() const;

  u64 qubits_ = 0;  // of the Clifford gates
  std::array<Pauli, 64> x_images_;
  std::array<Pauli, 64> z_images_;
  std::vector<const Primitive*> cliffords_;
  std::vector<PauliRotation> rotations_;  // pulled back, with no controls
};

}  // namespace ketwarp::detail
