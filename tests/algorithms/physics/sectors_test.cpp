// Lanczos iteration among the states of one spin and symmetry.
#include <gmock/gmock.h>
#include <ketwarp/lanczos.hpp>

#include "tests/algorithms/physics/physics_fixture.hpp"
#include "tests/support/molecules.hpp"

namespace ketwarp::test {
namespace {

struct Level {
  double energy;
  double spin_squared;
};

void expect_levels(const Hamiltonian& hamiltonian, const SectorRequest& request,
                   const std::vector<Level>& levels, const Options& options, double tolerance) {
  const std::vector<Eigenstate> found = lowest_eigenstates(
      hamiltonian.sum,
      {.count = static_cast<int>(levels.size()), .sector = choose_sector(hamiltonian, request)}, options);
  for (std::size_t i = 0; i < levels.size(); ++i) {
    EXPECT_TRUE(found[i].converged) << i;
    EXPECT_NEAR(found[i].energy, levels[i].energy, tolerance) << i;
    EXPECT_NEAR(found[i].spin_squared.value_or(-1), levels[i].spin_squared, tolerance) << i;
  }
}

TEST_P(Physics, LevelsKeepToTheSpinAndTheSymmetry) {
  const Level triplet = {kTriplet, 2};
  const Level closed = {kClosedSinglet, 0};
  const Level open = {kOpenSinglet, 0};
  for (const SpinOrder order : {SpinOrder::interleaved, SpinOrder::blocked}) {
    const Hamiltonian molecule =
        parse_hamiltonian(diradical("MS2=0, ORBSYM=1,2"), "h", {.spin_order = order});
    const auto expect = [&](const SectorRequest& request, const std::vector<Level>& levels) {
      expect_levels(molecule, request, levels, options(), tolerance());
    };
    expect({}, {triplet, closed, open});
    expect({.spin = kAny}, {triplet, triplet, triplet, closed});
    expect({.spin = -2}, {triplet});
    expect({.spin_squared = 0}, {closed, open});
    expect({.symmetry = 1}, {closed});
    expect({.symmetry = 2}, {triplet, open});
    expect({.spin_squared = 0, .symmetry = 2}, {open});
  }
}

// At half filling without repulsion, the ring of six has levels -2, -1, -1, 1, 1 and 2.
TEST_P(Physics, AHighSpinHoldsOverManyProducts) {
  const Hamiltonian ring = parse_hamiltonian(hubbard_ring(6, 6, 0));
  expect_levels(ring, {.spin = 0, .spin_squared = 6}, {{-4, 6}}, options(), 10 * tolerance());
}

TEST_P(Physics, PlaneWavesGiveTheEnergyOfTheSites) {
  const auto ground = [](const std::string& text) {
    const Hamiltonian ring = parse_hamiltonian(text);
    return lowest_eigenstates(ring.sum, {.sector = choose_sector(ring)}, options()).front().energy;
  };
  for (const int sites : {3, 4, 5})
    EXPECT_NEAR(ground(hubbard_ring_of_waves(sites, 4, 3)), ground(hubbard_ring(sites, 4, 3)),
                10 * tolerance());
}

}  // namespace
}  // namespace ketwarp::test
