// What every OpenQASM file that is written has in common: names, declarations, and gates with their
// definitions.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <ketwarp/convert.hpp>

#include "circuits/formats/writers/basic_gates.hpp"
#include "circuits/formats/writers/identifiers.hpp"
#include "circuits/formats/writers/source_text.hpp"

namespace ketwarp::detail {

class QasmFile {
 public:
  // Takes a statement with its semicolon.
  using Sink = std::function<void(std::string_view)>;

  QasmFile(const CircuitTree& tree, int version, BoundParameters bound);
  QasmFile(const QasmFile&) = delete;
  QasmFile& operator=(const QasmFile&) = delete;
  ~QasmFile() = default;

  [[nodiscard]] Spellings& names() { return names_; }
  [[nodiscard]] const FormulaWriter& formulas() const { return formulas_; }
  [[nodiscard]] std::string claim(std::string_view wanted) { return identifiers_.claim(wanted); }
  [[nodiscard]] const std::string& qubit_register() const { return qubit_register_; }
  [[nodiscard]] std::string qubit(int index) const;
  [[nodiscard]] SourceText& body() { return body_; }

  void write_gate(const ListedGate& given, const Sink& sink);
  // The header's name for a gate of the table. Otherwise the gate is defined, once.
  [[nodiscard]] const std::string& name_of(const GateInfo& gate);
  // Defines a gate with the matrix, Pauli string or table entry of `kind`, and returns its name.
  [[nodiscard]] std::string define(std::string_view wanted, ListedGate kind, std::size_t targets,
                                   std::span<const std::string_view> parameters);

  [[nodiscard]] WrittenCircuit finish();

 private:
  using QubitNames = std::function<std::string(int)>;

  void write_basic_gates(const ListedGate& gate, const QubitNames& qubits, const Sink& sink) const;
  [[nodiscard]] std::string statement(const BasicGate& basic, const QubitNames& qubits) const;
  [[nodiscard]] std::string_view header_name(const GateInfo& gate) const;
  const std::string& formal(std::string_view wanted);

  const CircuitTree* tree_;
  int version_;
  bool has_inputs_;
  Identifiers identifiers_;
  Spellings names_;
  FormulaWriter formulas_;
  std::string qubit_register_;
  std::map<const GateInfo*, std::string> gate_names_;
  std::map<std::string, std::string, std::less<>> formals_;
  std::vector<std::string> warnings_;
  SourceText definitions_;
  SourceText body_;
};

// Braket's pragma, a line of its own. `qubits` are in the order of a ChannelCall.
[[nodiscard]] std::string kraus_pragma(std::span<const Matrix> kraus, std::vector<std::string> qubits);

}  // namespace ketwarp::detail
