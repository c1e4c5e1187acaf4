#include <gmock/gmock.h>

#include <ketwarp/molecule.hpp>

#include "tests/support/errors.hpp"
#include "tests/support/molecules.hpp"

namespace ketwarp::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

::testing::AssertionResult refuses(std::string_view text, std::string_view words,
                                   ErrorKind kind = ErrorKind::invalid_input) {
  return fails_with(kind, words, [&] { return parse_hamiltonian(text, "h"); });
}

TEST(Fcidump, ReadsEachProgramsSpelling) {
  // 3 - (n0 + n1) + n0 n1 / 2
  const PauliSum expected = parse_pauli_sum("2.125 + 0.375 Z0 + 0.375 Z1 + 0.125 Z0 Z1");
  for (const char* text :
       {"&FCI NORB=2,NELEC=1,\n&END\n0.5 1 1 1 1\n0.5 1 1 1 1\n-1 1 1 0 0\n3 0 0 0 0",
        "\xEF\xBB\xBF &fci nelec = 1 norb = 2 orbsym=2*1, UHF=.FALSE.\r\n /\r\n 5.0D-01 1 1 1 1\r\n"
        "-0.1d+1 1 1 0 0\r\n-7.5 1 0 0 0\r\n+3. 0 0 0 0\r\n\r\n",
        "$FCI\nNORB=2,\nNELEC=1,\nORBSYM=1,\n1,\nIUHF=0\n$END\n3,0,0,0,0\n.5\t1\t1\t1\t1\n-100.0-002 1 1 0 "
        "0\n0 2 2 0 0\n",
        "! a comment\nAn atom, 1.5 apart\n&FCI NORB=2,NELEC=1 /\n0.5 1 1 1 1 ! one more\n-1 1 1 0 0\n3 0 0 0 "
        "0",
        "&FCI NORB=2,NELEC=1 /\n(0.5,0.0) 1 1 1 1\n-1.0 0.0 1 1 0 0\n3.0 0.0 0 0 0 0"}) {
    const Hamiltonian read = parse_hamiltonian(text);
    EXPECT_EQ(largest_difference(read.sum, expected), 0) << text;
    EXPECT_EQ(read.qubits, 4);
    EXPECT_EQ(read.electrons, 1);
    EXPECT_THAT(read.warnings, ElementsAre()) << text;
  }
}

TEST(Fcidump, KeepsItsMolecule) {
  const Hamiltonian read = parse_hamiltonian(diradical("MS2=2, ORBSYM=1,2, ISYM=2"));
  const Molecule& molecule = *read.molecule;
  EXPECT_EQ(molecule.electrons, 2);
  EXPECT_EQ(molecule.spin, 2);
  EXPECT_EQ(molecule.symmetry, 2);
  EXPECT_EQ(molecule.reference, (Determinant{.up = 3}));
  EXPECT_THAT(molecule.one_body, ElementsAre(-1, 0, 0, -0.9));
  EXPECT_THAT(molecule.two_body, ElementsAre(0.7, 0, 0, 0.5, 0, 0.1, 0.1, 0, 0, 0.1, 0.1, 0, 0.5, 0, 0, 0.7));
  EXPECT_EQ(largest_difference(jordan_wigner(molecule).sum, read.sum), 0);
}

TEST(Fcidump, MapsInEitherSpinOrderUpToSixtyFourQubits) {
  const std::string text = "&FCI NORB=32 /\n2 32 31 0 0\n0 0 0 0 0";
  EXPECT_EQ(largest_difference(parse_pauli_sum(text),
                               parse_pauli_sum("X60 Z61 X62 + Y60 Z61 Y62 + X61 Z62 X63 + Y61 Z62 Y63")),
            0);
  EXPECT_EQ(largest_difference(parse_hamiltonian(text, "h", {.spin_order = SpinOrder::blocked}).sum,
                               parse_pauli_sum("X30 X31 + Y30 Y31 + X62 X63 + Y62 Y63")),
            0);
}

TEST(Fcidump, ReadsEachLayoutOfUnrestrictedOrbitals) {
  const PauliSum expected = parse_pauli_sum(
      "9 [] + 1 [0^ 0 2^ 2] + 2 [1^ 1 3^ 3] + 3 [0^ 0 3^ 3] + 4 [0^ 2] + 4 [2^ 0] + 5 [3^ 3]");
  for (const char* text :
       {"&FCI NORB=2, IUHF=1 /\n1 1 1 2 2\n0 0 0 0 0\n2 1 1 2 2\n0 0 0 0 0\n3 1 1 2 2\n0 0 0 0 0\n"
        "4 2 1 0 0\n0 0 0 0 0\n5 2 2 0 0\n0 0 0 0 0\n9 0 0 0 0\n",
        "&FCI NORB=4, UHF=.TRUE. /\n1 1 1 3 3\n2 2 2 4 4\n3 1 1 4 4\n4 3 1 0 0\n5 4 4 0 0\n9 0 0 0 0\n",
        "&FCI NORB=2 /\n1 1 1 2 2\n2 3 3 4 4\n3 1 1 4 4\n4 2 1 0 0\n5 4 4 0 0\n9 0 0 0 0\n"}) {
    const Hamiltonian read = parse_hamiltonian(text);
    EXPECT_EQ(largest_difference(read.sum, expected), 0) << text;
    EXPECT_TRUE(read.molecule->unrestricted);
  }
  EXPECT_TRUE(refuses("&FCI NORB=2, IUHF=1 /\n1 1 1 2 2\n0 0 0 0 0\n2 1 1 2 2\n", "end of file in block 2"));
}

TEST(Fcidump, TellsFourEqualIntegralsFromEight) {
  const auto pair_hopping = [](const std::string& keys, const std::string& lines) {
    const Hamiltonian read = parse_hamiltonian("&FCI NORB=3 " + keys + " /\n" + lines + "0 0 0 0 0", "h");
    return std::pair(read.molecule->two_body[(((1 * 3) + 0) * 9) + ((1 * 3) + 0)], read.warnings.size());
  };
  using Found = std::pair<double, std::size_t>;
  EXPECT_EQ(pair_hopping("", "0.25 2 1 2 1\n"), Found(0.25, 0));
  EXPECT_EQ(pair_hopping("", "0.25 2 1 1 2\n"), Found(0.25, 1));
  EXPECT_EQ(pair_hopping("PERMSYM=8", "0.25 2 1 1 2\n"), Found(0.25, 0));
  EXPECT_EQ(pair_hopping("PERMSYM=4", "0.25 2 1 1 2\n"), Found(0, 0));
  EXPECT_EQ(pair_hopping("SYMLZ=0,1,-1", "0.25 2 1 1 2\n"), Found(0, 0));
  EXPECT_EQ(pair_hopping("", "0.25 2 1 1 2\n0.125 2 1 2 1\n"), Found(0.125, 0));
  EXPECT_TRUE(refuses("&FCI NORB=3 /\n0.25 2 1 1 2\n0.1 3 1 1 2\n0 0 0 0 0", "PERMSYM=4"));
}

TEST(Fcidump, NeedsNoCoreEnergyUnlessItIsCutOff) {
  std::string text = diradical("MS2=0");
  const PauliSum whole = parse_pauli_sum(text);
  const auto drop_last_line = [&] { text.resize(text.rfind('\n', text.size() - 2) + 1); };
  drop_last_line();
  const Hamiltonian read = parse_hamiltonian(text);
  EXPECT_EQ(largest_difference(read.sum, whole), 0);
  EXPECT_THAT(read.warnings, ElementsAre(HasSubstr("no core energy")));
  for (int line = 0; line < 6; ++line) {
    drop_last_line();
    EXPECT_TRUE(refuses(text, "cut off")) << text;
  }
}

TEST(Fcidump, RefusesWithAPosition) {
  const std::string header = "&FCI NORB=2,NELEC=2 &END\n";
  EXPECT_TRUE(refuses("&FCI NORB=33 /", "at most 32 orbitals", ErrorKind::unsupported));
  EXPECT_TRUE(refuses("&FCI NORB=2, TREL=T /", "relativistic", ErrorKind::unsupported));
  EXPECT_TRUE(refuses(header + "(1.0,0.5) 1 1 1 1", "h:2:6: complex", ErrorKind::unsupported));
  EXPECT_TRUE(refuses("&FCI NELEC=2 /", "lacks NORB"));
  EXPECT_TRUE(refuses("&FCI NORB=2, NELEC=5 /", "h:1:20: NELEC must be a whole number from 0 to 4"));
  EXPECT_TRUE(refuses("&FCI NORB=2\n1.0 0 0 0 0\n", "end of file"));
  EXPECT_TRUE(refuses(header + "1.0 1 1", "h:2:8: unexpected end of file"));
  EXPECT_TRUE(refuses(header + "1.0 1 3 1 1", "h:2:7: an orbital must be a whole number from 0 to 2"));
  EXPECT_TRUE(refuses(header + "1.0 1 1 1 0", "name no integral"));
  EXPECT_TRUE(refuses(header + "0,1 1 1 1 1", "h:2:11: unexpected '1'"));
  EXPECT_TRUE(refuses(header + "NaN 1 1 1 1", "finite"));
  EXPECT_TRUE(refuses(header + "1.0 1 1 2 2\n1.5 2 2 1 1", "h:3:1: this integral"));
}

}  // namespace
}  // namespace ketwarp::test
