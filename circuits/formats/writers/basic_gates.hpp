// Breaks any gate into the few that every reader of OpenQASM agrees on, keeping its global phase.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "circuits/formats/writers/listed_gate.hpp"

namespace ketwarp::detail {

// x, y, z, h, s, sdg, t, tdg, rx, ry, rz or p on one qubit, or gphase on none.
struct BasicGate {
  std::string_view name;
  int target = 0;
  WrittenAngle angle = WrittenAngle();
  std::vector<Control> controls = {};  // A gphase has none.

  [[nodiscard]] bool has_angle() const { return name.starts_with('r') || name == "p" || name == "gphase"; }
};

using BasicGates = std::vector<BasicGate>;

[[nodiscard]] BasicGates basic_gates_of(const ListedGate& gate);

// Appends exp(i angle) where the controls hold.
void append_phase(BasicGates& list, const WrittenAngle& angle, std::vector<Control> controls);

// Appends a unitary matrix on any number of targets. They take about 2.3 * 4^n gates.
void append_matrix(BasicGates& list, const Matrix& matrix, std::span<const int> targets,
                   const std::vector<Control>& controls);

// Passes on the same operation as gates of the original qelib1.inc, with no further qubits: at most one
// control, or two on x, and none negative. A phase with k controls takes about 4 k^2 of them.
void reduce_controls(const BasicGate& basic, const std::function<void(const BasicGate&)>& sink);

}  // namespace ketwarp::detail
