#include "bench/circuits/gate_list.hpp"

#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "circuits/expansion/expand.hpp"

namespace ketwarp::bench {
namespace {

using namespace detail;

template <class T>
std::string counted(const std::vector<T>& items) {
  return fmt::format(" {} {}", items.size(), fmt::join(items, " "));
}

// A modified gate is known only by its matrix.
std::string_view name_of(const Operation& operation) {
  const bool is_plain = operation.gate != nullptr && !operation.inverse &&
                        operation.controls.size() == operation.gate->controls.size();
  return is_plain ? operation.gate->name : "unitary";
}

std::string line_of(const Operation& operation, const std::vector<int>& wires) {
  if (operation.is_pauli_rotation()) throw std::invalid_argument("the peers take no wide Pauli rotations");
  std::vector<int> targets;
  std::vector<int> controls;
  std::vector<int> values;
  std::vector<double> angles;
  for (const int target : operation.targets) targets.push_back(wires[target]);
  for (const Control& control : operation.controls) {
    controls.push_back(wires[control.qubit]);
    values.push_back(control.value ? 1 : 0);
  }
  for (const Value& angle : operation.angles) angles.push_back(angle.real);
  std::vector<HostComplex> entries = operation.constant_matrix().entries;
  if (targets.empty()) {  // A phase, which the peers take as a gate on its last control, or on any qubit.
    const HostComplex phase = entries[0];
    entries = {phase, 0, 0, phase};
    targets = {controls.empty() ? 0 : controls.back()};
    if (!controls.empty()) {
      entries[values.back() == 1 ? 0 : 3] = 1;
      controls.pop_back();
      values.pop_back();
    }
  }
  std::string line = fmt::format("{}{}{}{}{}", name_of(operation), counted(targets), counted(controls),
                                 counted(values), counted(angles));
  for (const HostComplex entry : entries) line += fmt::format(" {} {}", entry.real(), entry.imag());
  return line + '\n';
}

}  // namespace

std::string gate_list(const Circuit& circuit) {
  std::vector<int> wires(circuit.qubits());
  std::iota(wires.begin(), wires.end(), 0);
  std::string lines;
  const CircuitTree& tree = CircuitAccess::tree(circuit);
  AngleGraph angles(tree.sources, circuit.parameter_names());
  expand(tree, angles, [&](const Operation& operation) {
    if (name_of(operation) == "swap") {
      std::swap(wires[operation.targets[0]], wires[operation.targets[1]]);
    } else {
      lines += line_of(operation, wires);
    }
  });
  return fmt::format("{}\n{}", counted(wires), lines);
}

}  // namespace ketwarp::bench
