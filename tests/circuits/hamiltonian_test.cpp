#include <fmt/core.h>
#include <gmock/gmock.h>

#include <ketwarp/hamiltonian.hpp>

#include "tests/support/errors.hpp"
#include "tests/support/molecules.hpp"

namespace ketwarp {
namespace {

using test::fails_with;
using test::largest_difference;
using ::testing::ElementsAre;

::testing::AssertionResult refuses(std::string_view text, std::string_view words,
                                   ErrorKind kind = ErrorKind::invalid_input) {
  return fails_with(kind, words, [&] { return parse_hamiltonian(text, "h"); });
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
    EXPECT_THAT(read.sum.masks(), ElementsAre(MaskedTerm{2, 3, 0.5}, MaskedTerm{4, 0, -1})) << text;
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
}

TEST(Hamiltonian, RefusesBadQiskitLists) {
  EXPECT_TRUE(refuses("// H2\n[['Z', 1]]", "only '#' starts a comment"));
  EXPECT_TRUE(refuses("[]", "no Pauli term"));
  EXPECT_TRUE(refuses("[[\"ZZ\", 1],\n [\"Z\", 1]]", "h:2:4: label 'Z' has 1 letter"));
  EXPECT_TRUE(refuses(R"([["ZQ", 1]])", "h:1:5: unexpected 'Q'"));
  EXPECT_TRUE(refuses(R"([["ZZ", [1, 1]]])", "h:1:9: a coefficient must be real"));
  EXPECT_TRUE(refuses(R"([["ZZ", 1])", "end of file"));
  EXPECT_TRUE(refuses(R"([["ZZ", 1]] Z0)", "nothing after the list"));
  EXPECT_TRUE(refuses(fmt::format("[['{}', 1]]", std::string(65537, 'Z')), "at most 65536"));
  EXPECT_TRUE(refuses("SparsePauliOp(['Z'], coeffs=[1.+0.j])", "to_list()", ErrorKind::unsupported));
}

TEST(Hamiltonian, MapsAFermionOperator) {
  const PauliSum expected = parse_pauli_sum("1.5 - 0.5 Z1 + X0 Z1 X2 + Y0 Z1 Y2");
  for (const char* text : {"1.0 [] +\n1.0 [1^ 1] +\n2.0 [0^ 2] +\n2.0 [2^ 0]",
                           "FermionOperator:\r\n(2+0j) [] -\r\n[1 1^] +\r\n2 [0^ 2] +\r\n-2 [0 2^]\r\n"}) {
    EXPECT_EQ(largest_difference(parse_pauli_sum(text), expected), 0) << text;
  }
  EXPECT_EQ(largest_difference(parse_pauli_sum("2j [0^ 1] + -2j [1^ 0]"), parse_pauli_sum("Y0 X1 - X0 Y1")),
            0);
  EXPECT_TRUE(refuses("1.0 [0^ 1]", "not Hermitian"));
  EXPECT_TRUE(refuses("1.0 [0^ 0] +\n1.0 [64^ 64]", "h:2:6: mode 64"));
  EXPECT_TRUE(refuses("1.0 [0^ 0] +\n1.0 [1^", "end of file"));
}

TEST(Hamiltonian, HasAUnitOfEnergyOnlyIfItsCoefficientsAreUnusual) {
  EXPECT_EQ(energy_unit(parse_pauli_sum("1e6 + 12 Z0 + 1e-9 X0")), 1);
  EXPECT_EQ(energy_unit(parse_pauli_sum("1 + 2e-6 Z0 - 3e-6 X0")), 3e-6);
  EXPECT_EQ(energy_unit(parse_pauli_sum("5e9 Z0")), 5e9);
  EXPECT_EQ(energy_unit(parse_pauli_sum("7")), 1);
}

TEST(Hamiltonian, SensitivityLeavesOutTheConstant) {
  EXPECT_EQ(expectation_sensitivity(parse_pauli_sum("100 + 2 Z0 - 3 X1")), 10);
}

}  // namespace
}  // namespace ketwarp
