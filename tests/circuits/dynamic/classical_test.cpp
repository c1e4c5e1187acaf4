// Classical types and expressions, and the limits on programs that use them.
#include <random>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "circuits/model/wide_integer.hpp"
#include "tests/circuits/dynamic/outcomes.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::detail {
namespace {

using test::expect_fault;
using test::kInvalid;
using test::kUnsupported;

// Each is some statements, and then a condition that must hold.
void expect_true(const std::vector<std::string>& claims) {
  for (const std::string& claim : claims) {
    const std::size_t cut = claim.rfind(';') + 1;
    test::expect_outcomes(
        fmt::format("qubit q; bit ok; {{ {} if ({}) ok = 1; }}", claim.substr(0, cut), claim.substr(cut)),
        {{"1", 1}});
  }
}

TEST(WideIntegers, AgreeWithNarrowOnesAndWithThemselves) {
  std::mt19937_64 random(5);
  for (int k = 0; k < 300; ++k) {
    const auto x = static_cast<std::int64_t>(random()) / 4;
    const auto y = static_cast<std::int64_t>(random()) / (std::int64_t{4} << (k % 50));
    const WideInteger a(x);
    const WideInteger b(y);
    EXPECT_EQ((a - b).narrow(), x - y);
    EXPECT_EQ((a / b).narrow(), x / y);
    EXPECT_EQ((a ^ b).narrow(), x ^ y);
    EXPECT_EQ((a >> (k % 63)).narrow(), x >> (k % 63));
    EXPECT_EQ(a < b, x < y);
    EXPECT_EQ(a.to_decimal(), std::to_string(x));
    const WideInteger square = (a * a) << k;
    EXPECT_EQ((square * b / square), b);
    EXPECT_EQ(WideInteger::of_digits(square.to_decimal(), 10), square);
    EXPECT_EQ((a << k).to_real(-k), static_cast<double>(x));
    const WideInteger one(1);
    EXPECT_EQ((-(one << (k + 70)) - one) >> 7, -(one << (k + 63)) - one);
  }
}

TEST(ClassicalValues, IntegersHaveAnyWidth) {
  expect_true({
      "2 ** 100 == 1267650600228229401496703205376",
      "2 ** 64 + 1 != 2 ** 64 && 0x1_0000_0000_0000_0000 == 1 << 64 && 0o2000000000000000000000 == 1 << 64",
      "-(10 ** 30) / 7 == -142857142857142857142857142857 && -(10 ** 30) % 7 == -1",
      "9223372036854775807 + 1 > 0 && (-1) ** (10 ** 30 + 1) == -1",
      "uint a = 0; a -= 1; a == 18446744073709551615 && popcount(a) == 64",
      "int a = 9223372036854775807; a += 1; a < 0",
      "bit[300] c; c[299] = 1; c == 2 ** 299 && c >> 298 == 2 && c << 1 == 0 && popcount(~c) == 299",
      "int[100] a = -5; a *= 2 ** 90; a / 2 ** 88 == -20 && a[99] && !a[0]",
      "uint[4] a = 15; a += 3; a == 2",
      "int[4] a = 7; a += 1; a == -8 && uint[4](a) == 8 && int[4](bit[4](14)) == -2",
      "uint[4] a = 15; a + 1 == 16",
      "int a = 7; a /= 2; a **= 3; a %= 10; a == 7 && int(-2.7) == -2 && float(a) / 2 == 3.5",
  });
}

TEST(ClassicalValues, BitsKeepTheirWidth) {
  expect_true({
      R"(bit[4] a = "1_001"; a[0] && a[-1] && !a[1] && ~a == "0110" && a << 1 == 2 && (a & 3) == 1)",
      R"(bit[4] a = "0011"; rotl(a, 3) == "1001" && rotr(a, 5) == "1001" && rotl(a, -1) == "1001")",
      R"(bit[4] a = "0011"; a[3:-1:0] == "1100" && a[:-1:] == "1100" && a[1:] == 1 && a[{2, 0}] == "10")",
      R"(bit[4] a = "0011"; a[1:3] = a[0:2]; a == "0111" && (a ++ "10") == "100111")",
      R"(const uint[4] a = 5; bit b = 1; a[2] && a[1:2] == 2 && ~b == 0 && (b ^ true) == false)",
      R"(bit[3] a = "110"; int n = 0; for bit b in a n = 2 * n + b; n == 3)",
      "bit[2] a; int i = 2; !(i < 2 && a[i]) && (i == 2 || a[i]) && (2 & 2 == 2) == 0",
      "bool b = 0.25; int n; for int i in [1:2] { int k; k += i; n += k; }; b == true && n == 3",
      "int[2](bit[2](3)) == 3 && int[2](bit[2](3)) == -1 && int[2](bit[2](3)) < 0",
  });
}

TEST(ClassicalValues, AnglesWrapAround) {
  expect_true({
      R"(angle[4] a = 3 * pi / 2; bit[4](a) == "1100" && a + a == pi && -a == pi / 2 && a / 3 == pi / 2)",
      "angle[4] a = pi / 8; a <<= 2; a[0] = 1; 5 * a == 9 * pi / 8 && a / angle[4](pi / 4) == 2 && a < 2 * "
      "pi",
      "angle[100] a = -pi / 2; angle[2] b = a; b == 3 * pi / 2 && a[99] && a[98] && popcount(a) == 2",
      "angle a = 7.0; abs(float(a) - (7 - 2 * pi)) < 1e-14 && abs(0.5 * a - (3.5 - pi)) < 1e-14",
  });
}

TEST(ClassicalValues, Arrays) {
  expect_true({
      "array[int[8], 2, 3] a = {{1, 2, 3}, {4, 5, -6}}; a[1, 2] == -6 && a[0][-1] == 3 && a[1, 0][2] && "
      "sizeof(a, 1) == 3",
      "array[float, 2, 2] a; array[int, 2] b = {3, 4}; a[1] = b; b[0] = 0; a[1, 0] / 2 == 1.5 && a[0, 1] == "
      "0",
      "array[uint, 3] a = {1, 2, 4}; int n; for uint v in a { a[0] = 9; n += v; }; n == 7 && sizeof(a) == 3",
  });
  test::expect_outcomes(
      "qubit q; def sum(readonly array[int, 2] a) -> int { return a[0] + a[1]; } array[int, 2] a = {2, 4}; "
      "bit[3] c = sum(a);",
      {{"110", 1}});
}

TEST(ClassicalValues, AVariableThatIsNeverSetServesAsAConstant) {
  const std::string start =
      "int n = 1; int m = n + 1; float t = pi; qubit[m] q; gate g a { rx(t) a; } g q[n];";
  test::expect_outcomes(start + "n = 0; bit[2] c = measure q;", {{"10", 1}});
  expect_fault(kInvalid, start + "t = 0;", "used as a constant");
  expect_fault(kInvalid, start + "n = 0; bit[n] c;", "not constant");
}

TEST(ClassicalValues, FaultsAreNamed) {
  for (const auto& [line, words] : std::map<std::string, std::string>{
           {"bit[2] c = \"101\";", "has 2 bits, but its value has 3"},
           {"bit[2] c = \"12\";", "0s and 1s"},
           {"int[4] n = 8;", "does not fit"},
           {"const int n = 1; n = 2;", "not a variable"},
           {"int n; n = 1 / n;", "division by zero"},
           {"int n = -1; n = 1 << n;", "negative"},
           {"array[int, 2] a; a[2] = 1;", "index 2 is out of range: a has 2 elements"},
           {"array[int, 2] a = {1};", "needs 2 values"},
           {"array[int, 2] a; rx(a) q;", "needs an index"},
           {"float f; f = measure q;", "not bits"},
           {"uint[2] n = measure q;", "sizes differ"},
           {"float f; f[0] = 1;", "no bits"},
           {"rx(10 ** 400) q;", "out of range"}})
    expect_fault(kInvalid, "qubit q;" + line, words);
}

TEST(Limits, RefuseProgramsThatWouldNotEnd) {
  std::string doubling = "def f0() -> int { return 1; }";
  for (int k = 1; k <= 60; ++k)
    doubling += fmt::format("def f{0}() -> int {{ return f{1}() + f{1}(); }}", k, k - 1);
  for (const auto& [line, words] : std::map<std::string, std::string>{
           {"while (true) { }", "never ends"},
           {"while (1 < 2) { h q; c = measure q; if (c) x q; for int i in [0:1] break; }", "never ends"},
           {"while (!c) { }", "limit of 1000000 turns"},
           {doubling + "c = measure q; if (!c) f60();", "too large"},
           {"qubit[3] r; for int i in [0:6999999] h r;",
            "this loop takes it past the limit of 20000000 gates"},
           {"int n = 1 << 1000000000000;", "limit of an integer"},
           {"int n = 3 ** 3 ** 30;", "limit of an integer"},
           {"uint[1000000000] n;", "limit"},
           {"array[int, 100000, 100000, 100000, 100000] a;", "past 1048576 words"},
           {"uint[1000000] n = ~uint[1000000](0); n /= n - 1;", "too large"},
           {"if (c == " + std::string(200000, '9') + ") x q;", "digits"}})
    expect_fault(kUnsupported, "qubit q; bit c;" + line, words);
  test::expect_outcomes("qubit[3] r; bit c = 1; if (c) end; for int i in [0:6999999] h r;", {{"1", 1}});
}

}  // namespace
}  // namespace ketwarp::detail
