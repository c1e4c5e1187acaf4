#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ketwarp/chemistry.hpp>
#include <ketwarp/error.hpp>

#include "simulator/lowering/segment.hpp"

namespace ketwarp {
namespace {

void check_electrons(int qubits, int electrons) {
  if (qubits > detail::kMaxLoweredQubits) {
    throw Error(ErrorKind::unsupported, fmt::format("at most {} spin orbitals can be simulated, not {}",
                                                    detail::kMaxLoweredQubits, qubits));
  }
  if (electrons >= 0 && electrons <= qubits) return;
  throw Error(ErrorKind::invalid_input,
              fmt::format("{} spin orbitals cannot hold {} electrons", qubits, electrons));
}

int spin_of(int mode) { return mode % 2; }

}  // namespace

std::string to_string(const Excitation& excitation) {
  return fmt::format("t_{}_{}", fmt::join(excitation.from, "_"), fmt::join(excitation.to, "_"));
}

std::vector<Excitation> singles_and_doubles(int qubits, int electrons) {
  check_electrons(qubits, electrons);
  std::vector<Excitation> excitations;
  for (int i = 0; i < electrons; ++i) {
    for (int j = i + 1; j < electrons; ++j) {
      for (int a = electrons; a < qubits; ++a) {
        for (int b = a + 1; b < qubits; ++b) {
          if (spin_of(i) + spin_of(j) == spin_of(a) + spin_of(b)) excitations.push_back({{i, j}, {a, b}});
        }
      }
    }
  }
  for (int i = 0; i < electrons; ++i) {
    for (int a = electrons; a < qubits; ++a) {
      if (spin_of(i) == spin_of(a)) excitations.push_back({{i}, {a}});
    }
  }
  return excitations;
}

Circuit hartree_fock(int qubits, int electrons) {
  Circuit circuit(qubits);
  check_electrons(qubits, electrons);
  for (int qubit = 0; qubit < electrons; ++qubit) circuit.gate("x", {qubit});
  return circuit;
}

Circuit uccsd(int qubits, int electrons) {
  Circuit circuit = hartree_fock(qubits, electrons);
  for (const Excitation& excitation : singles_and_doubles(qubits, electrons)) {
    circuit.excitation(excitation.from, excitation.to, 2 * circuit.parameter(to_string(excitation)));
  }
  return circuit;
}

Circuit hardware_efficient(int qubits, int layers) {
  Circuit circuit(qubits);
  constexpr int kMostAngles = 1'000'000;
  if (layers < 0 || layers > kMostAngles / (2 * qubits)) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("an ansatz on {} qubits may have 0 to {} layers, not {}", qubits,
                            kMostAngles / (2 * qubits), layers));
  }
  for (int layer = 0; layer <= layers; ++layer) {
    for (int qubit = 0; layer != 0 && qubit + 1 < qubits; ++qubit) circuit.gate("cx", {qubit, qubit + 1});
    for (int qubit = 0; qubit < qubits; ++qubit) {
      for (const char* gate : {"ry", "rz"})
        circuit.gate(gate, {qubit}, {circuit.parameter(fmt::format("{}_{}_{}", gate, layer, qubit))});
    }
  }
  return circuit;
}

}  // namespace ketwarp
