#include "circuits/formats/writers/basic_gates.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numbers>
#include <utility>

#include "circuits/model/gates/excitation.hpp"

namespace ketwarp::detail {
namespace {

using Controls = std::vector<Control>;

constexpr double kQuarterTurn = std::numbers::pi / 2;

Controls with(Controls controls, int qubit, bool value = true) {
  controls.push_back({.qubit = qubit, .value = value});
  return controls;
}

BasicGate cx(int control, int target) {
  return {.name = "x", .target = target, .controls = with({}, control)};
}

void invert(BasicGates& list) {
  std::ranges::reverse(list);
  for (BasicGate& basic : list) {
    basic.angle.weight = -basic.angle.weight;
    basic.name = gate_table()[gate_index(basic.name)].inverse.name;
  }
}

// The change of basis undoes itself where the controls do not hold, so it needs none.
void append_all_in_basis(BasicGates& list, BasicGates basis, const BasicGates& core) {
  list.insert(list.end(), basis.begin(), basis.end());
  list.insert(list.end(), core.begin(), core.end());
  invert(basis);
  list.insert(list.end(), basis.begin(), basis.end());
}

void append_in_basis(BasicGates& list, BasicGates basis, BasicGate core) {
  append_all_in_basis(list, std::move(basis), {std::move(core)});
}

// An ry with k controls is a turn for each of their subsets. In Gray's order, those are one cx apart.
BasicGates without_controls(const BasicGate& turn) {
  const unsigned subsets = 1U << turn.controls.size();
  BasicGates list;
  double weight = 1.0 / subsets;
  for (unsigned step = 1; step <= subsets; ++step) {
    list.push_back({.name = turn.name, .target = turn.target, .angle = turn.angle.times(weight)});
    const Control& changed = turn.controls[std::countr_zero(step | (subsets / 2))];
    list.push_back(cx(changed.qubit, turn.target));
    if (changed.value) weight = -weight;
  }
  return list;
}

// `letters` are those of a Factor.
void append_rotation(BasicGates& list, std::string_view letters, std::span<const int> targets,
                     const WrittenAngle& angle, Controls controls) {
  std::vector<std::pair<char, int>> paulis;
  for (std::size_t k = 0; k < letters.size(); ++k) {
    if (letters[k] == '0' || letters[k] == '1') {
      controls.push_back({.qubit = targets[k], .value = letters[k] == '1'});
    } else if (letters[k] != 'I') {
      paulis.emplace_back(letters[k], targets[k]);
    }
  }
  if (paulis.empty()) {
    append_phase(list, angle.times(-0.5), std::move(controls));
    return;
  }
  const auto [last_letter, last] = paulis.back();
  if (paulis.size() == 1) {
    const std::string_view name = last_letter == 'X' ? "rx" : last_letter == 'Y' ? "ry" : "rz";
    list.push_back({.name = name, .target = last, .angle = angle, .controls = std::move(controls)});
    return;
  }
  BasicGates basis;
  for (const auto& [letter, qubit] : paulis) {
    if (letter == 'Y') basis.push_back({.name = "sdg", .target = qubit});
    if (letter != 'Z') basis.push_back({.name = "h", .target = qubit});
  }
  for (std::size_t k = 1; k < paulis.size(); ++k) basis.push_back(cx(paulis[k - 1].second, paulis[k].second));
  append_in_basis(list, std::move(basis),
                  {.name = "rz", .target = last, .angle = angle, .controls = std::move(controls)});
}

// The two states that it mixes are made to differ in one qubit alone, which then turns about Y.
void append_excitation(BasicGates& list, const ListedGate& gate, Controls controls) {
  const std::string_view letters = gate.paulis;
  const std::size_t first = letters.find_first_of("+-");
  const int pivot = gate.targets[first];
  const bool is_controlled = !controls.empty();
  BasicGates basis;
  for (std::size_t k = 0; k < letters.size(); ++k) {
    if (letters[k] == 'Z') {
      basis.push_back({.name = "z", .target = pivot, .controls = with({}, gate.targets[k])});
    } else if (k != first) {
      basis.push_back(cx(pivot, gate.targets[k]));
      controls.push_back({.qubit = gate.targets[k], .value = letters[k] != letters[first]});
    }
  }
  constexpr std::size_t kMostSpreadOut = 5;
  const bool spreads = !is_controlled && controls.size() > 1 && controls.size() <= kMostSpreadOut;
  const BasicGate turn = {.name = "ry",
                          .target = pivot,
                          .angle = gate.angles[0].times(letters[first] == '+' ? 1 : -1),
                          .controls = std::move(controls)};
  append_all_in_basis(list, std::move(basis), spreads ? without_controls(turn) : BasicGates{turn});
}

// The matrix of a gate of the table that has no factors.
void append_fixed(BasicGates& list, const GateInfo& gate, std::span<const int> targets,
                  const Controls& controls) {
  const auto is = [&](MatrixFunction* entries) { return gate.entries == entries; };
  const auto add = [&](std::string_view name, int target) {
    list.push_back({.name = name, .target = targets[target], .controls = controls});
  };
  const auto add_controlled = [&](std::string_view name, int control, int target) {
    list.push_back({.name = name, .target = targets[target], .controls = with(controls, targets[control])});
  };
  if (is(matrices::id)) return;
  for (const std::string_view name : {"x", "y", "z", "h", "s", "sdg", "t", "tdg"}) {
    if (!is(gate_table()[gate_index(name)].entries)) continue;
    add(name, 0);
    return;
  }
  if (is(matrices::sx) || is(matrices::sxdg)) {
    append_in_basis(list, {{.name = "h", .target = targets[0]}},
                    {.name = is(matrices::sx) ? "s" : "sdg", .target = targets[0], .controls = controls});
  } else if (is(matrices::vdg)) {
    append_rotation(list, "X", targets, {.weight = -kQuarterTurn}, controls);
  } else if (is(matrices::swap) || is(matrices::iswap)) {
    append_in_basis(list, {cx(targets[1], targets[0])},
                    {.name = "x", .target = targets[1], .controls = with(controls, targets[0])});
    if (is(matrices::swap)) return;
    add_controlled("z", 0, 1);
    add("s", 0);
    add("s", 1);
  } else if (is(matrices::dcx)) {
    add_controlled("x", 0, 1);
    add_controlled("x", 1, 0);
  } else if (is(matrices::bridge)) {
    add_controlled("x", 0, 2);
  } else if (is(matrices::zzmax) || is(matrices::ecr)) {
    append_rotation(list, is(matrices::ecr) ? "ZX" : "ZZ", targets, {.weight = kQuarterTurn}, controls);
    if (is(matrices::ecr)) add("x", 0);
  } else if (is(matrices::rccx) || is(matrices::rc3x)) {
    add("z", 1);
    add_controlled("x", 0, 1);
    add("s", 0);
    if (is(matrices::rc3x)) append_phase(list, {.weight = kQuarterTurn}, controls);
  } else {
    append_matrix(list, gate.matrix({}), targets, controls);
  }
}

void append_table_gate(BasicGates& list, const ListedGate& gate, const Controls& controls) {
  if (gate.gate->factors.empty()) append_fixed(list, *gate.gate, gate.targets, controls);
  for (const Factor& factor : gate.gate->factors) {
    if (!factor.fixed_gate.empty()) {
      append_fixed(list, gate_table()[gate_index(factor.fixed_gate)], gate.targets, controls);
      continue;
    }
    const WrittenAngle angle =
        factor.angle == Factor::kConstant ? WrittenAngle{.weight = 1} : gate.angles[factor.angle];
    append_rotation(list, factor.rotation, gate.targets, angle.times(factor.weight), controls);
  }
}

}  // namespace

void append_phase(BasicGates& list, const WrittenAngle& angle, Controls controls) {
  if (controls.empty()) {
    list.push_back({.name = "gphase", .angle = angle});
    return;
  }
  const Control last = controls.back();
  controls.pop_back();
  BasicGates basis;
  if (!last.value) basis.push_back({.name = "x", .target = last.qubit});
  append_in_basis(list, std::move(basis),
                  {.name = "p", .target = last.qubit, .angle = angle, .controls = std::move(controls)});
}

BasicGates basic_gates_of(const ListedGate& gate) {
  BasicGates list;
  const Controls controls(gate.controls.begin(), gate.controls.end());
  if (gate.gate != nullptr) {
    append_table_gate(list, gate, controls);
  } else if (gate.matrix != nullptr) {
    append_matrix(list, *gate.matrix, gate.targets, controls);
  } else if (is_ladder_string(gate.paulis)) {
    append_excitation(list, gate, controls);
  } else {
    append_rotation(list, gate.paulis, gate.targets, gate.angles[0], controls);
  }
  if (gate.inverse) invert(list);
  return list;
}

}  // namespace ketwarp::detail
