#include "simulator/spaces/observable.hpp"

#include <cmath>
#include <vector>

#include <fmt/format.h>
#include <ketwarp/error.hpp>

namespace ketwarp::detail {

void check_observable(const PauliSum& observable, int qubits) {
  if (observable.qubits() <= qubits) return;
  throw Error(ErrorKind::invalid_input,
              fmt::format("the observable acts on qubit {}, but there are only {} qubits",
                          observable.qubits() - 1, qubits));
}

PauliTable place_observable(const PauliSum& observable, const Layout& layout) {
  return place_observables({&observable, 1}, layout);
}

PauliTable place_observables(std::span<const PauliSum> observables, const Layout& layout) {
  std::vector<PlacedPauli> terms;
  const auto sums = static_cast<u32>(observables.size());
  for (u32 owner = 0; owner < sums; ++owner) {
    for (const MaskedTerm& term : observables[owner].masks())
      terms.push_back({layout.to_stored(term.x), layout.to_stored(term.z), term.coefficient, owner});
  }
  return group_by_flips(terms, sums);
}

double finite_result(double value) {
  if (std::isfinite(value)) return value;
  throw Error(ErrorKind::invalid_input, "the result overflows; scale the observable's coefficients down");
}

}  // namespace ketwarp::detail
