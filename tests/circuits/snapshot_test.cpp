#include "circuits/model/snapshot.hpp"

#include <gmock/gmock.h>

#include "tests/circuits/dynamic/outcomes.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::detail {
namespace {

TEST(Snapshots, KeepEveryKindOfStatement) {
  Circuit circuit =
      parse_circuit(R"(input float w; qubit[2] q; bit[2] c = "10"; const int[80] big = -(2 ** 70);
      gate g(t) a, b { for int i in [0:1] ctrl @ ry(t / 3) a, b; }
      def m(qubit r, int k) -> bit { pow(k) @ sx r; return measure r; }
      h q[0]; inv @ g(w) q[0], q[1]; let r = q[{1, 0}]; int n = big / 2 ** 69;
      while (n < 0) { n += 1; c[0] = m(r[0], 3); if (c[0]) break; else reset q[1]; }
      switch (int(c)) { case 2 { h q[0]; } default { end; } }
      #pragma braket noise bit_flip(0.25) q[0]
      #pragma braket unitary([[0, -1im], [1im, 0]]) q[1]
      @note
      c = measure q;)");
  circuit.append_if({1}, 1, Circuit(1).gate("ry", {0}, {circuit.parameter("v") * 2}), {1}).measure(1, 1);
  const Circuit twin = circuit_of_snapshot(snapshot_of(circuit));
  test::expect_outcomes(twin, test::outcomes_of(circuit, {0.7, 0.2}), {0.7, 0.2});
  EXPECT_EQ(snapshot_of(twin), snapshot_of(circuit));
  EXPECT_EQ(twin.warnings(), circuit.warnings());
  EXPECT_THAT(bind_parameters(twin, {{"v", 2}, {"w", 1}}), ::testing::ElementsAre(1, 2));
}

TEST(Snapshots, RefuseDamage) {
  const std::string bytes = snapshot_of(Circuit(2).gate("h", {1}));
  for (std::size_t k = 0; k < bytes.size(); ++k) {
    std::string changed = bytes;
    ++changed[k];
    for (const std::string& damaged : {changed, bytes.substr(0, k)})
      EXPECT_TRUE(test::fails_with(ErrorKind::invalid_input, "damaged",
                                   [&] { return circuit_of_snapshot(damaged); }));
  }
}

}  // namespace
}  // namespace ketwarp::detail
