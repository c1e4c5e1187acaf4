// Reads the text of bench/circuits/gate_list.hpp.
#pragma once

#include <complex>
#include <cstddef>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace ketwarp::bench {

using Entries = std::vector<std::complex<double>>;

struct PeerGate {
  std::string name;
  std::vector<int> targets;
  std::vector<int> controls;
  std::vector<int> control_values;
  std::vector<double> angles;
  Entries matrix;

  // In an objective, each ry and rz has a parameter of its own.
  [[nodiscard]] bool has_parameter() const { return name == "ry" || name == "rz"; }

  void turn(double by) {
    const double half = (angles[0] += by) / 2;
    const std::complex<double> phase = std::polar(1.0, half);
    if (name == "ry") {
      matrix = {phase.real(), -phase.imag(), phase.imag(), phase.real()};
    } else {
      matrix = {std::conj(phase), 0, 0, phase};
    }
  }

  // On the targets and then the controls; empty if the gate is not diagonal.
  [[nodiscard]] Entries diagonal() const {
    const std::size_t order = std::size_t{1} << targets.size();
    for (std::size_t k = 0; k < matrix.size(); ++k) {
      if (k / order != k % order && matrix[k] != 0.0) return {};
    }
    std::size_t offset = 0;
    for (std::size_t k = 0; k < controls.size(); ++k) offset += control_values[k] * (order << k);
    Entries entries(order << controls.size(), 1);
    for (std::size_t k = 0; k < order; ++k) entries[offset + k] = matrix[k * (order + 1)];
    return entries;
  }
};

struct PeerCircuit {
  int qubits = 0;
  std::vector<PeerGate> gates;
};

template <class T>
std::vector<T> read_counted(std::istream& text) {
  std::size_t count = 0;
  text >> count;
  std::vector<T> items(count);
  for (T& item : items) text >> item;
  return items;
}

inline PeerCircuit read_peer_circuit(const std::string& path) {
  std::ifstream text(path);
  PeerCircuit circuit{.qubits = static_cast<int>(read_counted<int>(text).size())};
  for (std::string name; text >> name;) {
    PeerGate gate{name, read_counted<int>(text), read_counted<int>(text), read_counted<int>(text),
                  read_counted<double>(text)};
    for (std::size_t k = 0; k < std::size_t{1} << (2 * gate.targets.size()); ++k) {
      double real = 0;
      double imaginary = 0;
      text >> real >> imaginary;
      gate.matrix.emplace_back(real, imaginary);
    }
    circuit.gates.push_back(gate);
  }
  if (!text.eof() || circuit.qubits == 0) throw std::runtime_error(path + " is not a list of gates");
  return circuit;
}

}  // namespace ketwarp::bench
