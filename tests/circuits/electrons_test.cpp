// Which states a Hamiltonian's file and its caller mean, and the determinant to start from.
#include <array>

#include <gmock/gmock.h>

#include <ketwarp/electrons.hpp>
#include <ketwarp/molecule.hpp>

#include "tests/support/errors.hpp"
#include "tests/support/molecules.hpp"

namespace ketwarp::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr double kHartreeFockOfLih = -7.8620269594;

::testing::AssertionResult refuses(const Hamiltonian& hamiltonian, const SectorRequest& request,
                                   std::string_view words) {
  return fails_with(ErrorKind::invalid_input, words, [&] { return choose_sector(hamiltonian, request); });
}

// Orbital p of the result is `from[p]` of LiH.
Molecule reordered_lih(const std::array<std::size_t, 6>& from) {
  const Molecule lih = *read_hamiltonian("examples/lih.fcidump").molecule;
  Molecule moved = lih;
  moved.reference.reset();
  const auto pair = [&](std::size_t index) { return (6 * from[index / 6]) + from[index % 6]; };
  for (std::size_t i = 0; i < 36; ++i) {
    moved.one_body[i] = lih.one_body[pair(i)];
    for (std::size_t k = 0; k < 36; ++k)
      moved.two_body[(36 * i) + k] = lih.two_body[(36 * pair(i)) + pair(k)];
  }
  return moved;
}

TEST(Sector, IsTheFilesUntilTheRequestNamesAnotherState) {
  const Hamiltonian triplet = parse_hamiltonian(diradical("MS2=2, ORBSYM=1,2, ISYM=2"));
  const auto described = [&](const SectorRequest& request) {
    const ElectronSector sector = choose_sector(triplet, request);
    return fmt::format("{}: {}", to_string(sector), dimension(sector));
  };
  EXPECT_EQ(described({}), "2 electrons, spin 2 and symmetry 2: 1");
  EXPECT_EQ(described({.spin = 0}), "2 electrons and spin 0: 4");
  EXPECT_EQ(described({.spin = 0, .spin_squared = 0}), "2 electrons, spin 0 and S^2 0: 3");
  EXPECT_EQ(described({.spin = kAny, .symmetry = 2}), "2 electrons and symmetry 2: 4");
  EXPECT_EQ(described({.electrons = 3}), "3 electrons: 4");
  EXPECT_EQ(described({.electrons = kAny}), ": 16");
  EXPECT_EQ(described({.occupied = {{2, 3}}}), "2 electrons, spin 0 and symmetry 1: 2");
  EXPECT_TRUE(refuses(triplet, {.spin = 1}, "no state"));
  EXPECT_TRUE(refuses(triplet, {.spin_squared = 0}, "no state"));
  EXPECT_TRUE(refuses(triplet, {.spin_squared = 1}, "never 1"));
  EXPECT_TRUE(refuses(triplet, {.electrons = 1, .occupied = {{0, 1}}}, "not what was asked for"));
}

TEST(Sector, TrustsIsymOnlyAsFarAsItCan) {
  EXPECT_TRUE(refuses(parse_hamiltonian(diradical("ISYM=2")), {}, "ISYM=2"));
  EXPECT_TRUE(refuses(parse_hamiltonian(diradical("ORBSYM=1,2, ISYM=2") + "0.1 2 1 0 0\n"), {}, "ISYM=2"));
  EXPECT_FALSE(choose_sector(parse_hamiltonian(diradical("MS2=2, ORBSYM=0,5, ISYM=1"))).symmetry);
  const std::string radical = "&FCI NORB=2, NELEC=1, MS2=1, ORBSYM=1,2, ISYM=1 /\n-1 2 2 0 0\n0 0 0 0 0";
  EXPECT_THAT(choose_sector(parse_hamiltonian(radical)).warnings, ElementsAre(HasSubstr("--symmetry 2")));
}

TEST(Sector, NeedsANumberThatIsConserved) {
  const auto hopping = [](const char* more) {
    return parse_hamiltonian(std::string("X0 X1 + Y0 Y1") + more);
  };
  EXPECT_THAT(choose_sector(hopping(""), {.electrons = 1}).warnings, ElementsAre());
  EXPECT_THAT(choose_sector(hopping(" + 1e-4 X0 X1"), {.electrons = 1}).warnings,
              ElementsAre(HasSubstr("rounded")));
  EXPECT_TRUE(refuses(hopping(" + 0.1 X0"), {.electrons = 1}, "does not conserve"));
  EXPECT_TRUE(refuses(parse_hamiltonian("100 Z0 + 0.01 X0 Z1"), {.electrons = 1}, "does not conserve"));
  EXPECT_TRUE(refuses(hopping(""), {.spin = 0}, "either spin order"));
}

// The first is small enough to conserve its ones by chance.
TEST(Sector, IsRefusedForAnotherMappingByName) {
  const std::string bravyi_kitaev =
      "0.2 Z0 + 0.1 Z0 Z1 Z2 + 0.05 (X0 Z1 X2 + X0 Z1 X2 Z3 + Y0 Z1 Y2 + Y0 Z1 Y2 Z3)";
  EXPECT_TRUE(refuses(parse_hamiltonian(bravyi_kitaev), {.electrons = 2}, "under the Bravyi-Kitaev mapping"));
  const std::string parity = "0.2 Z0 Z1 Z2 Z3 + 0.1 Z2 Z3 + 0.5 (X2 - Z1 X2 Z3)";
  EXPECT_TRUE(refuses(parse_hamiltonian(parity), {.electrons = 2}, "under the parity mapping"));
  for (const char* spins : {"Z0 Z1 Z2", "X0 X1 + Y0 Y1 + X1 X2 + Y1 Y2 + X0 X2 + Y0 Y2 + X0 X3 + Y0 Y3"})
    EXPECT_EQ(choose_sector(parse_hamiltonian(spins), {.electrons = 2}).electrons, 2);
}

TEST(Reference, IsFoundInAnyOrderOfOrbitalsAndSpins) {
  const Molecule lih = reordered_lih({3, 5, 1, 4, 0, 2});
  for (const auto& [order, occupied] :
       {std::pair(SpinOrder::interleaved, std::vector{4, 5, 8, 9}), {SpinOrder::blocked, {2, 4, 8, 10}}}) {
    const Hamiltonian mapped = jordan_wigner(lih, order);
    for (const Reference& found :
         {find_reference(mapped), find_reference({.sum = mapped.sum}, {.electrons = 4})}) {
      EXPECT_EQ(found.occupied, occupied);
      EXPECT_EQ(found.sector.spin_order, order);
      EXPECT_NEAR(found.energy, kHartreeFockOfLih, 1e-9);
    }
  }
}

// Two electrons repel each other less in the second orbital, as where a bond is stretched.
TEST(Reference, IsThatOfTheMeanFieldWhichMadeTheOrbitals) {
  const std::string text =
      "&FCI NORB=2, NELEC=2 /\n0.6 1 1 1 1\n0.6 2 2 1 1\n0.2 2 1 2 1\n0.4 2 2 2 2\n-1 1 1 0 0\n-0.95 2 2 0 "
      "0\n0 0 0 0 0\n";
  EXPECT_THAT(find_reference(parse_hamiltonian(text)).occupied, ElementsAre(0, 1));
  EXPECT_THAT(find_reference(parse_hamiltonian(text + "0.05 2 1 0 0\n")).occupied, ElementsAre(2, 3));
}

TEST(Reference, PairsAsManyElectronsAsTheSpinAllows) {
  const Hamiltonian molecule = parse_hamiltonian(diradical("MS2=0"));
  EXPECT_THAT(find_reference(molecule).occupied, ElementsAre(0, 1));
  EXPECT_THAT(find_reference(molecule, {.spin = -2}).occupied, ElementsAre(1, 3));
  EXPECT_THAT(find_reference(molecule, {.electrons = 3}).occupied, ElementsAre(0, 1, 2));
  const Reference lowest = find_reference(molecule, {.spin = kAny});
  EXPECT_NEAR(lowest.energy, kTriplet, 1e-14);
  EXPECT_NEAR(lowest.energy_spread, 0, 1e-14);
  EXPECT_NEAR(find_reference(molecule).energy_spread, 0.1, 1e-14);
}

}  // namespace
}  // namespace ketwarp::test
