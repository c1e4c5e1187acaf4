#include <gtest/gtest.h>
#include <ketwarp/chemistry.hpp>
#include <ketwarp/convert.hpp>

#include "tests/simulator/engine/engines.hpp"

namespace ketwarp::test {
namespace {

TEST(ExportedExcitations, KeepTheirMatrixWithFewCx) {
  const std::vector<std::pair<Excitation, std::uint64_t>> cases = {
      {{{2}, {3}}, 4},        {{{0, 1}, {2, 3}}, 14},        {{{3, 0}, {1, 2}}, 14},
      {{{0, 2}, {4, 7}}, 20}, {{{0, 2}, {4, 7}, false}, 14}, {{{0, 3, 4}, {5, 1, 2}}, 42}};
  for (const auto& [excitation, cx] : cases) {
    SCOPED_TRACE(to_string(excitation));
    Circuit circuit(8);
    for (int qubit = 0; qubit < 8; ++qubit) circuit.gate("u", {qubit}, {1.0 + qubit, 2.0 * qubit, 0});
    append_excitation(circuit, excitation, circuit.parameter("t"));
    EXPECT_EQ(count_cx(circuit), cx);
    const Circuit read = parse_circuit(write_circuit(circuit, CircuitFormat::openqasm3).text);
    EXPECT_EQ(count_cx(read), cx);
    EXPECT_LT(distance(run_reference(read, std::array{0.7}), run_reference(circuit, std::array{0.7})), 1e-14);
  }
}

TEST(CountOfCx, IsThatOfTheUsualDecompositions) {
  EXPECT_EQ(count_cx(Circuit(3).gate("cz", {0, 1}).gate("h", {2}).measure_all()), 1);
  EXPECT_EQ(count_cx(Circuit(3).gate("swap", {0, 1}).gate("crz", {1, 2}, {1})), 5);
  EXPECT_EQ(count_cx(Circuit(3).gate("ccx", {0, 1, 2})), 6);
}

}  // namespace
}  // namespace ketwarp::test
