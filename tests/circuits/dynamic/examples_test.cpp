// Programs that use the language as the examples of the OpenQASM 3 specification do, named after them.
#include <cmath>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/circuits/dynamic/outcomes.hpp"

namespace ketwarp {
namespace {

using test::expect_fault;
using test::expect_outcomes;

// As most of the examples do, it has no version line.
std::string program(std::string_view text) { return "include \"stdgates.inc\";\n" + std::string(text); }

TEST(SpecificationExamples, Adder) {
  for (const auto& [first, second] : {std::pair{1, 7}, {5, 6}, {2, 3}}) {
    const Circuit circuit =
        parse_circuit(program(fmt::format("uint[3] first = {}; uint[3] second = {};", first, second) + R"(
      gate carry low, sum, high { cx high, sum; cx high, low; ccx low, sum, high; }
      gate uncarry low, sum, high { ccx low, sum, high; cx high, low; cx low, sum; }
      qubit[1] below; qubit[3] a; qubit[3] b; qubit[1] above;
      bit[4] total;
      reset below; reset a; reset b; reset above;
      for uint k in [0: 2] {
        if (bool(first[k])) x a[k];
        if (bool(second[k])) x b[k];
      }
      carry below[0], b[0], a[0];
      for uint k in [0: 1] { carry a[k], b[k + 1], a[k + 1]; }
      cx a[2], above[0];
      for uint k in [1: -1: 0] { uncarry a[k], b[k + 1], a[k + 1]; }
      uncarry below[0], b[0], a[0];
      measure b[0:2] -> total[0:2];
      measure above[0] -> total[3];)"));
    EXPECT_FALSE(is_dynamic(circuit));
    expect_outcomes(circuit, {{fmt::format("{:04b}", first + second), 1}});
  }
}

// The Fourier state of 6, whose lowest bit is read first.
constexpr std::string_view kFourierSix =
    "qubit[3] q; reset q; h q; for int k in [0:2] phase(2 * π * 6 / 2 ** (k + 1)) q[k]; barrier q;";

TEST(SpecificationExamples, InverseQftConditionedOnARegister) {
  expect_outcomes(program(std::string(kFourierSix) + R"(
      bit[3] c;
      h q[0]; measure q[0] -> c[0];
      if (int[3](c) == 1) rz(-pi / 2) q[1];
      h q[1]; measure q[1] -> c[1];
      if (int[3](c) == 1) rz(-pi / 4) q[2];
      if (int[3](c) == 2) rz(-pi / 2) q[2];
      if (int[3](c) == 3) rz(-pi / 2 - pi / 4) q[2];
      h q[2]; measure q[2] -> c[2];)"),
                  {{"110", 1}});
}

TEST(SpecificationExamples, InverseQftConditionedOnBits) {
  expect_outcomes(program(std::string(kFourierSix) + R"(
      bit c0; bit c1; bit c2;
      h q[0]; measure q[0] -> c0;
      if (c0 == 1) { rz(-pi / 2) q[1]; }
      h q[1]; measure q[1] -> c1;
      if (c0 == 1) { rz(-pi / 4) q[2]; }
      if (c1 == 1) { rz(-pi / 2) q[2]; }
      h q[2]; c2 = measure q[2];)"),
                  {{"1 1 0", 1}});
}

TEST(SpecificationExamples, Qft) {
  // A state of period 4 has only even frequencies. The bits come out reversed.
  expect_outcomes(program(R"(
      qubit[3] q; bit[3] c;
      reset q; h q[0]; x q[2]; barrier q;
      h q[0];
      cphase(pi / 2) q[1], q[0]; h q[1];
      cphase(pi / 4) q[2], q[0]; cphase(pi / 2) q[2], q[1]; h q[2];
      c = measure q;)"),
                  {{"000", 0.25}, {"010", 0.25}, {"100", 0.25}, {"110", 0.25}});
}

TEST(SpecificationExamples, ProcessTomography) {
  expect_outcomes(program(R"(
      gate before q { }  /* filled in by
                            another program */
      gate after q { }
      qubit q; bit c;
      reset q; before q; barrier q; ry(π / 3) q; barrier q; after q;
      c = measure q;)"),
                  {{"0", 0.75}, {"1", 0.25}});
}

TEST(SpecificationExamples, RandomizedBenchmarking) {
  expect_outcomes(program(R"(
      qubit[2] q; bit[2] c;
      reset q;
      h q[1]; barrier q; cz q[1], q[0]; barrier q; s q[1]; cz q[1], q[0]; barrier q;
      s q[1]; z q[1]; h q[1]; barrier q;
      measure q -> c;)"),
                  {{"00", 1}});
}

TEST(SpecificationExamples, Teleport) {
  // The last gate undoes the first, wherever the state has gone.
  expect_outcomes(program(R"(
      qubit[3] q; bit c0; bit c1; bit c2;
      reset q;
      U(0.7, 0.4, 1.1) q[0];
      h q[1]; cx q[1], q[2]; barrier q;
      cx q[0], q[1]; h q[0];
      c0 = measure q[0]; c1 = measure q[1];
      if(c0==1) z q[2];
      if(c1==1) { x q[2]; }
      inv @ U(0.7, 0.4, 1.1) q[2];
      c2 = measure q[2];)"),
                  {{"0 0 0", 0.25}, {"0 0 1", 0.25}, {"0 1 0", 0.25}, {"0 1 1", 0.25}});
}

TEST(SpecificationExamples, ErrorCorrection) {
  for (const auto& [flipped, key] : {std::pair{0, "01 000"}, {1, "11 000"}, {2, "10 000"}}) {
    expect_outcomes(program(fmt::format("const int flipped = {};", flipped) + R"(
        qubit[3] data; qubit[2] helper; bit[3] c; bit[2] syn;
        def parities(qubit[3] d, qubit[2] a) -> bit[2] {
          bit[2] b;
          for int k in [0:1] { cx d[k], a[k]; cx d[k + 1], a[k]; }
          measure a -> b;
          return b;
        }
        reset data; reset helper;
        x data[flipped];
        syn = parities(data, helper);
        if(int[2](syn)==1) x data[0];
        if(int[2](syn)==2) x data[2];
        if(int[2](syn)==3) x data[1];
        c = measure data;)"),
                    {{key, 1}});
  }
}

TEST(SpecificationExamples, RepeatUntilSuccess) {
  // Success turns the qubit about Z by arccos(3 / 5), and failure does nothing.
  expect_outcomes(program(R"(
      def attempt(qubit[2] pair, qubit target) -> bit[2] {
        bit[2] b;
        reset pair; h pair;
        ccx pair[0], pair[1], target; s target; ccx pair[0], pair[1], target; z target;
        h pair;
        measure pair -> b;
        return b;
      }
      qubit work; qubit[2] helpers;
      bit[2] flags = "11"; bit result;
      reset work; h work;
      int tries = 0;
      while (int[2](flags) != 0 && tries < 4) { flags = attempt(helpers, work); tries += 1; }
      if (flags == 0) rz(pi - arccos(3 / 5)) work;
      h work;
      result = measure work;)"),
                  {{"0 00", 1 - std::pow(3. / 8, 4)},
                   {"0 01", std::pow(3. / 8, 3) / 8},
                   {"0 10", std::pow(3. / 8, 3) / 8},
                   {"0 11", std::pow(3. / 8, 3) / 8}});
}

TEST(SpecificationExamples, IterativePhaseEstimation) {
  expect_outcomes(program(R"(
      const int[32] n = 5;
      const float[32] θ = 2 * π * 11 / 32;
      qubit probe; qubit target;
      angle[n] estimate = 0;
      uint[n] power = 1;
      power <<= n - 1;
      reset target; x target;
      for uint i in [0:n - 1] {
        estimate >>= 1;
        reset probe; h probe;
        ctrl @ pow(power) @ phase(θ) probe, target;
        inv @ phase(estimate) probe;
        h probe;
        measure probe -> estimate[n - 1];
        power >>= 1;
      }
      bit[n] digits = bit[n](estimate);)"),
                  {{"01011", 1}});
}

TEST(SpecificationExamples, TimingHasNoEffect) {
  expect_outcomes(program(R"(
      stretch gap; duration pulse = durationof({ x $0; }); pulse *= 2;
      box [300ns] { delay[gap - 0.5 * durationof({ y $0; })] $0; x $0; delay[pulse] $0, $1; cx $0, $1; }
      bit[2] c; c[0] = measure $0; c[1] = measure $1;)"),
                  {{"11", 1}});
}

TEST(SpecificationExamples, ThoseThatCannotRunSayWhy) {
  constexpr ErrorKind kInvalid = ErrorKind::invalid_input;
  const std::string rotate =
      "qubit[2] q; bit b; def turn(float t, qubit a) { rx(t) a; } def read(qubit a) -> bit { return measure "
      "a; }";
  expect_fault(kInvalid, program(rotate + "turn(0.5) q[0];"), "'turn' takes 2 arguments, all in parentheses");
  expect_fault(kInvalid, program(rotate + "read q[0];"), "not called as a gate is");
  expect_fault(kInvalid, program(rotate + "b = read q[0];"), "not called as a gate is");
  expect_fault(kInvalid, "gate turn(θ) a, b { U(0, 0, θ / 2) a; CX a, b; } turn(π / 2) q[0], q[1];",
               "register 'q' is not declared");
  expect_fault(kInvalid, "array[int[8], 4] values; array[float[64], 2, 2] values;",
               "'values' is already declared");
  expect_fault(ErrorKind::unsupported, program("extern vote(bit[3]) -> bit;"), "'extern' is not supported");
  expect_fault(ErrorKind::unsupported, "defcalgrammar \"openpulse\";", "'defcalgrammar' is not supported");
}

}  // namespace
}  // namespace ketwarp
