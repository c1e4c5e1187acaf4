// Turns gates into the steps of a row's program.
//
// A run of one-qubit gates is one turn: its three overlaps, rotated back through its factors, give all their
// derivatives. Other matrices become Givens rotations.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "circuits/model/gates/matrix.hpp"
#include "simulator/lowering/segment.hpp"
#include "simulator/rows/trip_writer.hpp"

namespace ketwarp::detail {

class StepWriter {
 public:
  // The program has its qubits, and what it takes and gives. `values` has the value of each angle's slot.
  StepWriter(RowProgram& program, std::vector<u32> values);

  // Its matrix is unitary.
  void add(const FixedGate& gate);
  void add(const PauliRotation& rotation);
  // Gives the slot of each basis state.
  [[nodiscard]] std::vector<Slot> finish();

 private:
  [[nodiscard]] RowFactor factor_of(const Angle& angle, Quaternion<double> axis);
  void hold(int qubit, const Matrix& matrix);
  void release(u64 qubits);
  void add_by_pairs(const FixedGate& gate);
  void add_phase(const Sweep& where, HostComplex phase);

  RowProgram& program_;
  std::vector<u32> values_;
  TripWriter trips_;
  std::vector<TripWriter::Factors> held_;  // the one-qubit gates on each qubit, which make one step together
  HostComplex global_phase_ = 1;
  std::map<std::pair<u32, double>, u32> angles_;
};

}  // namespace ketwarp::detail
