#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <fmt/core.h>

#include <ketwarp/trotter.hpp>

#include "circuits/text/limits.hpp"

namespace ketwarp {
namespace {

// One pass over all terms, for a share of a step's time.
struct Sweep {
  double share = 1;
  bool backwards = false;
};

std::vector<Sweep> sweeps_of_a_step(int order) {
  if (order == 1) return {Sweep()};
  if (order == 2) return {{0.5, false}, {0.5, true}};
  if (order != 4) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("a Trotter formula has order 1, 2 or 4, not {}", order));
  }
  // Five symmetric steps, whose errors of third order cancel.
  const double outer = 1 / (4 - std::cbrt(4.0));
  std::vector<Sweep> sweeps;
  for (const double share : {outer, outer, 1 - (4 * outer), outer, outer}) {
    sweeps.insert(sweeps.end(), {{share / 2, false}, {share / 2, true}});
  }
  return sweeps;
}

struct Exponential {
  const PauliTerm* term;
  double share;  // Of a step's time.
};

std::vector<Exponential> product_formula(const std::vector<PauliTerm>& terms, int order, int steps) {
  const std::vector<Sweep> sweeps = sweeps_of_a_step(order);
  if (steps < 1) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("a Trotter circuit needs at least 1 step, not {}", steps));
  }
  if (terms.size() * sweeps.size() > detail::kMaxGates / steps) {
    throw Error(ErrorKind::unsupported,
                fmt::format("{} Trotter steps of order {} over {} terms are more than {} gates; "
                            "apply a shorter circuit several times",
                            steps, order, terms.size(), detail::kMaxGates));
  }
  std::vector<Exponential> product;
  for (int step = 0; step < steps && !terms.empty(); ++step) {
    for (const Sweep& sweep : sweeps) {
      for (std::size_t i = 0; i < terms.size(); ++i) {
        const PauliTerm* term = &terms[sweep.backwards ? terms.size() - 1 - i : i];
        // Where a sweep turns round, the same term comes twice in a row.
        if (product.empty() || product.back().term != term) product.push_back({term, 0});
        product.back().share += sweep.share;
      }
    }
  }
  return product;
}

}  // namespace

Circuit trotter_circuit(const PauliSum& hamiltonian, const Expression& time, const TrotterOptions& options) {
  double constant = 0;
  std::vector<PauliTerm> terms;
  for (const PauliTerm& term : hamiltonian.terms()) {
    if (term.string.is_identity()) {
      constant = term.coefficient;
    } else if (term.coefficient != 0) {
      terms.push_back(term);
    }
  }
  Circuit circuit(std::max({options.qubits, hamiltonian.qubits(), 1}));
  // With no gate at all, the circuit would lack the parameters of `time`.
  if (constant != 0 || terms.empty()) circuit.global_phase(-constant * time);
  for (const auto& [term, share] : product_formula(terms, options.order, options.steps)) {
    circuit.pauli_rotation(term->string, (2 * term->coefficient * share / options.steps) * time);
  }
  return circuit;
}

}  // namespace ketwarp
