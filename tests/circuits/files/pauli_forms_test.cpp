// Sums as other packages print them, and as people lay them out.
#include <gmock/gmock.h>

#include <ketwarp/hamiltonian.hpp>

#include "tests/support/errors.hpp"

namespace ketwarp {
namespace {

using test::fails_with;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;

// 0.5 Z0 Y1 - X2 + 2
auto is_the_sum() {
  return UnorderedElementsAre(MaskedTerm{2, 3, 0.5}, MaskedTerm{4, 0, -1}, MaskedTerm{0, 0, 2});
}

void expect_sum(std::string_view text, const HamiltonianConventions& conventions = {},
                std::size_t warnings = 0) {
  SCOPED_TRACE(text);
  Hamiltonian read;
  EXPECT_NO_THROW(read = parse_hamiltonian(text, "h", conventions));
  EXPECT_THAT(read.sum.masks(), is_the_sum());
  EXPECT_EQ(read.qubits, 3);
  EXPECT_THAT(read.warnings, ::testing::SizeIs(warnings));
}

TEST(PauliForms, OtherPackagesPrintsAreRead) {
  for (const char* text : {
           // PennyLane
           "2 * I([0, 1, 2]) + 0.5 * (Z(0) @ Y(1)) + -1.0 * X(2)",
           "(\n    2.0 * I()\n  + 0.5 * (Z(0) @ Y(1))\n  + (-1+0j) * X(2)\n)\n",
           "2.0 * I\n+ 0.5 * Z(0) @ Y(1)\n+ -1 * X(2)",
           "2 * (I(0) + (0.25 * Z(0)) @ Y(1)) + -1 * X(2)",
           "  (2.0) [I0]\n+ (0.5) [Z0 Y1]\n+ (-1) [X2]",
           "2 * Identity(wires=[0]) + 0.5 * PauliZ(wires=[0]) @ PauliY(wires=[1]) - PauliX(2)",
           // Cirq
           "0.5*Z(q(0))*Y(q(1))-1*X(q(2))+2*I",
           // CUDA-Q
           "(2+0i) + (0.5+0i) * Z0Y1 + (-1+0i) * I1X2",
           "[0.5+0j] ZYI\n[-1-0j] IIX\n[2+0j] III\n",
           // Qulacs
           "0.5 Z 0 Y 1 + -1 X 2 + 2 ",
           "(0.5,0) Z 0 Y 1 + (2,-0)  + (-1,0) X 2",
           // Python's f-strings, and JSON
           "0.5+0j Z0 Y1\n-1.-0.j X2\nnp.float64(2.0)",
           R"({"Z0 Y1": 0.5, "X2": -1, "": 2})",
           "H = 0.5 Z_0 Y_1 - X_2 + 2",
       })
    expect_sum(text);
}

TEST(PauliForms, ACoefficientMayFollowItsFactors) {
  for (const char* text :
       {"Z0 Y1 0.5\nX2 -1\nI 2\n", "Z0 Y1\t+0.5\nX2\t-1\n2\n", "Z0 Y1: (0.5+0j)\nX2: -1\nI: 2\n",
        "term,coefficient\n\"Z0 Y1\",0.5,,\n,,,\nX2,-1\n,2\n", "```\nZ0 Y1\t0,5\nX2\t-1,0\nI\t2\n```",
        "Z0 Y1;0,5\nX2;-1\nI;2\n", "Z0 Y1 * 0.5 + X2 * -1 + 2", "0.5 Z0 Y1 -1\n- X2 + 3"})
    expect_sum(text);
  EXPECT_THAT(parse_pauli_sum("Z0 - 1").masks(), ElementsAre(MaskedTerm{0, 1, 1}, MaskedTerm{0, 0, -1}));
}

TEST(PauliForms, LabelsNeedTheirFirstQubit) {
  for (const char* text :
       {"0.5 ZYI\n-1 IIX\n+2 III", "ZYI +0.5\nIIX -1\nIII +2", "0.5,ZYI\n-1,IIX\n2,III",
        "0,5;ZYI\n-1;IIX\n2;III", "label,coeff\n\"ZYI\",\"(0.5+0j)\"\nIIX,-1\nIII,2",
        "ZYI\n(0.5+0j)\nIIX\n-1\nIII\n2\n", "0.5\nZYI\n-1\nIIX\n2\nIII\n", "0.5 * ZYI - IIX + 2",
        R"({"ZYI": 0.5, "IIX": [-1, 0], "III": 2})", "{'ZYI': (0.5+0j), 'IIX': -1, 'III': 2}"}) {
    expect_sum(text, {.first_qubit = FirstQubit::left});
    EXPECT_THAT(parse_hamiltonian(text, "h", {.first_qubit = FirstQubit::right}).sum.masks(),
                UnorderedElementsAre(MaskedTerm{2, 6, 0.5}, MaskedTerm{1, 0, -1}, MaskedTerm{0, 0, 2}));
    EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "--first-qubit", [&] { return parse_pauli_sum(text); }));
  }
  EXPECT_THAT(parse_pauli_sum("ZZ + 2 XI + 2 IX").masks(),
              ElementsAre(MaskedTerm{0, 3, 1}, MaskedTerm{1, 0, 2}, MaskedTerm{2, 0, 2}));
  expect_sum(R"([["IYZ", 0.5], ["XII", -1], ["III", 2]])", {.first_qubit = FirstQubit::left}, 1);
}

TEST(PauliForms, WhatIsAssumedIsSaidOrRefused) {
  for (const char* title : {"Hydrogen, as of 3 May\n\n", "The XXZ chain of spins\n", "sites 3\n"})
    expect_sum(title + std::string("0.5 Z0 Y1\n-X2\n2"), {}, 1);
  expect_sum("0.500*Z(q(0))*Y(q(1))-1.000*X(q(2))+2.000*I", {}, 1);
  EXPECT_THAT(parse_hamiltonian("2\n0.5 Z0\n0.5 Z1\n").warnings,
              ElementsAre(HasSubstr("taken for a constant")));
  // These have no way to warn.
  EXPECT_THAT(parse_pauli_sum("My model\n0.500*Z(q(0))").masks(), ElementsAre(MaskedTerm{0, 1, 0.5}));
  EXPECT_TRUE(
      fails_with(ErrorKind::invalid_input, "Cirq rounds", [] { return parse_pauli_sum("0.172*Z(q(0))"); }));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "title", [] { return parse_pauli_sum("offset 3\nZ0"); }));
}

TEST(PauliForms, WhatIsAmbiguousOrWrongIsRefusedAtItsPlace) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"Z0 Z1 -0.5\nZ1 -0.25\n",
            "1:1: the number after these factors may be their coefficient, or a constant"},
           {"Z0 Z1\n0.5\nZ1\n-0.25\n", "2:1: this may be a constant, or the coefficient"},
           {"Z0 Z1,0.5\nZ1,\n", "2:1: this row has no coefficient"},
           {"ZZ\n0.5\nXX\n0.25\nYY\n", "5:1: labels and coefficients are on alternate lines"},
           {"2\n0.5 ZZ\n", "1:1: this number may be a constant, a count or a coefficient"},
           {"ZZ,0,5\n", "1:5: a coefficient needs a decimal point"},
           {"ZZ,0.5,XX\n", "1:4: a row is one string and one coefficient"},
           {"Z0,0.5\nZ1,(1.25)\n", "2:4: a spreadsheet may put a negative number in parentheses"},
           {"0.5,Z0\n#DIV/0!,Z1\n", "2:1: unexpected character '#'"},
           {"0.5,\n1.25,\n", "1:1: this is a column of numbers"},
           {"ZZ + Z0", "1:6: labels such as ZZ cannot be mixed"},
           {"ZZ + ZZZ", "1:6: label 'ZZZ' has 3 letters"},
           {"Z 2", "1:1: unexpected 'Z'"},
           {"Z0.5", "1:1: the number of a qubit must be whole"},
           {"1.0*X(q(0, 1))", "1:5: a qubit must be one number"},
           {"Z('a')", "1:1: a qubit must be one number"},
           {"0.5 * (Z(0) @ Z(1)", "1:19: unexpected end of file"},
           {"X0 (Z0 + Z1)", "1:5: this puts a second factor on qubit 0"},
           {R"({"ZZ": 1, "ZZ": 2})", "1:11: this key is given twice"},
           {"offset -7.5\nZ0\n", "1:1: this line may be a title or a constant"},
           {"O.5 Z0\nZ1\n", "1:1: unexpected 'O'"},
           {"energy\n1.5\n", "1:1: no Pauli factor follows this title"},
           {std::string(1000, '('), "1:201: the parentheses are nested too deeply"},
       }) {
    EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "h:" + message, [&] {
      return parse_hamiltonian(text, "h");
    })) << text;
  }
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "multiply it out",
                         [] { return parse_pauli_sum("(X0 + Y0) (X1 + Y1)"); }));
}

}  // namespace
}  // namespace ketwarp
