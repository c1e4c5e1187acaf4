#include "algorithms/optimizers/checkpoints/digest.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "circuits/expansion/expand.hpp"
#include "kernels/random.hpp"

namespace ketwarp::detail {
namespace {

void add_matrix(Digest& digest, std::span<const HostComplex> entries) {
  for (const HostComplex entry : entries) digest.number(entry.real()).number(entry.imag());
}

void add_operation(Digest& digest, const Operation& operation) {
  digest.text(operation.gate != nullptr ? operation.gate->name : operation.paulis);
  digest.word(operation.inverse ? 1 : 0).word(operation.targets.size()).word(operation.controls.size());
  if (operation.matrix != nullptr) add_matrix(digest, operation.matrix->entries);
  for (const int target : operation.targets) digest.word(target);
  for (const Control& control : operation.controls) digest.word(control.qubit).word(control.value ? 1 : 0);
  for (const Value& angle : operation.angles) {
    digest.word(angle.node).number(angle.is_constant() ? angle.real : 0);
  }
}

}  // namespace

// Each step is a bijection, so a change to any one word always shows.
Digest& Digest::word(std::uint64_t word) {
  state_ = split_mix(state_ ^ word, 0);
  return *this;
}

Digest& Digest::text(std::string_view text) {
  word(text.size());
  for (std::size_t at = 0; at < text.size(); at += sizeof(std::uint64_t)) {
    std::uint64_t piece = 0;
    std::memcpy(&piece, text.data() + at, std::min(sizeof piece, text.size() - at));
    word(piece);
  }
  return *this;
}

Digest& Digest::number(double number) {
  constexpr double kRoundingResidue = 1e-14;
  constexpr int kDroppedBits = 20;
  const auto bits = std::bit_cast<std::uint64_t>(std::abs(number) < kRoundingResidue ? 0.0 : number);
  return word((bits + (std::uint64_t{1} << (kDroppedBits - 1))) >> kDroppedBits);
}

Digest& Digest::numbers(std::span<const double> numbers) {
  word(numbers.size());
  for (const double each : numbers) number(each);
  return *this;
}

std::uint64_t digest_of(const Circuit& circuit) {
  const CircuitTree& tree = CircuitAccess::tree(circuit);
  Digest digest;
  digest.word(circuit.qubits()).word(circuit.parameter_names().size());
  AngleGraph angles(tree.sources, tree.parameter_names);
  const auto add_channel = [&](const ChannelCall& channel) {
    for (const Matrix& kraus : channel.kraus) add_matrix(digest, kraus.entries);
    for (const int qubit : channel.qubits) digest.word(qubit);
  };
  expand(tree, angles, [&](const Operation& operation) { add_operation(digest, operation); },
         {.channel = add_channel});
  for (const AngleGraph::Node& node : angles.nodes()) {
    digest.word(static_cast<std::uint64_t>(node.op)).word(node.x).word(node.y).number(node.real);
  }
  return digest.value();
}

std::uint64_t digest_of(const PauliSum& observable) {
  std::uint64_t sum = 0;  // The order of the terms does not matter.
  for (const auto& [string, coefficient] : observable.terms()) {
    Digest digest;
    digest.word(string.x_mask()).word(string.z_mask()).number(coefficient);
    if (string.qubits() > 64) digest.text(to_string(string));
    sum += digest.value();
  }
  return sum;
}

std::uint64_t digest_of(const NoiseModel& noise) {
  Digest digest;
  const auto add_qubits = [&digest](const std::vector<int>& qubits) {
    digest.word(qubits.size());
    for (const int qubit : qubits) digest.word(qubit);
  };
  for (const GateNoise& each : noise.channels) {
    for (const std::string& gate : each.after) digest.text(gate);
    for (const std::vector<HostComplex>& kraus : each.channel.kraus()) add_matrix(digest, kraus);
    add_qubits(each.qubits);
  }
  for (const ReadoutError& each : noise.readout) {
    digest.number(each.one_given_zero).number(each.zero_given_one);
    add_qubits(each.qubits);
  }
  return digest.value();
}

}  // namespace ketwarp::detail
