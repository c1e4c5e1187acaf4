#include "circuits/model/builder.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/noise.hpp>

#include "circuits/model/gates/excitation.hpp"
#include "circuits/model/gates/gate_table.hpp"
#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp::detail {
namespace {

// Loose enough for a matrix printed to 10 digits, and tight enough to keep a state normalised.
constexpr double kUnitarityTolerance = 1e-9;

void check_count(const CircuitTree& tree, Position position, std::string_view gate, std::size_t wanted,
                 std::size_t given, std::string_view noun) {
  if (wanted == given) return;
  tree.sources.fail(position,
                    fmt::format("gate {} takes {}, not {}", in_quotes(gate), counted(wanted, noun), given));
}

void add_call(CircuitTree& tree, Callee callee, std::string_view name, CallArguments arguments) {
  GateCall call = {.callee = callee, .modifiers = {}, .angles = std::move(arguments.angles), .operands = {}};
  const auto add_controls = [&](Modifier::Kind kind, const std::vector<Operand>& controls) {
    if (!controls.empty())
      call.modifiers.push_back({.kind = kind, .count = static_cast<int>(controls.size())});
    call.operands.insert(call.operands.end(), controls.begin(), controls.end());
  };
  add_controls(Modifier::Kind::control, arguments.controls);
  add_controls(Modifier::Kind::negative_control, arguments.negative_controls);
  call.operands.insert(call.operands.end(), arguments.qubits.begin(), arguments.qubits.end());
  if (arguments.inverse) call.modifiers.push_back({.kind = Modifier::Kind::inverse});
  if (arguments.power)
    call.modifiers.push_back({.kind = Modifier::Kind::power, .exponent = std::move(*arguments.power)});
  check_qubits(tree, call.operands, name);
  tree.body.push_back({.action = std::move(call), .position = arguments.position});
}

void add_string_rotation(CircuitTree& tree, std::string_view name, std::string letters,
                         CallArguments arguments) {
  if (letters.size() != arguments.qubits.size()) {
    tree.sources.fail(arguments.position,
                      fmt::format("Pauli string {} needs {}, not {}", in_quotes(letters),
                                  counted(letters.size(), "qubit"), arguments.qubits.size()));
  }
  check_count(tree, arguments.position, name, 1, arguments.angles.size(), "parameter");
  const Callee callee = {.kind = Callee::Kind::pauli_rotation,
                         .index = static_cast<int>(tree.pauli_strings.size())};
  tree.pauli_strings.push_back(std::move(letters));
  try {
    add_call(tree, callee, name, std::move(arguments));
  } catch (...) {
    tree.pauli_strings.pop_back();
    throw;
  }
}

}  // namespace

void check_qubits(const CircuitTree& tree, const std::vector<Operand>& qubits, std::string_view user) {
  std::vector<bool> seen(tree.qubits);
  for (const Operand& qubit : qubits) {
    if (qubit.index < 0 || qubit.index >= tree.qubits) {
      tree.sources.fail(
          qubit.position,
          fmt::format("qubit {} of {} is out of range: the circuit has {} (0 to {})", qubit.index,
                      in_quotes(user), counted(tree.qubits, "qubit"), tree.qubits - 1));
    }
    if (seen[qubit.index]) {
      tree.sources.fail(qubit.position,
                        fmt::format("qubit {} is given twice to {}", qubit.index, in_quotes(user)));
    }
    seen[qubit.index] = true;
  }
}

void check_qubit_count(const SourceSet& sources, std::int64_t qubits, Position position) {
  if (qubits < 1) sources.fail(position, fmt::format("a circuit needs at least 1 qubit, not {}", qubits));
  if (qubits > kMaxQubits) {
    sources.fail(position, fmt::format("a circuit may have at most {} qubits, not {}", kMaxQubits, qubits),
                 ErrorKind::unsupported);
  }
}

void add_gate(CircuitTree& tree, std::string_view name, CallArguments arguments) {
  const std::optional<int> index = find_gate(name);
  if (!index) tree.sources.fail(arguments.position, unknown_gate_message(name));
  const GateInfo& gate = gate_table()[*index];
  if (gate.default_last_angle && arguments.angles.size() + 1 == gate.parameters.size()) {
    arguments.angles.push_back({{.op = Op::real, .real = *gate.default_last_angle}});
  }
  check_count(tree, arguments.position, name, gate.parameters.size(), arguments.angles.size(), "parameter");
  check_count(tree, arguments.position, name, gate.qubits(), arguments.qubits.size(), "qubit");
  add_call(tree, {.kind = Callee::Kind::table, .index = *index}, name, std::move(arguments));
}

Callee keep_unitary(CircuitTree& tree, std::vector<HostComplex> entries, std::size_t qubits,
                    Position position) {
  if (qubits < 1 || qubits > kMaxDenseQubits) {
    tree.sources.fail(position,
                      fmt::format("a unitary takes 1 to {} qubits, not {}", kMaxDenseQubits, qubits),
                      qubits < 1 ? ErrorKind::invalid_input : ErrorKind::unsupported);
  }
  Matrix matrix = {.order = std::size_t{1} << qubits, .entries = std::move(entries)};
  if (matrix.entries.size() != matrix.order * matrix.order) {
    tree.sources.fail(position, fmt::format("a unitary on {0} needs {1} x {1} entries, not {2}",
                                            counted(qubits, "qubit"), matrix.order, matrix.entries.size()));
  }
  if (const double distance = distance_from_unitary(matrix); distance > kUnitarityTolerance) {
    tree.sources.fail(
        position,
        fmt::format("the matrix is not unitary: times its adjoint it is off the identity by {:.2g}, "
                    "and at most {} is allowed",
                    distance, kUnitarityTolerance));
  }
  tree.unitaries.push_back(std::make_shared<const Matrix>(std::move(matrix)));
  return {.kind = Callee::Kind::unitary, .index = static_cast<int>(tree.unitaries.size()) - 1};
}

void add_unitary(CircuitTree& tree, std::vector<HostComplex> entries, CallArguments arguments) {
  check_count(tree, arguments.position, "unitary", 0, arguments.angles.size(), "parameter");
  const Callee callee = keep_unitary(tree, std::move(entries), arguments.qubits.size(), arguments.position);
  try {
    add_call(tree, callee, "unitary", std::move(arguments));
  } catch (...) {
    tree.unitaries.pop_back();
    throw;
  }
}

Statement make_channel(CircuitTree& tree, std::vector<Matrix> kraus, std::vector<Operand> qubits,
                       Position position) {
  std::vector<std::vector<HostComplex>> entries(kraus.size());
  std::ranges::transform(kraus, entries.begin(), &Matrix::entries);
  int wanted = 0;
  try {
    wanted = Channel(std::move(entries)).qubits();
  } catch (const Error& error) {
    tree.sources.fail(position, error.what(), error.kind());
  }
  if (std::cmp_not_equal(wanted, qubits.size()))
    tree.sources.fail(position,
                      fmt::format("this channel takes {}, not {}", counted(wanted, "qubit"), qubits.size()));
  tree.channels.push_back(std::make_shared<const std::vector<Matrix>>(std::move(kraus)));
  return {.action = ApplyChannel{.channel = static_cast<int>(tree.channels.size()) - 1,
                                 .qubits = std::move(qubits)},
          .position = position};
}

void add_pauli_rotation(CircuitTree& tree, std::string_view paulis, CallArguments arguments) {
  std::string letters(paulis);
  std::ranges::transform(letters, letters.begin(), to_upper);
  if (letters.find_first_not_of("IXYZ") != std::string::npos) {
    tree.sources.fail(arguments.position, fmt::format("Pauli string {} has a letter other than I, X, Y and Z",
                                                      in_quotes(paulis)));
  }
  add_string_rotation(tree, "pauli_rotation", std::move(letters), std::move(arguments));
}

void add_excitation(CircuitTree& tree, std::string_view letters, CallArguments arguments) {
  if (letters.find_first_not_of("+-Z") != std::string_view::npos || !is_ladder_string(letters)) {
    tree.sources.fail(arguments.position,
                      fmt::format("an excitation is a string of +, - and Z with at least one + or -, not {}",
                                  in_quotes(letters)));
  }
  add_string_rotation(tree, "excitation", std::string(letters), std::move(arguments));
}

void add_measurement(CircuitTree& tree, const Operand& qubit, const Operand& bit, Position position) {
  check_qubits(tree, {qubit}, "measure");
  if (bit.index < 0 || bit.index >= tree.bits) {
    tree.sources.fail(bit.position,
                      fmt::format("bit {} is out of range: the circuit's classical registers have {}",
                                  bit.index, counted(tree.bits, "bit")));
  }
  tree.body.push_back({.action = Measure{.operands = {qubit, bit}}, .position = position});
}

void add_reset(CircuitTree& tree, const Operand& qubit, Position position) {
  check_qubits(tree, {qubit}, "reset");
  tree.body.push_back({.action = Reset{.qubits = qubit}, .position = position});
}

Block take_statements(CircuitTree& tree, std::size_t first) {
  const auto from = tree.body.begin() + static_cast<std::ptrdiff_t>(first);
  Block taken(std::make_move_iterator(from), std::make_move_iterator(tree.body.end()));
  tree.body.erase(from, tree.body.end());
  return taken;
}

void add_branch(CircuitTree& tree, Formula condition, Block body, Block otherwise, Position position) {
  Branch branch = {
      .condition = std::move(condition), .body = std::move(body), .otherwise = std::move(otherwise)};
  tree.body.push_back({.action = std::move(branch), .position = position});
}

void add_while(CircuitTree& tree, Formula condition, Block body, Position position) {
  tree.body.push_back({.action = WhileLoop{.condition = std::move(condition), .body = std::move(body)},
                       .position = position});
}

}  // namespace ketwarp::detail
