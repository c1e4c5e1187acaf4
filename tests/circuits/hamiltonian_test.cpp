#include <cmath>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <ketwarp/hamiltonian.hpp>

#include "tests/support/errors.hpp"

namespace ketwarp {
namespace {

using test::fails_with;
using ::testing::ElementsAre;

::testing::AssertionResult refuses(std::string_view text, std::string_view words,
                                   ErrorKind kind = ErrorKind::invalid_input) {
  return fails_with(kind, words, [&] { return parse_hamiltonian(text, "h"); });
}

double largest_difference(PauliSum left, const PauliSum& right) {
  double largest = 0;
  for (const PauliTerm& term : left.add(right, -1).terms())
    largest = std::max(largest, std::abs(term.coefficient));
  return largest;
}

TEST(Hamiltonian, IsTheSameMoleculeInEveryFormat) {
  const PauliSum hydrogen = read_pauli_sum("tests/fixtures/molecules/h2.pauli");
  for (const char* path : {"tests/fixtures/molecules/h2.openfermion.txt",
                           "tests/fixtures/molecules/h2.qiskit.json", "examples/h2.fcidump"}) {
    const Hamiltonian read = read_hamiltonian(path);
    EXPECT_EQ(read.qubits, 4) << path;
    EXPECT_EQ(read.sum.terms().size(), 15U) << path;
    EXPECT_LT(largest_difference(read.sum, hydrogen), 1e-14) << path;
  }
  const Hamiltonian hydride = read_hamiltonian("examples/lih.fcidump");
  EXPECT_EQ(hydride.qubits, 12);
  EXPECT_EQ(hydride.electrons, 4);
  EXPECT_LT(largest_difference(hydride.sum, read_pauli_sum("examples/lih.pauli")), 1e-12);
}

TEST(Hamiltonian, ReadsWhatOpenFermionAndQiskitPrint) {
  for (const char* text :
       {"0.5 [Z0 Y1] +\n-1.0 [X2]",
        "\xEF\xBB\xBFQubitOperator:\r\n(0.5+0j) [Z0 Y1] +\r\n(-1-1e-17j) [X2]\r\n", "0.5[Z0 Y1] - [X2]",
        R"([["IYZ", 0.5], ["XII", -1]])", "[('IYZ', (0.5+0j)), ('XII', (-1-0j)),]",
        "[('IYZ', np.complex128(0.5+0j)),\r\n ('XII', np.float64(-1.0))]",
        "\xEF\xBB\xBF[\n [\n \"IYZ\",\n [0.5,0]\n ],\n [\"XII\", \"(-1+0j)\"]\n]\n",
        "[('IYZ', (0.5+2j)), ('XII', -1), ('IYZ', -2j)]"}) {
    const Hamiltonian read = parse_hamiltonian(text);
    EXPECT_THAT(read.sum.terms(), ElementsAre(PauliTerm{2, 3, 0.5}, PauliTerm{4, 0, -1})) << text;
    EXPECT_EQ(read.qubits, 3);
    EXPECT_FALSE(read.electrons);
  }
  EXPECT_EQ(parse_hamiltonian(R"([["IIIIZ", 1]])").qubits, 5);
}

TEST(Hamiltonian, RefusesBadOpenFermionText) {
  EXPECT_TRUE(refuses("1 [] +\n(0.5+0.25j) [X0]", "imaginary part 0.25"));
  EXPECT_TRUE(refuses("1e-20j [X0]", "h:1:1: a coefficient must be real"));
  EXPECT_TRUE(refuses("1 [X0] +\n0.5", "h:2:4: unexpected end of file"));
  EXPECT_TRUE(refuses("(1+0j) [X0 Y1", "h:1:14: unexpected end of file"));
  EXPECT_TRUE(refuses("(nan+0j) [X0]", "h:1:2: unexpected 'nan'"));
  EXPECT_TRUE(refuses("1.0 [0^ 1]", "h:1:6: a FermionOperator", ErrorKind::unsupported));
}

TEST(Hamiltonian, RefusesBadQiskitLists) {
  EXPECT_TRUE(refuses("// H2\n[['Z', 1]]", "only '#' starts a comment"));
  EXPECT_TRUE(refuses("[]", "no Pauli term"));
  EXPECT_TRUE(refuses("[[\"ZZ\", 1],\n [\"Z\", 1]]", "h:2:4: label 'Z' has 1 letter"));
  EXPECT_TRUE(refuses(R"([["ZQ", 1]])", "h:1:5: unexpected 'Q'"));
  EXPECT_TRUE(refuses(R"([["ZZ", [1, 1]]])", "h:1:9: a coefficient must be real"));
  EXPECT_TRUE(refuses(R"([["ZZ", 1])", "end of file"));
  EXPECT_TRUE(refuses(R"([["ZZ", 1]] Z0)", "nothing after the list"));
  EXPECT_TRUE(refuses(fmt::format("[['{}', 1]]", std::string(65, 'Z')), "at most 64"));
  EXPECT_TRUE(refuses("SparsePauliOp(['Z'], coeffs=[1.+0.j])", "to_list()", ErrorKind::unsupported));
}

TEST(Fcidump, ReadsEachProgramsSpelling) {
  // 3 - (n0 + n1) + n0 n1 / 2
  const PauliSum expected = parse_pauli_sum("2.125 + 0.375 Z0 + 0.375 Z1 + 0.125 Z0 Z1");
  for (const char* text :
       {"&FCI NORB=2,NELEC=1,\n&END\n0.5 1 1 1 1\n0.5 1 1 1 1\n-1 1 1 0 0\n3 0 0 0 0",
        "\xEF\xBB\xBF &fci nelec = 1 norb = 2 orbsym=2*1, UHF=.FALSE.\r\n /\r\n 5.0D-01 1 1 1 1\r\n"
        "-0.1d+1 1 1 0 0\r\n-7.5 1 0 0 0\r\n+3. 0 0 0 0\r\n\r\n",
        "$FCI\nNORB=2,\nNELEC=1,\nORBSYM=1,\n1,\nIUHF=0\n$END\n3,0,0,0,0\n.5\t1\t1\t1\t1\n-100.0-002 1 1 0 "
        "0\n"}) {
    const Hamiltonian read = parse_hamiltonian(text);
    EXPECT_EQ(largest_difference(read.sum, expected), 0) << text;
    EXPECT_EQ(read.qubits, 4);
    EXPECT_EQ(read.electrons, 1);
  }
}

TEST(Fcidump, ReachesTheLastOfSixtyFourQubits) {
  const PauliSum sum = parse_pauli_sum("&FCI NORB=32 /\n2 32 31 0 0\n0 0 0 0 0");
  const PauliSum hopping = parse_pauli_sum("X60 Z61 X62 + Y60 Z61 Y62 + X61 Z62 X63 + Y61 Z62 Y63");
  EXPECT_EQ(largest_difference(sum, hopping), 0);
}

TEST(Fcidump, RefusesWithAPosition) {
  const std::string header = "&FCI NORB=2,NELEC=2 &END\n";
  EXPECT_TRUE(refuses("&FCI NORB=2, UHF=.TRUE. /", "h:1:18: an unrestricted (UHF)", ErrorKind::unsupported));
  EXPECT_TRUE(refuses("&FCI NORB=2, IUHF=1 /", "UHF", ErrorKind::unsupported));
  EXPECT_TRUE(refuses("&FCI NORB=33 /", "at most 32 orbitals", ErrorKind::unsupported));
  EXPECT_TRUE(refuses(header + "(1.0,0.0) 1 1 1 1", "h:2:1: a complex", ErrorKind::unsupported));
  EXPECT_TRUE(refuses("&FCI NELEC=2 /", "lacks NORB"));
  EXPECT_TRUE(refuses("&FCI NORB=2, NELEC=5 /", "h:1:20: NELEC must be a whole number from 0 to 4"));
  EXPECT_TRUE(refuses("&FCI NORB=2\n1.0 0 0 0 0\n", "end of file"));
  EXPECT_TRUE(refuses(header + "1.0 1 1 1 1\n", "end of file before the core energy"));
  EXPECT_TRUE(refuses(header + "1.0 1 1", "h:2:8: unexpected end of file"));
  EXPECT_TRUE(refuses(header + "1.0 1 3 1 1", "h:2:7: an orbital must be a whole number from 0 to 2"));
  EXPECT_TRUE(refuses(header + "1.0 1 1 1 0", "name no integral"));
  EXPECT_TRUE(refuses(header + "0,1 1 1 1 1", "h:2:11: unexpected '1'"));
  EXPECT_TRUE(refuses(header + "NaN 1 1 1 1", "finite"));
  EXPECT_TRUE(refuses(header + "1.0 1 1 2 2\n1.5 2 2 1 1", "h:3:1: this integral"));
}

TEST(Hamiltonian, SensitivityLeavesOutTheConstant) {
  EXPECT_EQ(expectation_sensitivity(parse_pauli_sum("100 + 2 Z0 - 3 X1")), 10);
}

}  // namespace
}  // namespace ketwarp
