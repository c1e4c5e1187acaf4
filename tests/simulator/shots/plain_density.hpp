// A second opinion on noisy and dynamic circuits: a dense density matrix for each value of the classical
// bits. It writes the same circuit as OpenQASM, and shares no code with ketwarp.
#pragma once

#include <complex>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <ketwarp/noise.hpp>

namespace ketwarp::test {

class PlainDensity {
 public:
  using Entries = std::vector<std::complex<double>>;

  // The circuit's qubit for each of its own, in a register of `width`. The model counts the circuit's qubits,
  // and may use only the gates' main names.
  PlainDensity(std::vector<int> places, int width, int bits, NoiseModel noise = {},
               const Entries& start = {});

  // h, x, rx, ry, rz, cx, cz, swap, rzz, crx or ccx. If `condition` is a bit, only where that is 1.
  void gate(const std::string& name, const std::vector<int>& qubits, double angle = 0, int condition = -1);
  void measure(int qubit, int bit);
  void reset(int qubit);

  [[nodiscard]] const std::string& qasm() const { return qasm_; }
  [[nodiscard]] std::map<std::string, double> distribution() const;
  // A letter for each of its own qubits.
  [[nodiscard]] double expectation(const std::string& paulis) const;
  // The same string, as text on the circuit's qubits.
  [[nodiscard]] std::string pauli_text(const std::string& paulis) const;

 private:
  [[nodiscard]] Entries from_left(const Entries& matrix, const std::vector<int>& qubits,
                                  const Entries& rho) const;
  [[nodiscard]] Entries mapped(const std::vector<Entries>& kraus, const std::vector<int>& qubits,
                               const Entries& rho) const;
  void add_noise(const std::string& name, const std::vector<int>& qubits, Entries& rho) const;
  [[nodiscard]] double trace(const Entries& rho) const;
  [[nodiscard]] std::string operand(int qubit) const;

  std::vector<int> places_;
  std::size_t order_;
  int bits_;
  NoiseModel noise_;
  std::map<std::uint64_t, Entries> parts_;
  std::string qasm_;
};

}  // namespace ketwarp::test
