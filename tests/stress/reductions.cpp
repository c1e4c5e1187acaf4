#include <fmt/core.h>

#include "tests/simulator/reductions/shallow.hpp"
#include "tests/stress/checks.hpp"
#include "tests/stress/seeds.hpp"

namespace ketwarp::test {
namespace {

void try_pieces(Backend backend, std::uint64_t seed, Tallies& tallies) {
  RandomInputs random(~seed);
  const bool is_noisy = random.between(0, 9) == 0;
  const int qubits = is_noisy ? random.between(3, 5) : random.between(3, 11);
  const int gates = random.between(1, 5 * qubits);
  const bool takes_cones = random.between(0, 3) > 0;
  const Comparison each(seed, qubits, gates, is_noisy ? mixed_noise() : NoiseModel());
  const std::vector<double> expected = each.by_reference();
  std::size_t cones = 0;
  const std::vector<double> found = each.in_pieces(backend, takes_cones ? 0 : 28, cones);
  tallies.compare(fmt::format("{}{} gradient", cones > 0 ? "cones" : "parts", is_noisy ? "_noisy" : ""),
                  {found.begin(), found.end()}, {expected.begin(), expected.end()}, Precision::complex128,
                  seed, fmt::format("{} qubits, {} gates", qubits, gates));
}

}  // namespace

bool check_random_reductions(Backend backend, std::uint64_t first_seed, std::uint64_t count) {
  return try_seeds(first_seed, count,
                   [&](std::uint64_t seed, Tallies& tallies) { try_pieces(backend, seed, tallies); });
}

}  // namespace ketwarp::test
