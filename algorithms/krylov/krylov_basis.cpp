#include "algorithms/krylov/krylov_basis.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include <fmt/format.h>
#include <ketwarp/decompositions.hpp>
#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "simulator/spaces/observable.hpp"

namespace ketwarp::detail {

constexpr u64 kShortestOverlapPart = 2048;
constexpr u64 kMostOverlapParts = 8192;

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
    : space_(std::move(space)),
      hamiltonian_(std::move(hamiltonian)),
      kernels_(space_->backend().load_sector_kernels()),
      tables_(*kernels_, space_->backend().device()),
      parts_(tables_.allocate<double>(u64{kMostTerms} * kMostOverlapParts)),
      sums_(tables_.allocate<double>(kMostTerms)) {
  Demand demand = space_->demand(most, purpose);
  demand.vectors = std::max(vectors_that_fit(space_->options(), demand), fewest);
  require_memory(space_->options(), demand);
  vectors_ = space_->allocate({demand.vectors});
  scales_.assign(demand.vectors, 1);
}

SectorVectors KrylovBasis::some(int first, std::size_t count) const {
  const DType dtype = vectors_.dtype();
  const SectorVectors all = {.data = vectors_.data(),
                             .length = static_cast<u64>(vectors_.extent(1)),
                             .stride = static_cast<u64>(vectors_.strides().front()),
                             .is_single = dtype == DType::complex64 || dtype == DType::float32,
                             .is_complex = is_complex(dtype)};
  return all.some(first, static_cast<u32>(count));
}

void KrylovBasis::assign(int index, const Array& vector) {
  stored(index).assign(vector);
  scales_[index] = 1;
}

void KrylovBasis::copy(int from, int to) {
  stored(to).assign(stored(from));
  scales_[to] = scales_[from];
}

void KrylovBasis::keep(int index, const SectorFilter& filter) {
  space_->backend().keep_sector(amplitudes_of(stored(index)), filter);
  space_->backend().synchronize();
}

void KrylovBasis::draw_random(int index, u64 seed) {
  space_->backend().fill_random(amplitudes_of(stored(index)), space_->qubits(), seed);
  space_->backend().synchronize();
  scales_[index] = 1;
}

double KrylovBasis::multiply(int index) {
  const double scale = scales_[index + 1] = scales_[index];
  return hamiltonian_->apply(stored(index), stored(index + 1)) / scale / scale;
}

u32 KrylovBasis::part_count() const {
  return static_cast<u32>(std::clamp<u64>(vectors_.extent(1) / kShortestOverlapPart, 1, kMostOverlapParts));
}

std::vector<double> KrylovBasis::totals_of_parts(u32 count) {
  kernels_->run(RowSumsJob{.parts = parts_, .rows = count, .length = part_count(), .sums = sums_});
  std::vector<double> sums = tables_.download(sums_, count);
  sum_over_shares(space_->options(), sums);
  return sums;
}

std::vector<double> KrylovBasis::stored_overlaps(int first, int count, int other) {
  OverlapsJob job = {some(first, count), some(other, 1), part_count(), parts_};
  job.b.stride = 0;
  kernels_->run(job);
  return totals_of_parts(count);
}

double KrylovBasis::rescale(int index, double squared_size) {
  const double size = std::sqrt(squared_size);
  return size == 0 ? 0 : size / std::exchange(scales_[index], size);
}

double KrylovBasis::normalise(int index) { return rescale(index, stored_overlaps(index, 1, index).front()); }

std::vector<double> KrylovBasis::overlaps(int index) {
  std::vector<double> found = stored_overlaps(0, index, index);
  for (int i = 0; i < index; ++i) found[i] /= scales_[i] * scales_[index];
  return found;
}

CombineJob KrylovBasis::sums_of(int first, std::span<const std::vector<double>> rows, int out) const {
  CombineJob job = {some(first, rows.front().size()), some(out, rows.size())};
  if (job.in.members > kMostTerms) throw Error(ErrorKind::internal, "a Krylov basis is too long");
  for (u32 k = 0; k < job.out.members; ++k) {
    for (u32 j = 0; j < job.in.members; ++j) job.weights[j][k] = rows[k][j] / scales_[first + j];
  }
  return job;
}

void KrylovBasis::run(const CombineJob& job, int out) {
  kernels_->run(job);
  space_->backend().synchronize();
  std::fill_n(scales_.begin() + out, job.out.members, 1);
}

CombineJob KrylovBasis::difference(int index, std::span<const double> weights) const {
  std::vector<double> row(weights.size() + 1, 1);
  std::ranges::transform(weights, row.begin(), std::negate());
  return sums_of(index - static_cast<int>(weights.size()), {&row, 1}, index);
}

void KrylovBasis::subtract(int index, std::span<const double> weights) {
  run(difference(index, weights), index);
}

double KrylovBasis::subtract_and_normalise(int index, std::span<const double> weights) {
  CombineJob job = difference(index, weights);
  job.part_count = part_count();
  job.parts = parts_;
  run(job, index);
  return rescale(index, totals_of_parts(1).front());
}

void KrylovBasis::combine(std::span<const std::vector<double>> rows, int out) {
  for (; !rows.empty(); out += CombineJob::kMostOutputs) {
    const std::size_t count = std::min<std::size_t>(CombineJob::kMostOutputs, rows.size());
    run(sums_of(0, rows.first(count), out), out);
    rows = rows.subspan(count);
  }
}

void KrylovBasis::collapse(std::span<const std::complex<double>> weights, const Array& out) {
  std::vector<std::vector<double>> parts(2);
  for (const std::complex<double> weight : weights) {
    parts[0].push_back(weight.real());
    parts[1].push_back(weight.imag());
  }
  if (std::ranges::all_of(parts[1], [](double part) { return part == 0; })) parts.pop_back();
  run(sums_of(0, parts, 0), 0);
  out.assign(stored(0));
  if (parts.size() == 2) linalg::add_scaled(out, {0, 1}, stored(1));
}

ProjectedMatrix::ProjectedMatrix(int capacity)
    : entries_(Array::zeros({capacity, capacity}, DType::float64)) {}

void ProjectedMatrix::set(int row, int column, double value) {
  auto* entries = static_cast<double*>(entries_.data());
  entries[(row * entries_.extent(0)) + column] = value;
  entries[(column * entries_.extent(0)) + row] = value;
}

double ProjectedMatrix::at(int row, int column) const {
  return static_cast<const double*>(entries_.data())[(row * entries_.extent(0)) + column];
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
