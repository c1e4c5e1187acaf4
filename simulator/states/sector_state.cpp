#include "simulator/states/sector_state.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include <ketwarp/error.hpp>

#include "linalg/runtime/interruption.hpp"
#include "simulator/spaces/sector/sector_marginal.hpp"

namespace ketwarp::detail {
namespace {

Array allocate_one(const SectorSpace& space) {
  require_memory(space.options(), space.demand(1, {}));
  return space.allocate({});
}

}  // namespace

PlacedVector placed_whole(const Array& part, u64 first) {
  return {.vector = {.data = part.data(),
                     .length = static_cast<u64>(part.size()),
                     .is_single = part.dtype() == DType::complex64,
                     .is_complex = true},
          .first = first};
}

PlacedVector placed(ResidentState& full, bool for_writing) {
  return placed_whole(full.own_part(for_writing), full.own_range().first);
}

SharedSector SectorState::space_for(const Sector& sector, bool is_complex) const {
  if (sector == space_->sector() && is_complex == storage().is_complex()) return space_;
  return make_sector_space(space_->placement(), sector, is_complex);
}

VectorInSpace SectorState::vector(bool for_writing) {
  if (vector_.size() == 0) {
    space_ = space_for(Sector::around(0, qubits(), 0), false);
    const Array one = space_->allocate({});
    storage().kernels().run_elements(FillJob{storage().vectors(one)});
    storage().synchronize();
    vector_ = one;
  }
  is_zero_ = is_zero_ && !for_writing;
  return {space_, vector_, {}};
}

PlacedVector SectorState::placed() {
  const Array held = vector(false).vector;
  return storage().placed(held);
}

void SectorState::make_room(std::span<const Move> moves, bool is_complex, u64 alternate) {
  const PlacedVector from = placed();
  Sector wider = space_->sector();
  if (!wider.is_kept_by(moves)) {
    const u64 first = wider.kinds.join(storage().host_basis().state_at(0));
    wider = wider.size() == 1 ? smallest_sector(first, qubits(), alternate, moves)
                              : Sector::around(first, qubits(), 0);
  }
  const SharedSector space = space_for(wider, is_complex || storage().is_complex());
  if (space == space_) return;
  const Array moved = allocate_one(*space);
  storage().kernels().run_elements(TransferJob{from, space->storage()->placed(moved)});
  storage().synchronize();
  space_ = space;
  vector_ = moved;
}

std::unique_ptr<CircuitRunner> SectorState::load(const LoweredCircuit& circuit,
                                                 const ConservingCircuit& recognised, u64 alternate) {
  const bool is_complex = !recognised.is_real(/*with_global_phase=*/true);
  if (is_zero()) {
    reset();
    space_ =
        space_for(smallest_sector(recognised.start, qubits(), alternate, moves_of(recognised)), is_complex);
  } else {
    make_room(moves_of(recognised), is_complex, alternate);
  }
  return space_->load_circuit(circuit, {.from_zero = is_zero()});
}

void SectorState::apply(CircuitRunner& runner, std::span<const double> parameters) {
  const bool from_zero = is_zero();
  runner.set_parameters(parameters, 0);
  const Array held = from_zero ? allocate_one(*space_) : vector_;
  reset();  // what remains if the run is cut short
  try {
    runner.run(amplitudes_of(held), from_zero);
    storage().synchronize();
  } catch (...) {
    storage().kernels().drain();
    throw;
  }
  vector_ = held;
  is_zero_ = false;
}

void SectorState::copy_to(ResidentState& full) {
  const PlacedVector from = placed();
  storage().kernels().run_elements(TransferJob{from, detail::placed(full, true)});
  storage().synchronize();
}

std::vector<std::complex<double>> SectorState::amplitudes(std::span<const u64> indices) {
  const PlacedVector from = placed();
  DeviceTables tables = storage().tables();
  const GatherJob job = {from, tables.upload(indices), indices.size(),
                         tables.allocate<Complex<double>>(indices.size())};
  storage().kernels().run_elements(job);
  std::vector<std::complex<double>> found;
  for (const Complex<double> z : tables.download(job.amplitudes, job.size)) found.emplace_back(z.re, z.im);
  return found;
}

std::vector<double> SectorState::run_weights() {
  RunWeightsJob job = {placed().vector};
  DeviceTables tables = storage().tables();
  job.weights = tables.allocate<double>(job.count());
  storage().kernels().run_elements(job);
  return tables.download(job.weights, job.count());
}

// Pieces come to the host from the one with the heaviest run on, until no run could hold a likelier state.
std::vector<RankedState> SectorState::likeliest(std::size_t count) {
  constexpr u64 kRunsInPiece = 256;
  constexpr u64 kPiece = kRunsInPiece * RunWeightsJob::kRun;
  const std::vector<double> weights = run_weights();
  std::vector<std::pair<double, u64>> pieces((weights.size() + kRunsInPiece - 1) / kRunsInPiece);
  for (u64 run = 0; run < weights.size(); ++run) {
    auto& piece = pieces[run / kRunsInPiece];
    piece = {std::max(piece.first, weights[run]), run / kRunsInPiece * kPiece};
  }
  std::ranges::sort(pieces, std::greater());

  std::vector<RankedState> best;  // a heap, whose front is the last of them
  const auto least = [&] { return best.size() < count ? 0 : best.front().probability; };
  for (const auto& [heaviest, first] : pieces) {
    if (count == 0 || heaviest == 0 || heaviest < least()) break;
    poll_progress();
    const u64 end = std::min<u64>(first + kPiece, vector_.size());
    const Array piece =
        vector_.slice(0, static_cast<std::int64_t>(first), static_cast<std::int64_t>(end)).to(Device::cpu());
    const SectorVectors held = storage().vectors(piece);
    for (u64 index = first; index < end; ++index) {
      const double chance = probability(held.get(0, index - first));
      if (chance == 0 || chance < least()) continue;
      best.push_back({space_->sector().kinds.join(storage().host_basis().state_at(index)), chance});
      std::ranges::push_heap(best, &RankedState::comes_before);
      if (best.size() <= count) continue;
      std::ranges::pop_heap(best, &RankedState::comes_before);
      best.pop_back();
    }
  }
  std::ranges::sort(best, &RankedState::comes_before);
  return best;
}

std::vector<u64> SectorState::sample(std::size_t shots, u64 seed) {
  std::vector<double> sums = run_weights();
  while (sums.size() > 1 && sums.back() == 0) sums.pop_back();
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  DeviceTables tables = storage().tables();
  const DrawShotsJob job = {placed(), tables.upload(sums),        sums.size(), seed,
                            shots,    tables.allocate<u64>(shots)};
  storage().kernels().run_elements(job);
  return tables.download(job.states, shots);
}

void SectorState::read_marginal(std::span<const int> qubits, std::span<double> probabilities) {
  const Array held = vector(false).vector;
  read_sector_marginal(storage(), held, qubits, probabilities);
}

}  // namespace ketwarp::detail
