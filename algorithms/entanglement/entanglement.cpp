#include <ketwarp/entanglement.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>
#include <ketwarp/decompositions.hpp>
#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "algorithms/entanglement/schmidt_work.hpp"
#include "algorithms/entanglement/wide_matrix.hpp"
#include "algorithms/staged_progress.hpp"
#include "linalg/runtime/thread_limit.hpp"
#include "simulator/states/state_access.hpp"

namespace ketwarp {
namespace {

using namespace detail;

constexpr double kLargestOrderForSvd = 1024;

// The qubits outside `part`, ascending. Throws unless `part` is a set of the state's qubits.
std::vector<int> others(std::span<const int> part, int qubits) {
  std::vector<bool> taken(qubits);
  for (const int qubit : part) {
    if (qubit < 0 || qubit >= qubits) {
      throw Error(ErrorKind::invalid_input,
                  fmt::format("qubit {} is out of range: the state has {} qubits", qubit, qubits));
    }
    if (taken[qubit]) throw Error(ErrorKind::invalid_input, fmt::format("qubit {} is named twice", qubit));
    taken[qubit] = true;
  }
  std::vector<int> rest;
  for (int qubit = 0; qubit < qubits; ++qubit) {
    if (!taken[qubit]) rest.push_back(qubit);
  }
  return rest;
}

// A view of the state as a row-major matrix, whose row index is made of the qubits `rows`.
Array as_matrix(ResidentState& state, std::span<const int> rows, std::span<const int> columns) {
  require_whole_state(state.options(), "a Schmidt spectrum or a reduced density matrix");
  Layout layout = Layout::natural(state.layout().qubits);
  u8 position = 0;
  for (const int qubit : columns) layout.position[qubit] = position++;
  for (const int qubit : rows) layout.position[qubit] = position++;
  return state.stored(layout, false)
      .slice(0, 0, std::int64_t{1} << position)
      .reshape({std::int64_t{1} << rows.size(), std::int64_t{1} << columns.size()});
}

std::vector<double> to_host(const Array& reals) {
  std::vector<double> values(reals.size());
  reals.as(DType::float64).copy_to_host(std::as_writable_bytes(std::span(values)));
  return values;
}

// The squares of the values above `floor`, divided by their sum.
std::vector<double> shares_of(const SchmidtSpectrum& spectrum, double floor) {
  const double largest = spectrum.values.empty() ? 0 : std::ranges::max(spectrum.values);
  std::vector<double> shares;
  double total = 0;
  for (const double value : spectrum.values) {
    if (!(value >= 0) || !std::isfinite(value)) {
      throw Error(ErrorKind::invalid_input, fmt::format("{} is not a singular value", value));
    }
    if (value > floor) total += shares.emplace_back(std::pow(value / largest, 2));
  }
  if (shares.empty()) throw Error(ErrorKind::invalid_input, "a vector of zeros has no entropy");
  for (double& share : shares) share /= total;
  return shares;
}

SchmidtMethod settled(SchmidtMethod method, double order) {
  if (method != SchmidtMethod::automatic) return method;
  return order <= kLargestOrderForSvd ? SchmidtMethod::svd : SchmidtMethod::gram;
}

}  // namespace

Work detail::schmidt_work(int qubits, int part, SchmidtMethod method) {
  const double amplitudes = std::ldexp(1, qubits);
  const double order = std::ldexp(1, std::min(part, qubits - part));
  Work work = {.passes = 3, .waits = 10 + order};
  if (settled(method, order) == SchmidtMethod::gram) {
    work.in_products = amplitudes * order / 2;
    work.in_decompositions = std::pow(order, 3) / 4;
  } else if (amplitudes > kWide * order * order) {
    // At worst: two Gram matrices and a turn, then three decompositions.
    work.in_products = 2 * amplitudes * order;
    work.in_decompositions = 3 * std::pow(order, 3);
  } else {
    constexpr double kForCopies = 8;
    work.in_decompositions = amplitudes * (order + kForCopies);
  }
  return work;
}

SchmidtSpectrum schmidt_spectrum(State& state, std::span<const int> part, SchmidtMethod method) {
  ResidentState& resident = StateAccess::resident(state);
  const ThreadLimit limit(resident.options().threads);
  std::vector<int> smaller(part.begin(), part.end());
  std::vector<int> larger = others(part, resident.qubits());
  if (smaller.size() > larger.size()) smaller.swap(larger);
  // The order within a side does not matter, so as few qubits as possible are moved.
  for (std::vector<int>* side : {&smaller, &larger}) {
    std::ranges::sort(*side, {}, [&](int qubit) { return resident.layout().position[qubit]; });
  }
  const Array matrix = as_matrix(resident, smaller, larger);
  const std::int64_t order = matrix.extent(0);
  method = settled(method, static_cast<double>(order));

  const double epsilon = matrix.dtype() == DType::complex64 ? std::numeric_limits<float>::epsilon()
                                                            : std::numeric_limits<double>::epsilon();
  // Rounding errors gather as a random walk; the margin also covers those of making the state.
  const double noise = epsilon * (16 + std::sqrt(static_cast<double>(order)));
  const bool by_svd = method == SchmidtMethod::svd;
  SchmidtSpectrum spectrum{.method = method};
  spectrum.values = to_host(by_svd ? wide_singular_values(matrix) : singular_values_from_gram(matrix));
  spectrum.resolution = (by_svd ? noise : std::sqrt(noise)) * spectrum.values.front();
  return spectrum;
}

SchmidtSpectra schmidt_spectra(const Circuit& circuit, std::span<const double> parameters,
                               std::vector<std::vector<int>> parts, SchmidtMethod method,
                               const Options& options) {
  const int qubits = circuit.qubits();
  require_indexable(qubits, options, 1);
  if (parts.empty()) {
    for (std::vector<int> part = {0}; std::ssize(part) < qubits; part.push_back(part.back() + 1))
      parts.push_back(part);
  }
  if (parts.empty()) throw Error(ErrorKind::invalid_input, "the circuit has 1 qubit, so there is no cut");
  const auto demand = [&](const ReducedCircuit& /*reduced*/, Demand run) {
    for (const std::vector<int>& part : parts)
      run.more += schmidt_work(qubits, static_cast<int>(others(part, qubits).size()), method);
    return run;
  };
  StagedProgress progress(options, parts.size());
  const PreparedCircuit prepared =
      prepare(circuit, {.needs_all_qubits = true, .demand = demand}, progress.options());
  State state = StateAccess::run(prepared, parameters);
  SchmidtSpectra found = {
      .parts = std::move(parts), .backend = state.backend(), .warnings = state.warnings()};
  for (const std::vector<int>& part : found.parts) {
    progress.begin_next(prepared.space->options());
    found.spectra.push_back(schmidt_spectrum(state, part, method));
  }
  return found;
}

double von_neumann_entropy(const SchmidtSpectrum& spectrum) { return renyi_entropy(spectrum, 1); }

double renyi_entropy(const SchmidtSpectrum& spectrum, double order) {
  if (!(order >= 0)) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("a Renyi entropy's order must be at least 0, not {}", order));
  }
  // Orders below 1 magnify small values, so noise must not count.
  const std::vector<double> shares = shares_of(spectrum, order < 1 ? spectrum.resolution : 0);
  if (order == 0) return std::log2(static_cast<double>(shares.size()));
  const double largest = std::ranges::max(shares);
  if (std::isinf(order)) return std::max(0.0, -std::log2(largest));

  // The sum of share^order is largest^(order - 1) (1 + excess). So written, it neither underflows at a high
  // order nor cancels near order 1.
  double excess = 0;
  for (const double share : shares) {
    if (share == 0) continue;
    const double log_ratio = std::log(share / largest);
    excess += share * (order == 1 ? log_ratio : std::expm1((order - 1) * log_ratio));
  }
  const double nats = -std::log(largest) - (order == 1 ? excess : std::log1p(excess) / (order - 1));
  return std::max(0.0, nats / std::log(2.0));
}

double mutual_information(State& state, std::span<const int> a, std::span<const int> b,
                          SchmidtMethod method) {
  std::vector<int> both(a.begin(), a.end());
  both.insert(both.end(), b.begin(), b.end());
  const auto entropy = [&](std::span<const int> part) {
    return von_neumann_entropy(schmidt_spectrum(state, part, method));
  };
  const double joint = entropy(both);
  const double first = entropy(a);
  return std::max(0.0, first + entropy(b) - joint);
}

Array reduced_density_matrix(State& state, std::span<const int> part) {
  ResidentState& resident = StateAccess::resident(state);
  const ThreadLimit limit(resident.options().threads);
  const std::vector<int> rest = others(part, resident.qubits());
  return wide_gram(as_matrix(resident, part, rest));
}

std::complex<double> overlap(State& left, State& right) {
  StateHolder& bra = StateAccess::holder(left);
  StateHolder& ket = StateAccess::holder(right);
  const bool in_sector = !is_spread(bra.options()) && !is_spread(ket.options()) &&
                         (left.space() == Space::sector || right.space() == Space::sector);
  const auto describe = [in_sector](StateHolder& state) {
    in_sector ? void(state.placed()) : void(state.full());
    const SharedSpace space = state.stored().space();
    const int rank_bits = share_of(state.options()).rank_bits;
    return fmt::format("{} qubits of {} on {}{}", space->qubits(), to_string(space->backend().dtype()),
                       to_string(space->backend().device()),
                       rank_bits == 0 ? "" : fmt::format(" of {} ranks", 1 << rank_bits));
  };
  if (describe(bra) != describe(ket)) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("cannot take the overlap of {} with {}", describe(bra), describe(ket)));
  }
  const ThreadLimit limit(bra.options().threads);
  for (StateHolder* state : {&bra, &ket}) {
    const SharedSpace own = state->stored().space();
    if (!in_sector || own->kind() != Space::sector) continue;
    const SharedSector space =
        make_sector_space(own->placement(), static_cast<const SectorSpace&>(*own).sector(),
                          bra.is_complex() || ket.is_complex());
    return linalg::inner_product(bra.projected_on(*space), ket.projected_on(*space));
  }
  const Layout layout = bra.full().layout();
  return inner_product_over_shares(bra.options(), bra.full().stored(layout, false),
                                   ket.full().stored(layout, false));
}

double fidelity(State& left, State& right) { return std::norm(overlap(left, right)); }

}  // namespace ketwarp
