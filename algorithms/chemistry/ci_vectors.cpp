// A sector of two spins is a CI vector already, but for the order of its rows and columns.
#include <cmath>
#include <complex>

#include <fmt/format.h>
#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "algorithms/chemistry/spin_sectors.hpp"
#include "kernels/masked_bits.hpp"
#include "linalg/runtime/memory.hpp"
#include "simulator/prepare/choose_space.hpp"
#include "simulator/spaces/full/full_space.hpp"
#include "simulator/spaces/sector/tiles/pair_lists.hpp"
#include "simulator/states/state_file.hpp"

namespace ketwarp {
namespace {

using namespace detail;

struct SpinPart {
  SharedSector space;
  Array vector;
  double weight = 0;
};

// The one that holds the likeliest determinant.
SpinPart main_part(const State& state, const SpinLayout& spins) {
  StateHolder& holder = StateAccess::holder(state);
  const bool is_complex = holder.is_complex();
  const SharedSector space = space_beside(
      state, Sector::around(state.likeliest(1).front().index, spins.qubits, spins.up_qubits()), is_complex);
  const Array vector = holder.projected_on(*space);
  return {space, vector, std::pow(linalg::norm(vector), 2)};
}

bool is_all_of(const State& state, const SpinPart& part) {
  const Array whole = StateAccess::holder(state).stored().vector(false).vector;
  const bool is_single = part.space->options().precision == Precision::complex64;
  return part.weight >= std::pow(linalg::norm(whole), 2) * (1 - (is_single ? 1e-5 : 1e-10));
}

// Copies between a stored vector and the coefficients. Both are row-major, of one type, and on the CPU.
template <class Number>
void rearrange(const SectorStorage& storage, const SpinLayout& spins, const Array& stored, const CiVector& ci,
               bool stores) {
  const SectorBasis& basis = storage.host_basis();
  const QubitKinds& kinds = storage.sector().kinds;
  const auto offsets = [&](u64 qubits, int electrons) {
    std::vector<u64> places = list_strings(ci.orbitals, electrons);
    for (u64& place : places) {
      const StringPair strings = kinds.split(deposit_bits(place, qubits));
      place = qubits == kinds.rows ? basis.rows.rank(strings.row) * basis.columns.count
                                   : basis.columns.rank(strings.column);
    }
    return places;
  };
  // A CI vector's up electrons come first, and a sector's are those of its rows.
  const double sign = kinds.rows != spins.up_qubits() && ci.up * ci.down % 2 != 0 ? -1 : 1;
  const std::vector<u64> downs = offsets(spins.down_qubits(), ci.down);
  auto* coefficient = static_cast<Number*>(ci.coefficients.data());
  for (const u64 up : offsets(spins.up_qubits(), ci.up)) {
    for (const u64 down : downs) {
      Number& amplitude = static_cast<Number*>(stored.data())[up + down];
      (stores ? amplitude : *coefficient) = sign * (stores ? *coefficient : amplitude);
      ++coefficient;
    }
  }
}

DType host_type(bool is_complex) { return is_complex ? DType::complex128 : DType::float64; }

std::vector<std::int64_t> shape_of(const CiVector& ci) {
  return {static_cast<std::int64_t>(binomial(ci.orbitals, ci.up)),
          static_cast<std::int64_t>(binomial(ci.orbitals, ci.down))};
}

void check(const CiVector& ci) {
  if (ci.orbitals < 1 || ci.orbitals > kMaxSpinOrbitals / 2 || std::min(ci.up, ci.down) < 0 ||
      std::max(ci.up, ci.down) > ci.orbitals) {
    throw Error(
        ErrorKind::invalid_input,
        fmt::format(
            "there is no state of {} up and {} down electrons in {} orbitals, of which there may be 1 to {}",
            ci.up, ci.down, ci.orbitals, kMaxSpinOrbitals / 2));
  }
  const std::vector<std::int64_t> shape = shape_of(ci);
  const std::vector<std::int64_t> given = ci.coefficients.shape();
  if (given == shape || given == std::vector{shape[0] * shape[1]}) return;
  throw Error(
      ErrorKind::invalid_input,
      fmt::format("{} up and {} down electrons in {} orbitals have a CI vector of shape ({}), not ({})",
                  ci.up, ci.down, ci.orbitals, fmt::join(shape, ", "), fmt::join(given, ", ")));
}

}  // namespace

SpinOrder guess_spin_order(const State& state) {
  const auto is_definite = [&](SpinOrder order) {
    const SpinLayout spins = spins_of(state, order);
    return spin_sectors(state, spins).size() == 1 || is_all_of(state, main_part(state, spins));
  };
  return !is_definite(SpinOrder::interleaved) && is_definite(SpinOrder::blocked) ? SpinOrder::blocked
                                                                                 : SpinOrder::interleaved;
}

CiVector to_ci(const State& state, std::optional<SpinOrder> order) {
  const SpinLayout spins = spins_of(state, order);
  const SpinPart part = main_part(state, spins);
  if (!is_all_of(state, part)) {
    throw Error(ErrorKind::invalid_input, fmt::format("a CI vector has a definite number of each spin, but "
                                                      "only {:.10g} of this state has, with its spins {}",
                                                      part.weight, name_of(spins.order)));
  }
  const SectorStorage& storage = *part.space->storage();
  const Sector& sector = storage.sector();
  CiVector ci = {spins.orbitals(), sector.row_ones, sector.column_ones};
  if (sector.kinds.rows != spins.up_qubits()) std::swap(ci.up, ci.down);
  ci.coefficients = Array::empty(shape_of(ci), host_type(storage.is_complex()));
  const Array stored = part.vector.to(Device::cpu()).as(ci.coefficients.dtype());
  (storage.is_complex() ? rearrange<std::complex<double>> : rearrange<double>)(storage, spins, stored, ci,
                                                                               false);
  return ci;
}

State from_ci(const CiVector& vector, SpinOrder order, const Options& options) {
  check(vector);
  const SpinLayout spins = {2 * vector.orbitals, order};
  const DType given = vector.coefficients.dtype();
  const bool is_complex = given == DType::complex128 || given == DType::complex64;
  CiVector ci = vector;
  ci.coefficients = vector.coefficients.to(Device::cpu()).as(host_type(is_complex)).copy();
  StateNorm norm;
  norm.add(ci.coefficients.reshape({ci.coefficients.size()}).as(DType::complex128));
  linalg::scale_in_place(ci.coefficients, norm.correction("the CI vector"));

  Options in_sector = options;
  in_sector.space = Space::sector;
  const bool may_stay = options.space != Space::full && !rules_out_sectors(in_sector, spins.qubits);
  const Sector sector = Sector::with_ones(spins.qubits, spins.up_qubits(), ci.up, ci.down);
  // What follows is likely to be a product with a molecule's integrals, or as much work.
  Demand demand = sector_demand(sector, is_complex);
  demand.sector->multiply_adds = std::pow(ci.orbitals, 4);
  const SharedSector space = make_sector_space(
      make_placement(may_stay ? choose_backend(options, demand) : Options{.backend = Backend::cpu}), sector,
      is_complex);
  const Array stored = Array::empty({ci.coefficients.size()}, ci.coefficients.dtype());
  (is_complex ? rearrange<std::complex<double>> : rearrange<double>)(*space->storage(), spins, stored, ci,
                                                                     true);
  const Array held = space->allocate({});
  held.assign(stored);
  State state = StateAccess::adopt(StateHolder(SectorState(space, held), options.distribution));
  if (may_stay) return state;
  State full(spins.qubits, options);
  full.assign(state.to_vector());
  return full;
}

}  // namespace ketwarp
