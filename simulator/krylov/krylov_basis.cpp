#include "simulator/krylov/krylov_basis.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <ketwarp/decompositions.hpp>
#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "simulator/reference/product.hpp"
#include "simulator/running/observable.hpp"

namespace ketwarp::detail {

NormalisedHamiltonian::NormalisedHamiltonian(const PauliSum& hamiltonian) {
  const auto is_constant = [](const PauliTerm& term) { return (term.x | term.z) == 0; };
  for (const PauliTerm& term : hamiltonian.terms()) {
    constant += is_constant(term) ? term.coefficient : 0;
    size += is_constant(term) ? 0 : std::abs(term.coefficient);
  }
  finite_result(size + std::abs(constant));
  for (const PauliTerm& term : hamiltonian.terms()) {
    if (!is_constant(term) && term.coefficient != 0) unit.add({term.x, term.z, term.coefficient / size});
  }
}

double checked_tolerance(std::optional<double> tolerance, const Options& options) {
  if (!tolerance) return dtype_of(options) == DType::complex64 ? 1e-5 : 1e-10;
  constexpr double kSmallest = 1e-20;
  if (*tolerance >= kSmallest && std::isfinite(*tolerance)) return *tolerance;
  throw Error(ErrorKind::invalid_input,
              fmt::format("the tolerance is {}, but must be finite and at least {}", *tolerance, kSmallest));
}

KrylovBasis::KrylovBasis(Site site, const PauliSum& hamiltonian, const Layout& layout, Demand demand,
                         int fewest)
    : site_(std::move(site)), layout_(layout), local_qubits_(local_qubits(site_.options, layout.qubits)) {
  demand.vectors = std::max(vectors_that_fit(site_.options, demand), fewest);
  require_memory(site_.options, demand);
  const Array all = allocate_vectors(site_.options, {demand.vectors}, layout.qubits);
  for (int index = 0; index < demand.vectors; ++index) vectors_.push_back(all.at(0, index));
  hamiltonian_ = load(hamiltonian);
}

KrylovBasis::Operator KrylovBasis::load(const PauliSum& sum) const {
  Operator ready;
  if (site_.options.backend != Backend::reference) {
    ready.loaded = site_.backend->load(place_observable(sum, layout_), layout_.qubits, 1);
    return ready;
  }
  for (const PauliTerm& term : sum.terms())
    ready.stored.add({layout_.to_stored(term.x), layout_.to_stored(term.z), term.coefficient});
  return ready;
}

Amplitudes KrylovBasis::amplitudes(int index) const {
  return {.data = vectors_[index].data(), .qubits = local_qubits_};
}

void KrylovBasis::keep(int index, const SectorFilter& filter) {
  site_.backend->keep_sector(amplitudes(index), filter);
  site_.backend->synchronize();
}

void KrylovBasis::draw_random(int index, int qubits, u64 seed) {
  site_.backend->fill_random(amplitudes(index), qubits, seed);
  site_.backend->synchronize();
}

double KrylovBasis::multiply(Operator& sum, int index) {
  if (!sum.loaded) {
    const auto span_of = [](const Array& vector) {
      return std::span(static_cast<std::complex<double>*>(vector.data()), vector.size());
    };
    return reference_product(sum.stored, span_of(vectors_[index]), span_of(vectors_[index + 1]));
  }
  sum.loaded->measure(amplitudes(index), true);
  site_.backend->synchronize();
  return sum.loaded->values().front();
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
