#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "circuits/expansion/expand.hpp"
#include "circuits/formats/writers/written_angle.hpp"

namespace ketwarp::detail {

// An Operation whose angles are ready to be written. A gate of the table means the same in every dialect.
struct ListedGate {
  const GateInfo* gate = nullptr;
  const Matrix* matrix = nullptr;
  std::string_view paulis = {};
  std::vector<WrittenAngle> angles = {};
  std::span<const int> targets = {};
  std::span<const Control> controls = {};  // A table gate's own come last.
  bool inverse = false;

  [[nodiscard]] std::span<const Control> added_controls() const {
    return controls.first(controls.size() - (gate != nullptr ? gate->controls.size() : 0));
  }
  // As a call lists them after the added controls.
  [[nodiscard]] std::vector<int> own_qubits() const {
    std::vector<int> qubits;
    for (const Control& control : controls.subspan(added_controls().size())) qubits.push_back(control.qubit);
    qubits.insert(qubits.end(), targets.begin(), targets.end());
    return qubits;
  }
};

}  // namespace ketwarp::detail
