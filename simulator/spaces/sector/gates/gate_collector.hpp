#pragma once

#include <array>
#include <complex>

#include "simulator/spaces/sector/gates/sector_gate.hpp"

namespace ketwarp::detail {

// Takes conserving gates in order, and merges those that belong together.
class GateCollector {
 public:
  GateCollector() { waiting_.fill(1); }

  void add(SectorGate gate);
  // A constant factor on the states that have `value` on `mask`.
  void add_phase(u64 mask, u64 value, std::complex<double> factor);

  // Whether no gate so far depends on the qubit, which is then still in a basis state.
  [[nodiscard]] bool is_untouched(int qubit) const { return !has_bit(touched_, qubit); }
  // For such a qubit: takes 0 to `up` times 1, and 1 to `down` times 0.
  void flip_start(int qubit, std::complex<double> up, std::complex<double> down);

  [[nodiscard]] ConservingCircuit finish(bool from_zero);

 private:
  bool merge_with_equal(const SectorGate& gate);
  bool merge_conjugation(const SectorGate& phase);

  ConservingCircuit circuit_;
  u64 touched_ = 0;
  // Constant phases of single qubits wait until the end: passing a gate only turns its axes.
  std::array<std::complex<double>, 64> waiting_;
};

}  // namespace ketwarp::detail
