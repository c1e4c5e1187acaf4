#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include <ketwarp/error.hpp>
#include <ketwarp/gates.hpp>

#include "circuits/model/gates/gate_table.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

using NameIndex = std::unordered_map<std::string_view, int>;

NameIndex index_names(Dialect dialect) {
  NameIndex names;
  for (const Dialect layer : {Dialect::common, dialect}) {
    for (int index = 0; index < std::ssize(gate_table()); ++index) {
      const GateInfo& gate = gate_table()[index];
      if (gate.dialect != layer) continue;
      names[gate.name] = index;
      for (const std::string_view alias : gate.aliases) names[alias] = index;
    }
  }
  return names;
}

Matrix part_of(const GateInfo& gate, const DualAngles& angles, HostComplex Dual::* part) {
  const DualEntries entries = gate.entries(angles);
  Matrix matrix = {.order = std::size_t{1} << static_cast<unsigned>(gate.targets),
                   .entries = std::vector<HostComplex>(entries.size())};
  std::ranges::transform(entries, matrix.entries.begin(), part);
  return matrix;
}

DualAngles as_duals(std::span<const double> angles) {
  DualAngles duals;
  std::ranges::copy(angles, duals.begin());
  return duals;
}

std::vector<GateDescription> describe_gates() {
  std::vector<GateDescription> descriptions;
  for (const GateInfo& gate : gate_table()) {
    if (gate.dialect != Dialect::common) continue;
    descriptions.push_back({.name = std::string(gate.name),
                            .aliases = {gate.aliases.begin(), gate.aliases.end()},
                            .qubits = static_cast<int>(gate.qubits()),
                            .parameters = {gate.parameters.begin(), gate.parameters.end()},
                            .definition = std::string(gate.definition)});
  }
  return descriptions;
}

}  // namespace

Matrix GateInfo::matrix(std::span<const double> angles) const {
  return part_of(*this, as_duals(angles), &Dual::value);
}

Matrix GateInfo::derivative(std::span<const double> angles, std::size_t by) const {
  DualAngles duals = as_duals(angles);
  duals.at(by).slope = 1;
  return part_of(*this, duals, &Dual::slope);
}

std::optional<int> find_gate(std::string_view name, Dialect dialect) {
  static const auto& indices = *new std::array{index_names(Dialect::common), index_names(Dialect::openqasm2),
                                               index_names(Dialect::openqasm3)};
  const NameIndex& names = indices.at(static_cast<std::size_t>(dialect));
  const auto found = names.find(name);
  return found == names.end() ? std::optional<int>() : found->second;
}

int gate_index(std::string_view name, Dialect dialect) {
  if (const std::optional<int> index = find_gate(name, dialect)) return *index;
  throw Error(ErrorKind::internal, fmt::format("the gate table lacks {}", name));
}

std::string unknown_gate_message(std::string_view name, std::vector<std::string_view> defined) {
  for (const GateInfo& gate : gate_table()) {
    defined.push_back(gate.name);
    defined.insert(defined.end(), gate.aliases.begin(), gate.aliases.end());
  }
  return fmt::format("unknown gate {}{}", in_quotes(name), suggestion(name, defined));
}

}  // namespace ketwarp::detail

const std::vector<ketwarp::GateDescription>& ketwarp::list_gates() {
  static const auto& descriptions = *new std::vector<GateDescription>(detail::describe_gates());
  return descriptions;
}
