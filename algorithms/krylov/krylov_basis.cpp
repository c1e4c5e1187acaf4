#include "algorithms/krylov/krylov_basis.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <ketwarp/decompositions.hpp>
#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "simulator/spaces/observable.hpp"

namespace ketwarp::detail {

NormalisedHamiltonian::NormalisedHamiltonian(const PauliSum& hamiltonian) {
  for (const auto& [string, coefficient] : hamiltonian.terms()) {
    constant += string.is_identity() ? coefficient : 0;
    size += string.is_identity() ? 0 : std::abs(coefficient);
  }
  finite_result(size + std::abs(constant));
  for (const auto& [string, coefficient] : hamiltonian.terms()) {
    if (!string.is_identity() && coefficient != 0) unit.add(string, coefficient / size);
  }
}

double checked_tolerance(std::optional<double> tolerance, const Options& options) {
  if (!tolerance) return dtype_of(options) == DType::complex64 ? 1e-5 : 1e-10;
  constexpr double kSmallest = 1e-20;
  if (*tolerance >= kSmallest && std::isfinite(*tolerance)) return *tolerance;
  throw Error(ErrorKind::invalid_input,
              fmt::format("the tolerance is {}, but must be finite and at least {}", *tolerance, kSmallest));
}

KrylovBasis::KrylovBasis(SharedSpace space, std::unique_ptr<LinearOperator> hamiltonian, int most, int fewest,
                         std::string_view purpose)
    : space_(std::move(space)), hamiltonian_(std::move(hamiltonian)) {
  Demand demand = space_->demand(most, purpose);
  demand.vectors = std::max(vectors_that_fit(space_->options(), demand), fewest);
  require_memory(space_->options(), demand);
  const Array all = space_->allocate({demand.vectors});
  for (int index = 0; index < demand.vectors; ++index) vectors_.push_back(all.at(0, index));
}

void KrylovBasis::keep(int index, const SectorFilter& filter) {
  space_->backend().keep_sector(amplitudes_of(vectors_[index]), filter);
  space_->backend().synchronize();
}

void KrylovBasis::draw_random(int index, u64 seed) {
  space_->backend().fill_random(amplitudes_of(vectors_[index]), space_->qubits(), seed);
  space_->backend().synchronize();
}

void KrylovBasis::combine(std::span<const std::complex<double>> weights, const Array& out) const {
  out.assign(vectors_.front());
  linalg::scale_in_place(out, weights.front());
  for (std::size_t i = 1; i < weights.size(); ++i) linalg::add_scaled(out, weights[i], vectors_[i]);
}

ProjectedMatrix::ProjectedMatrix(int capacity)
    : entries_(Array::zeros({capacity, capacity}, DType::float64)) {}

void ProjectedMatrix::set(int row, int column, double value) {
  auto* entries = static_cast<double*>(entries_.data());
  entries[(row * entries_.extent(0)) + column] = value;
  entries[(column * entries_.extent(0)) + row] = value;
}

ProjectedMatrix::Spectrum ProjectedMatrix::spectrum(int order) const {
  const linalg::Eigensystem system = linalg::eigh(entries_.slice(0, 0, order).slice(1, 0, order));
  const auto to_vector = [order](const Array& array) {
    std::vector<double> values(order);
    array.copy_to_host(std::as_writable_bytes(std::span(values)));
    return values;
  };
  Spectrum spectrum{to_vector(system.values), {}};
  for (int i = 0; i < order; ++i) spectrum.vectors.push_back(to_vector(system.vectors.at(1, i)));
  return spectrum;
}

}  // namespace ketwarp::detail
