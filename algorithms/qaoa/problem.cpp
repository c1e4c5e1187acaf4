#include "algorithms/qaoa/problem.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <ketwarp/error.hpp>

#include "simulator/spaces/observable.hpp"

namespace ketwarp {
namespace {

constexpr int kMostQubits = 1 << 16;
constexpr int kDeepest = 1000;

// exp(-i angle term) for each term in turn.
void evolve_under(Circuit& circuit, const PauliSum& sum, const Expression& angle) {
  for (const PauliTerm& term : sum.terms()) {
    if (term.coefficient == 0) continue;
    if (term.string.is_identity()) {
      circuit.global_phase(-term.coefficient * angle);
    } else {
      circuit.pauli_rotation(term.string, 2 * term.coefficient * angle);
    }
  }
}

// From the ones at the top, each last qubit in turn keeps its one or passes it below the others (Bartschi and
// Eidenbenz, 2019). Every gate conserves their number.
void mix_evenly(Circuit& circuit, int ones) {
  const int qubits = circuit.qubits();
  for (int qubit = qubits - ones; qubit < qubits; ++qubit) circuit.gate("x", {qubit});
  for (int left = qubits; left > 1; --left) {
    for (int held = std::max(1, ones - (qubits - left)); held <= std::min(ones, left - 1); ++held) {
      const Modifiers only_if = {.controls = held == 1 ? std::vector<int>() : std::vector{left - held}};
      circuit.ladder_rotation("+-", {left - 1 - held, left - 1}, 2 * std::acos(std::sqrt(1.0 * held / left)),
                              only_if);
    }
  }
}

void hop_around_ring(Circuit& circuit, const Expression& beta) {
  const int qubits = circuit.qubits();
  const int edges = qubits > 2 ? qubits : qubits - 1;
  for (const int first : {0, 1}) {
    for (int qubit = first; qubit < edges; qubit += 2)
      circuit.gate("xx_plus_yy", {qubit, (qubit + 1) % qubits}, {2 * beta, 0});
  }
}

}  // namespace

void check_mixer(std::optional<Mixer> mixer, std::optional<int> ones) {
  if (!mixer || (mixer == Mixer::xy) == ones.has_value()) return;
  throw Error(ErrorKind::invalid_input, ones ? "the mixer x keeps no number of ones; xy does"
                                             : "the mixer xy needs --ones, the number of ones to keep");
}

int detail::qubits_of(const QaoaProblem& problem) {
  for (const PauliTerm& term : problem.cost.terms()) {
    const auto is_z = [](const PauliFactor& factor) { return factor.letter == 'Z'; };
    if (term.coefficient == 0 || std::ranges::all_of(term.string.factors(), is_z)) continue;
    throw Error(ErrorKind::invalid_input,
                fmt::format("the cost's term {} is not diagonal: QAOA takes only products of Z",
                            to_string(term.string)));
  }
  const int qubits = problem.qubits == 0 ? std::max(1, problem.cost.qubits()) : problem.qubits;
  if (qubits < 1 || qubits > kMostQubits)
    throw Error(ErrorKind::invalid_input,
                fmt::format("a problem has 1 to {} qubits, not {}", kMostQubits, qubits));
  check_observable(problem.cost, qubits);
  if (const int ones = problem.ones.value_or(0); ones < 0 || ones > qubits)
    throw Error(ErrorKind::invalid_input, fmt::format("{} qubits cannot have {} ones", qubits, ones));
  return qubits;
}

void detail::check_depth(int depth) {
  if (depth >= 1 && depth <= kDeepest) return;
  throw Error(ErrorKind::invalid_input,
              fmt::format("the depth must be from 1 to {}, not {}", kDeepest, depth));
}

QaoaProblem max_cut(const Graph& graph) {
  if (graph.vertices < 1) throw Error(ErrorKind::invalid_input, "the graph has no vertices");
  QaoaProblem problem = {.goal = Goal::maximize, .qubits = graph.vertices};
  for (const auto& [u, v, weight] : graph.edges) {
    if (std::min(u, v) < 0 || std::max(u, v) >= graph.vertices) {
      throw Error(ErrorKind::invalid_input,
                  fmt::format("the edge {} {} leaves the graph, whose vertices are 0 to {}", u, v,
                              graph.vertices - 1));
    }
    if (u == v) continue;  // A loop is never cut.
    problem.cost.add({.coefficient = weight / 2});
    problem.cost.add(PauliString().set({u, 'Z'}).set({v, 'Z'}), -weight / 2);
  }
  return problem;
}

Circuit qaoa_circuit(const QaoaProblem& problem, int depth, const PauliSum& mixer) {
  const int qubits = detail::qubits_of(problem);
  detail::check_depth(depth);
  Circuit circuit(qubits);
  if (problem.ones) mix_evenly(circuit, *problem.ones);
  for (int qubit = 0; !problem.ones && qubit < qubits; ++qubit) circuit.gate("h", {qubit});
  for (int layer = 1; layer <= depth; ++layer) {
    evolve_under(circuit, problem.cost, circuit.parameter(fmt::format("gamma{}", layer)));
    const Expression beta = circuit.parameter(fmt::format("beta{}", layer));
    evolve_under(circuit, mixer, beta);
    if (!mixer.terms().empty()) continue;
    if (problem.ones) hop_around_ring(circuit, beta);
    for (int qubit = 0; !problem.ones && qubit < qubits; ++qubit) circuit.gate("rx", {qubit}, {2 * beta});
  }
  return circuit;
}

}  // namespace ketwarp
