#include <fmt/core.h>
#include <ketwarp/objective.hpp>
#include <ketwarp/state.hpp>

#include "tests/simulator/engine/random_inputs.hpp"
#include "tests/simulator/sector/conserving.hpp"
#include "tests/stress/checks.hpp"
#include "tests/stress/seeds.hpp"

namespace ketwarp::test {
namespace {

void try_sector(Backend backend, std::uint64_t seed, Tallies& tallies) {
  RandomInputs random(seed);
  // The reference is slow, so few are large enough for several tiles.
  const int orbitals = random.between(0, 199) == 0 ? random.between(7, 8) : random.between(1, 5);
  const SpinOrder order = random.between(0, 1) == 0 ? SpinOrder::interleaved : SpinOrder::blocked;
  const int up = random.between(0, orbitals);
  const int down = random.between(0, orbitals);
  const int extra = random.between(0, 1);
  const bool is_chain = random.between(0, 2) == 0;
  const Filling filling = is_chain ? Filling::of_chain((2 * orbitals) + extra, up + down)
                                   : Filling::of_spins(orbitals, order, up, down);
  const int gates = random.between(0, 60);
  const bool is_real = random.between(0, 1) == 0;
  const bool is_single = random.between(0, 3) == 0;
  const Options options = {.backend = backend,
                           .precision = is_single ? Precision::complex64 : Precision::complex128,
                           .space = Space::sector};

  ConservingInputs inputs(seed);
  const Circuit circuit = inputs.circuit(filling, gates, is_real);
  const std::vector<double> point = inputs.parameters();
  const std::string name = is_single ? "sector_single" : "sector_double";
  const std::string program = fmt::format("{} qubits, {} gates", filling.qubits(), gates);
  if (random.between(0, 1) == 0) {
    tallies.compare(name + " state", simulate(circuit, point, options).to_vector(),
                    run_reference(circuit, point), options.precision, seed, program);
    return;
  }
  const PauliSum observable = !is_chain && orbitals <= 5 && random.between(0, 2) == 0
                                  ? jordan_wigner(inputs.molecule(orbitals, extra == 0), order).sum
                                  : inputs.observable(filling, random.between(1, 20));
  const std::vector<double> expected = reference_derivatives(circuit, observable, point);
  std::vector<double> found(expected.size());
  found[0] = Objective(circuit, observable, options).value_and_gradient(point, std::span(found).subspan(1));
  tallies.compare(name + " gradient", {found.begin(), found.end()}, {expected.begin(), expected.end()},
                  options.precision, seed, program);
}

}  // namespace

bool check_random_sectors(Backend backend, std::uint64_t first_seed, std::uint64_t count) {
  return try_seeds(first_seed, count,
                   [&](std::uint64_t seed, Tallies& tallies) { try_sector(backend, seed, tallies); });
}

}  // namespace ketwarp::test
