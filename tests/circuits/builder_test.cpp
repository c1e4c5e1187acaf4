#include <cmath>

#include <gmock/gmock.h>

#include <ketwarp/circuit.hpp>
#include <ketwarp/pauli_sum.hpp>

#include "tests/support/errors.hpp"

namespace ketwarp {
namespace {

using test::fails_with;
using test::kInvalid;
using ::testing::ElementsAre;

TEST(Builder, RefusesWrongArgumentsByName) {
  Circuit circuit(8);
  EXPECT_TRUE(fails_with(kInvalid, "at least 1 qubit", [] { return Circuit(0); }));
  EXPECT_TRUE(fails_with(kInvalid, "did you mean 'swap'", [&] { circuit.gate("swpa", {0, 1}); }));
  EXPECT_TRUE(fails_with(kInvalid, "takes 2 qubits, not 1", [&] { circuit.gate("cx", {0}); }));
  EXPECT_TRUE(fails_with(kInvalid, "takes 1 parameter, not 0", [&] { circuit.gate("rx", {0}); }));
  EXPECT_TRUE(fails_with(kInvalid, "qubit 8 of 'h' is out of range", [&] { circuit.gate("h", {8}); }));
  EXPECT_TRUE(fails_with(kInvalid, "qubit -1", [&] { circuit.gate("h", {0}, {}, {.controls = {-1}}); }));
  EXPECT_TRUE(fails_with(kInvalid, "twice", [&] { circuit.gate("h", {0}, {}, {.negative_controls = {0}}); }));
  EXPECT_TRUE(fails_with(kInvalid, "finite", [&] { circuit.gate("rx", {0}, {NAN}); }));
  EXPECT_TRUE(fails_with(kInvalid, "zero", [&] { circuit.global_phase(Expression(1) / 0); }));
  EXPECT_TRUE(fails_with(kInvalid, "not unitary", [&] { circuit.unitary({0}, {1, 0, 0, 1.00001}); }));
  EXPECT_TRUE(fails_with(kInvalid, "not unitary", [&] { circuit.unitary({0}, {1, 0, 0, NAN}); }));
  EXPECT_TRUE(fails_with(kInvalid, "4 x 4", [&] { circuit.unitary({0, 1}, {1, 0, 0, 1}); }));
  EXPECT_TRUE(
      fails_with(ErrorKind::unsupported, "1 to 6", [&] { circuit.unitary({0, 1, 2, 3, 4, 5, 6}, {}); }));
  EXPECT_TRUE(fails_with(kInvalid, "'XQ'", [&] { circuit.pauli_rotation("XQ", {0, 1}, 1); }));
  EXPECT_TRUE(fails_with(kInvalid, "needs 2 qubits", [&] { circuit.pauli_rotation("XZ", {0}, 1); }));
  EXPECT_TRUE(fails_with(kInvalid, "bit 0 is out of range", [&] { circuit.measure(0, 0); }));
  EXPECT_TRUE(fails_with(kInvalid, "of 9 qubits on 8", [&] { circuit.append(Circuit(9)); }));
  EXPECT_TRUE(fails_with(kInvalid, "twice", [&] { circuit.append(Circuit(2), {3, 3}); }));
}

TEST(Builder, DeclaresParametersByNameInOrder) {
  Circuit other(1);
  const Expression foreign = other.parameter("t10") * other.parameter("t1");
  Circuit circuit(1);
  circuit.parameter("t2");
  circuit.parameter("t1");
  circuit.parameter("t2");
  EXPECT_TRUE(fails_with(kInvalid, "range", [&] { circuit.gate("rx", {1}, {foreign}); }));
  EXPECT_THAT(circuit.parameter_names(), ElementsAre("t2", "t1"));
  circuit.gate("rx", {0}, {foreign});
  EXPECT_THAT(circuit.parameter_names(), ElementsAre("t2", "t1", "t10"));

  EXPECT_THAT(bind_parameters(circuit, {{"t1", 1}, {"t10", 10}, {"t2", 2}}), ElementsAre(2, 1, 10));
  EXPECT_TRUE(fails_with(kInvalid, "no value for parameters t2, t10",
                         [&] { return bind_parameters(circuit, {{"t1", 1}}); }));
  EXPECT_TRUE(fails_with(kInvalid, "unknown parameter x; the circuit's parameters are: t2, t1, t10",
                         [&] { return bind_parameters(circuit, {{"x", 1}}); }));
  EXPECT_THAT([&] { return bind_parameters(circuit, {}); },
              ::testing::ThrowsMessage<Error>("no value for parameters t2, t1, t10"));
}

TEST(Builder, BoundsAnExpressionThatKeepsDoubling) {
  Expression x = Circuit(1).parameter("x");
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "terms", [&] {
    for (int k = 0; k < 60; ++k) x = x * x;
  }));
}

TEST(Builder, TheLastMeasurementIntoABitWins) {
  Circuit circuit(4);
  circuit.add_register("a", 2);
  EXPECT_EQ(circuit.add_register("b", 70), 2);
  circuit.measure(0, 71).measure(1, 1).gate("h", {2}).measure(2, 1).measure(3, 0);
  EXPECT_THAT(final_measurements(circuit),
              ElementsAre(Measurement{3, 0}, Measurement{2, 1}, Measurement{0, 71}));
  EXPECT_TRUE(circuit.inverse().classical_registers().empty());
  EXPECT_TRUE(final_measurements(circuit.inverse()).empty());
  EXPECT_TRUE(is_dynamic(Circuit(circuit).measure(0, 0)));

  circuit.gate("x", {1});
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "mid-circuit", [&] { return final_measurements(circuit); }));
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "mid-circuit", [&] { return circuit.inverse(); }));
}

TEST(Builder, AppendMatchesRegistersByName) {
  Circuit circuit(3);
  circuit.add_register("spare", 1);
  circuit.add_register("c", 2);
  circuit.append(parse_circuit("qubit[3] q; bit d; bit[2] c; c = measure q[0:1]; d = measure q[2];"),
                 {2, 0, 1});
  EXPECT_THAT(final_measurements(circuit),
              ElementsAre(Measurement{2, 1}, Measurement{0, 2}, Measurement{1, 3}));
  EXPECT_TRUE(fails_with(kInvalid, "register 'c'", [&] { circuit.append(Circuit(1).measure_all("c")); }));
  EXPECT_TRUE(fails_with(kInvalid, "already declared", [&] { circuit.measure_all("d"); }));
}

TEST(PauliText, MergesEqualStringsInOrderOfAppearance) {
  const PauliSum sum = parse_pauli_sum("0.5 Z0 Z1 - X2 + 1.25  # a comment\n-2e-1 Y63\nZ1 Z0");
  const std::uint64_t top = std::uint64_t{1} << 63U;
  EXPECT_THAT(sum.masks(), ElementsAre(MaskedTerm{0, 3, 1.5}, MaskedTerm{4, 0, -1}, MaskedTerm{0, 0, 1.25},
                                       MaskedTerm{top, top, -0.2}));
  EXPECT_EQ(sum.qubits(), 64);
  EXPECT_EQ(parse_pauli_sum("3").qubits(), 0);
  EXPECT_THAT(PauliSum().add(2, "X0 Y1").add(1, "").add(parse_pauli_sum("Y1 X0"), -2).masks(),
              ElementsAre(MaskedTerm{3, 2, 0}, MaskedTerm{0, 0, 1}));
}

TEST(PauliText, ReadsItAsPeopleTypeIt) {
  for (const char* text :
       {"\xEF\xBB\xBF.5 Z0 Z1\r\n\r\n-X2\r\n", "0.5*Z0*Z1+-1*X2", "0.5Z0Z1 -\n X2", "0.5\tz0 z1 − x2",
        "+0.5 Z0 Z1 I2\r- 1. I X2", "0.5\u00A0Z0 Z1 +\n# next\n-1 X2"}) {
    EXPECT_THAT(parse_pauli_sum(text).masks(), ElementsAre(MaskedTerm{0, 3, 0.5}, MaskedTerm{4, 0, -1}))
        << text;
  }
}

TEST(PauliText, RefusesWithAPosition) {
  const auto refuses = [](std::string_view text, std::string_view words) {
    return fails_with(kInvalid, words, [&] { return parse_pauli_sum(text, "h"); });
  };
  EXPECT_TRUE(refuses("# nothing\n", "end of file"));
  EXPECT_TRUE(refuses("Z0 +", "h:1:4: end of file"));
  EXPECT_TRUE(refuses("Z0\n2 Q1", "h:2:3: unexpected 'Q1'"));
  EXPECT_TRUE(refuses("ZQ", "h:1:1: unexpected 'ZQ'"));
  EXPECT_TRUE(refuses("X0 Z0", "h:1:4: Z0 is the second factor"));
  EXPECT_TRUE(refuses("Z65536", "Z65536 is out of range"));
  EXPECT_TRUE(refuses("Z0 0.5 X1", "h:1:4: a coefficient must come first"));
  EXPECT_TRUE(refuses("0.5i Z0", "real"));
  EXPECT_TRUE(refuses("0,5 Z0", "comma"));
  EXPECT_TRUE(refuses("nan Z0", "'nan'"));
  EXPECT_TRUE(refuses("1e999 Z0", "out of range"));
  EXPECT_TRUE(refuses("1e308 Z0 + 1e308 Z0", "finite"));
}

}  // namespace
}  // namespace ketwarp
