/// Circuits as text: for other programs to read, and for people.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <ketwarp/circuit.hpp>

namespace ketwarp {

enum class CircuitFormat : std::uint8_t { json, openqasm2, openqasm3 };

/// Set fields by name: later releases add more.
struct WriteOptions {
  /// Values in order of declaration, written in place of the parameters. OpenQASM 2 needs them.
  std::optional<std::vector<double>> parameters = {};
};

struct WrittenCircuit {
  std::string text;
  /// One for each parameter or register that had to be renamed, at most 20.
  std::vector<std::string> warnings = {};
};

/// Text that parse_circuit reads back with the same state, parameters and count keys. OpenQASM 2 loses the
/// global phase. What the format cannot express is ErrorKind::unsupported.
[[nodiscard]] WrittenCircuit write_circuit(const Circuit& circuit, CircuitFormat format,
                                           const WriteOptions& options = {});

/// How many cx the circuit takes, with all pairs of qubits connected, once each of its gates is broken into
/// cx and gates on one qubit. The body of a loop or a branch that rests on measurements counts once.
[[nodiscard]] std::uint64_t count_cx(const Circuit& circuit);

/// Set fields by name: later releases add more.
struct DrawOptions {
  int width = 100;  ///< Characters in a line, at least 40. A longer drawing is folded.
  /// A last line says so if there are more operations, or more qubits in use.
  int max_operations = 1000;
  int max_qubits = 64;
  bool ascii = false;  ///< No box-drawing characters.
};

/// Wires and gates as lines of UTF-8 text, for a fixed-width font. Later releases may draw differently.
[[nodiscard]] std::string draw_circuit(const Circuit& circuit, const DrawOptions& options = {});

}  // namespace ketwarp
