#include <algorithm>
#include <sstream>

#include <gmock/gmock.h>

#include <ketwarp/convert.hpp>

#include "circuits/text/characters.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp {
namespace {

using ::testing::HasSubstr;

TEST(Drawings, ShowControlsAnglesMeasurementsAndConditions) {
  const Circuit circuit = parse_circuit(R"(input float w; qubit[2] q; qubit e; bit c; gate g a, b {}
      negctrl @ cx q[0], e, q[1]; inv @ crz(w / 2) q[0], e; g e, q[1]; c = measure q[0];
      if (c) { rx(pi / 2) e; swap q[0], q[1]; })");
  EXPECT_EQ(draw_circuit(circuit),
            "                                  if (c[0]) {            }\n"
            "q[0] ──○──────●───────[M -> c[0]]──────║──────────×──────║─\n"
            "       │      │                        ║          │      ║\n"
            "q[1] ──⊕──────┼───────────[#2]─────────║──────────×──────║─\n"
            "       │      │            │           ║                 ║\n"
            "   e ──●─[rz(w / 2)†]─────[g]──────────║──────[rx(pi/2)]─║─\n");
  EXPECT_TRUE(std::ranges::all_of(draw_circuit(circuit, {.ascii = true}), detail::is_ascii));
}

TEST(Drawings, FoldToTheWidthAndLoseNoGate) {
  Circuit circuit(3);
  for (int k = 0; k < 50; ++k) circuit.gate("ry", {k % 3}, {k + 0.5}).gate("cx", {k % 3, (k + 1) % 3});
  circuit.gate("rx", {0}, {circuit.parameter(std::string(300, 'w'))});
  for (const int width : {40, 41, 77}) {
    const std::string text = draw_circuit(circuit, {.width = width});
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);)
      EXPECT_LE(std::ranges::count_if(line, detail::starts_character), width) << line;
    EXPECT_EQ(std::ranges::count(text, '('), 51);
  }
  EXPECT_TRUE(test::fails_with(ErrorKind::invalid_input, "width",
                               [&] { return draw_circuit(circuit, {.width = 5}); }));
}

TEST(Drawings, OfHugeCircuitsAreCutAndSaySo) {
  const Circuit circuit = parse_circuit("qubit[60000] q; cx q[59999], q[7]; for int i in [0:9] { h q; }");
  const std::string text = draw_circuit(circuit, {.max_operations = 20, .max_qubits = 8});
  EXPECT_LT(text.size(), 3000U);
  EXPECT_THAT(text, HasSubstr("others"));
  EXPECT_THAT(text, HasSubstr("8 of 60000 qubits are drawn"));
  EXPECT_THAT(text, HasSubstr("goes on after 20 operations"));
}

TEST(Drawings, NamesCannotReachTheTerminal) {
  Circuit circuit(1);
  circuit.gate("rx", {0}, {circuit.parameter("\x1b[2J\t\xE2\x80\xA8\xFFz")}).measure_all("a\r\nb");
  EXPECT_EQ(draw_circuit(circuit, {.ascii = true}), "q[0] --[rx(?[2J???z)]-[M -> a??b[0]]-\n");
}

}  // namespace
}  // namespace ketwarp
