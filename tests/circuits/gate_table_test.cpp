#include "circuits/model/gates/gate_table.hpp"

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <map>
#include <numbers>
#include <set>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <ketwarp/gates.hpp>

#include "circuits/text/source.hpp"

namespace ketwarp::detail {
namespace {

constexpr double kPi = std::numbers::pi;
constexpr HostComplex kI(0, 1);
constexpr std::array<double, kMaxGateAngles> kAngles = {0.7, -1.9, 2.3, 4.1};

Matrix operator+(Matrix a, const Matrix& b) {
  for (std::size_t k = 0; k < a.entries.size(); ++k) a.entries[k] += b.entries[k];
  return a;
}

Matrix operator*(HostComplex factor, Matrix a) {
  for (HostComplex& entry : a.entries) entry *= factor;
  return a;
}

Matrix operator-(const Matrix& a, const Matrix& b) { return a + (-1.0 * b); }

double distance(const Matrix& a, const Matrix& b) {
  if (a.order != b.order) return INFINITY;
  double sum = 0;
  for (const HostComplex entry : (a - b).entries) sum += std::norm(entry);
  return std::sqrt(sum);
}

// `low` on the first operands, and `high` on the rest.
Matrix beside(const Matrix& low, const Matrix& high) {
  Matrix result = Matrix::identity(low.order * high.order);
  for (std::size_t i = 0; i < result.order; ++i) {
    for (std::size_t j = 0; j < result.order; ++j)
      result(i, j) = low(i % low.order, j % low.order) * high(i / low.order, j / low.order);
  }
  return result;
}

// A Pauli or a projector on each operand.
Matrix word(std::string_view letters) {
  const std::map<char, std::vector<HostComplex>> entries = {{'I', {1, 0, 0, 1}},    {'X', {0, 1, 1, 0}},
                                                            {'Y', {0, -kI, kI, 0}}, {'Z', {1, 0, 0, -1}},
                                                            {'0', {1, 0, 0, 0}},    {'1', {0, 0, 0, 1}}};
  Matrix result = Matrix::identity(1);
  for (const char letter : letters) result = beside(result, {.order = 2, .entries = entries.at(letter)});
  return result;
}

// exp(i angle generator), by its series.
Matrix evolve(double angle, const Matrix& generator) {
  constexpr int kSlices = 8;
  Matrix term = Matrix::identity(generator.order);
  Matrix slice = term;
  for (int k = 1; k < 25; ++k) {
    term = (kI * angle / static_cast<double>(k * kSlices)) * (term * generator);
    slice = slice + term;
  }
  for (int slices = 1; slices < kSlices; slices *= 2) slice = slice * slice;
  return slice;
}

Matrix controlled(std::string_view values, const Matrix& gate) {
  const Matrix one = Matrix::identity(gate.order);
  return beside(Matrix::identity(word(values).order), one) + beside(word(values), gate - one);
}

std::string key_of(const GateInfo& gate) {
  return fmt::format("{}{}", gate.name,
                     gate.dialect == Dialect::common      ? ""
                     : gate.dialect == Dialect::openqasm2 ? " v2"
                                                          : " v3");
}

// Every gate at kAngles, from its generator or its algebra rather than from its entries.
std::map<std::string, Matrix> expected_matrices() {
  const auto [a, b, c, d] = kAngles;
  const auto rotation = [](std::string_view letters, double angle) {
    return evolve(-angle / 2, word(letters));
  };
  const auto phase = [](std::string_view letters, double angle) { return evolve(angle, word(letters)); };
  const auto unit = [](double angle) { return std::polar(1.0, angle); };
  const auto axis = [](double phi) { return (std::cos(phi) * word("X")) + (std::sin(phi) * word("Y")); };
  const auto euler = [&](double theta, double phi, double lambda) {
    return rotation("Z", phi) * rotation("Y", theta) * rotation("Z", lambda);
  };
  const Matrix swap = 0.5 * (word("II") + word("XX") + word("YY") + word("ZZ"));
  const Matrix hop = 0.25 * (word("XX") + word("YY"));
  const Matrix cx = word("0I") + word("1X");

  std::map<std::string, Matrix> m = {
      {"gphase", phase("", a)},
      {"id", word("I")},
      {"u0", word("I")},
      {"x", word("X")},
      {"y", word("Y")},
      {"z", word("Z")},
      {"h", std::sqrt(0.5) * (word("X") + word("Z"))},
      {"s", phase("1", kPi / 2)},
      {"sdg", phase("1", -kPi / 2)},
      {"t", phase("1", kPi / 4)},
      {"tdg", phase("1", -kPi / 4)},
      {"sx", unit(kPi / 4) * rotation("X", kPi / 2)},
      {"sxdg", unit(-kPi / 4) * rotation("X", -kPi / 2)},
      {"v v2", rotation("X", kPi / 2)},
      {"vdg", rotation("X", -kPi / 2)},
      {"rx", rotation("X", a)},
      {"ry", rotation("Y", a)},
      {"rz", rotation("Z", a)},
      {"p", phase("1", a)},
      {"r", evolve(-a / 2, axis(b))},
      {"gpi", axis(a)},
      {"gpi2", evolve(-kPi / 4, axis(a))},
      {"u", unit((b + c) / 2) * euler(a, b, c)},
      {"u2", unit((a + b) / 2) * euler(kPi / 2, a, b)},
      {"U v3", unit((a + b + c) / 2) * euler(a, b, c)},
      {"u3 v3", euler(a, b, c)},
      {"u2 v3", euler(kPi / 2, a, b)},
      {"cphaseshift00", phase("00", a)},
      {"cphaseshift01", phase("01", a)},
      {"cphaseshift10", phase("10", a)},
      {"swap", swap},
      {"iswap", evolve(kPi, hop)},
      {"dcx", swap * cx * swap * cx},
      {"ecr", std::sqrt(0.5) * (word("XI") - word("YX"))},
      {"zzmax", rotation("ZZ", kPi / 2)},
      {"rxx", rotation("XX", a)},
      {"ryy", rotation("YY", a)},
      {"rzz", rotation("ZZ", a)},
      {"rzx", rotation("ZX", a)},
      {"tk2", rotation("XX", a) * rotation("YY", b) * rotation("ZZ", c)},
      {"xx_plus_yy", rotation("ZI", -b) * evolve(-a, hop) * rotation("ZI", b)},
      {"xx_minus_yy", rotation("IZ", b) * evolve(-a / 4, word("XX") - word("YY")) * rotation("IZ", -b)},
      {"xy", evolve(a, hop)},
      {"pswap", evolve(a, word("01") + word("10")) * swap},
      {"phasediswap",
       evolve(a / 2, word("ZI") - word("IZ")) * evolve(b, hop) * evolve(a / 2, word("IZ") - word("ZI"))},
      {"eswap", evolve(-a / 2, swap)},
      {"fsim", evolve(-2 * a, hop) * phase("11", -b)},
      {"ms", evolve(-c / 2, beside(axis(a), axis(b)))},
      {"rccx", word("0II") + word("11Y") + word("10Z")},
      {"rc3x", controlled("11", kI * (word("1Y") + word("0Z")))},
      {"bridge", word("0II") + word("1IX")},
      {"xxphase3", evolve(-a / 2, word("XXI") + word("XIX") + word("IXX"))},
  };
  for (const std::string name :
       {"x", "y", "z", "h", "s", "sdg", "sx", "sxdg", "vdg", "v v2", "rx", "ry", "rz", "p", "swap"}) {
    m["c" + name] = controlled("1", m.at(name));
  }
  m["cu3"] = controlled("1", m.at("u"));
  m["cu"] = controlled("1", unit(d) * m.at("u"));
  m["ccx"] = controlled("11", word("X"));
  m["ccz"] = controlled("11", word("Z"));
  m["c3x"] = controlled("111", word("X"));
  m["c3sqrtx"] = controlled("111", m.at("sx"));
  m["c4x"] = controlled("1111", word("X"));
  return m;
}

TEST(GateTable, MatricesMatchTheirDefinitions) {
  const std::map<std::string, Matrix> expected = expected_matrices();
  EXPECT_EQ(expected.size(), gate_table().size());
  for (const GateInfo& gate : gate_table()) {
    EXPECT_LT(distance(controlled(gate.controls, gate.matrix(kAngles)), expected.at(key_of(gate))), 2e-14)
        << key_of(gate);
  }
}

TEST(GateTable, DerivativesMatchFiniteDifferences) {
  constexpr double kStep = 1e-5;
  for (const GateInfo& gate : gate_table()) {
    for (const auto& point : {kAngles, decltype(kAngles){}, decltype(kAngles){kPi, kPi, kPi / 2, 2 * kPi}}) {
      for (std::size_t k = 0; k < gate.parameters.size(); ++k) {
        auto above = point;
        auto below = point;
        above.at(k) += kStep;
        below.at(k) -= kStep;
        const Matrix slope = (0.5 / kStep) * (gate.matrix(above) - gate.matrix(below));
        EXPECT_LT(distance(gate.derivative(point, k), slope), 2e-9)
            << key_of(gate) << " by " << gate.parameters[k];
      }
    }
  }
}

TEST(GateTable, NamedInversesUndoTheirGates) {
  for (const GateInfo& gate : gate_table()) {
    if (gate.inverse.name.empty()) continue;
    const GateInfo& inverse = gate_table()[gate_index(gate.inverse.name, gate.dialect)];
    std::vector<double> angles;
    for (const int k : gate.inverse.angles) {
      if (k != 0) angles.push_back(k > 0 ? kAngles.at(k - 1) : -kAngles.at(-k - 1));
    }
    EXPECT_EQ(angles.size(), gate.parameters.size()) << key_of(gate);
    EXPECT_EQ(angles.size(), inverse.parameters.size()) << key_of(gate);
    EXPECT_EQ(gate.controls, inverse.controls) << key_of(gate);
    EXPECT_LT(distance(inverse.matrix(angles), adjoint(gate.matrix(kAngles))), 1e-15) << key_of(gate);
  }
}

TEST(GateTable, QuarterTurnsGiveExactEntries) {
  const auto entries = [](std::string_view name, const std::vector<double>& angles) {
    return gate_table()[gate_index(name)].matrix(angles).entries;
  };
  EXPECT_EQ(entries("u", {kPi, 0, kPi}), entries("x", {}));
  EXPECT_EQ(entries("p", {-kPi / 2}), entries("sdg", {}));
  EXPECT_EQ(entries("p", {1e-300})[3], HostComplex(1, 1e-300));
}

TEST(GateTable, EachListedNameMeansOneGate) {
  std::set<std::string> seen;
  for (const GateDescription& gate : list_gates()) {
    std::vector<std::string> names = gate.aliases;
    names.push_back(gate.name);
    for (const std::string& name : names) {
      EXPECT_TRUE(seen.insert(name).second) << name;
      EXPECT_EQ(gate_table()[gate_index(name)].name, gate.name);
    }
  }
  EXPECT_NE(gate_index("U", Dialect::openqasm3), gate_index("U", Dialect::openqasm2));
  EXPECT_EQ(gate_index("CX", Dialect::openqasm3), gate_index("cx"));
}

std::string table_of(Dialect dialect) {
  std::string text = "| gate | aliases | qubits | definition | inverse |\n|---|---|---|---|---|\n";
  const auto call = [](std::string_view name, const auto& angles) {
    return angles.empty() ? fmt::format("`{}`", name)
                          : fmt::format("`{}({})`", name, fmt::join(angles, ", "));
  };
  for (const GateInfo& gate : gate_table()) {
    if (gate.dialect != dialect) continue;
    std::vector<std::string> inverse_angles;
    for (const int k : gate.inverse.angles) {
      if (k != 0)
        inverse_angles.push_back(fmt::format("{}{}", k < 0 ? "-" : "", gate.parameters[std::abs(k) - 1]));
    }
    text += fmt::format("| {} | {} | {} | {} | {} |\n", call(gate.name, gate.parameters),
                        gate.aliases.empty() ? "" : fmt::format("`{}`", fmt::join(gate.aliases, "`, `")),
                        gate.qubits(), gate.definition,
                        gate.inverse.name.empty() ? "" : call(gate.inverse.name, inverse_angles));
  }
  return text;
}

std::string gate_page() {
  return fmt::format(R"(# Gates

Every built-in gate is known to the C++ builder, to JSON and to both versions of OpenQASM, with or without an
`include`. Any of them takes controls, an inverse and a power: see [openqasm.md](openqasm.md#powers). The last column
gives the inverse where it has a name.

Operands are a, b, c and d, in order. In a product of matrices the right one acts first.

```text
G(phi) = X cos(phi) + Y sin(phi)
M(theta, phi, lambda) = [[cos(theta / 2),            -exp(i lambda) sin(theta / 2)],
                         [exp(i phi) sin(theta / 2),  exp(i (phi + lambda)) cos(theta / 2)]]
```

{}
## In OpenQASM 2

{}
## In OpenQASM 3

These have the phases of the specification and its `stdgates.inc`. A Braket file keeps `U` = M.

{}
## Changing this page

It is generated from `circuits/model/gates/gate_table.cpp`, and a test fails when it is out of date. To write it again,
run this from the repository's root:

```sh
KETWARP_UPDATE_DOCS=1 build/bin/ketwarp_circuits_tests --gtest_filter='GateTable.ThePage*'
```
)",
                     table_of(Dialect::common), table_of(Dialect::openqasm2), table_of(Dialect::openqasm3));
}

TEST(GateTable, ThePageInTheManualIsCurrent) {
  if (std::getenv("KETWARP_UPDATE_DOCS") != nullptr)
    std::ofstream("docs/gates.md", std::ios::binary) << gate_page();
  EXPECT_EQ(read_file("docs/gates.md"), gate_page())
      << "run this test with KETWARP_UPDATE_DOCS=1 to rewrite the page";
}

}  // namespace
}  // namespace ketwarp::detail
