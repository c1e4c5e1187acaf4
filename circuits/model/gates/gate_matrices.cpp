#include "circuits/model/gates/gate_matrices.hpp"

#include <cstddef>
#include <initializer_list>
#include <numbers>

namespace ketwarp::detail::matrices {
namespace {

using std::numbers::pi;
constexpr double kRootHalf = std::numbers::sqrt2 / 2;
constexpr HostComplex kI(0, 1);

Dual operator+(const Dual& a, const Dual& b) { return {a.value + b.value, a.slope + b.slope}; }
Dual operator-(const Dual& a, const Dual& b) { return {a.value - b.value, a.slope - b.slope}; }
Dual operator-(const Dual& a) { return {-a.value, -a.slope}; }
Dual operator*(const Dual& a, const Dual& b) {
  return {a.value * b.value, (a.slope * b.value) + (a.value * b.slope)};
}

// exp(i angle). Angles are real.
Dual turn(const Dual& angle) {
  const HostComplex value = unit_complex(angle.value.real());
  return {value, kI * value * angle.slope};
}

// The cosine and sine of half an angle, and -i times that sine.
struct HalfAngle {
  Dual cos;
  Dual sin;
  Dual minus_i_sin;
};

HalfAngle halve(const Dual& angle) {
  const HostComplex unit = unit_complex(angle.value.real() / 2);
  const Dual sin(unit.imag(), unit.real() * angle.slope / 2.0);
  return {.cos = {unit.real(), -unit.imag() * angle.slope / 2.0}, .sin = sin, .minus_i_sin = -kI * sin};
}

DualEntries scaled(const Dual& factor, DualEntries entries) {
  for (Dual& entry : entries) entry = factor * entry;
  return entries;
}

// A two-qubit gate that keeps parity: `even` acts on |00> and |11>, `odd` on |a=1, b=0> and |a=0, b=1>.
using Block = std::array<Dual, 4>;
DualEntries by_parity(const Block& even, const Block& odd) {
  // clang-format off
  return {even[0], 0,      0,      even[1],
          0,       odd[0], odd[1], 0,
          0,       odd[2], odd[3], 0,
          even[2], 0,      0,      even[3]};
  // clang-format on
}

Block unchanged() { return {1, 0, 0, 1}; }

// exp(-i angle (X cos axis + Y sin axis) / 2)
Block rotation(const Dual& angle, const Dual& axis = 0) {
  const HalfAngle half = halve(angle);
  return {half.cos, half.minus_i_sin * turn(-axis), half.minus_i_sin * turn(axis), half.cos};
}

Block times(const Dual& factor, const Block& b) {
  return {factor * b[0], factor * b[1], factor * b[2], factor * b[3]};
}

DualEntries entries_of(const Block& block) { return {block.begin(), block.end()}; }

// Basis state k becomes images[k].
DualEntries permutation(std::initializer_list<std::size_t> images) {
  DualEntries entries(images.size() * images.size());
  std::size_t column = 0;
  for (const std::size_t row : images) entries[(row * images.size()) + column++] = 1;
  return entries;
}

}  // namespace

DualEntries gphase(const DualAngles& a) { return {turn(a[0])}; }

DualEntries id(const DualAngles& /*none*/) { return {1, 0, 0, 1}; }
DualEntries x(const DualAngles& /*none*/) { return {0, 1, 1, 0}; }
DualEntries y(const DualAngles& /*none*/) { return {0, -kI, kI, 0}; }
DualEntries z(const DualAngles& /*none*/) { return {1, 0, 0, -1}; }
DualEntries h(const DualAngles& /*none*/) { return {kRootHalf, kRootHalf, kRootHalf, -kRootHalf}; }
DualEntries s(const DualAngles& /*none*/) { return {1, 0, 0, kI}; }
DualEntries sdg(const DualAngles& /*none*/) { return {1, 0, 0, -kI}; }
DualEntries t(const DualAngles& /*none*/) { return {1, 0, 0, HostComplex(kRootHalf, kRootHalf)}; }
DualEntries tdg(const DualAngles& /*none*/) { return {1, 0, 0, HostComplex(kRootHalf, -kRootHalf)}; }
DualEntries sx(const DualAngles& /*none*/) { return scaled(HostComplex(0.5, 0.5), {1, -kI, -kI, 1}); }
DualEntries sxdg(const DualAngles& /*none*/) { return scaled(HostComplex(0.5, -0.5), {1, kI, kI, 1}); }
DualEntries v_pytket(const DualAngles& /*none*/) { return scaled(kRootHalf, {1, -kI, -kI, 1}); }
DualEntries vdg(const DualAngles& /*none*/) { return scaled(kRootHalf, {1, kI, kI, 1}); }

DualEntries rx(const DualAngles& a) { return entries_of(rotation(a[0])); }
DualEntries ry(const DualAngles& a) { return entries_of(rotation(a[0], pi / 2)); }
DualEntries rz(const DualAngles& a) { return {turn(-0.5 * a[0]), 0, 0, turn(0.5 * a[0])}; }
DualEntries p(const DualAngles& a) { return {1, 0, 0, turn(a[0])}; }
DualEntries p_on_zero(const DualAngles& a) { return {turn(a[0]), 0, 0, 1}; }
DualEntries r(const DualAngles& a) { return entries_of(rotation(a[0], a[1])); }
DualEntries gpi(const DualAngles& a) { return {0, turn(-a[0]), turn(a[0]), 0}; }
DualEntries gpi2(const DualAngles& a) { return r({pi / 2, a[0]}); }

DualEntries u(const DualAngles& a) {
  const HalfAngle half = halve(a[0]);
  const Dual phi = turn(a[1]);
  const Dual lambda = turn(a[2]);
  return {half.cos, -(lambda * half.sin), phi * half.sin, phi * lambda * half.cos};
}
DualEntries u2(const DualAngles& a) { return u({pi / 2, a[0], a[1]}); }
DualEntries u_with_phase(const DualAngles& a) { return scaled(turn(a[3]), u(a)); }
DualEntries u_openqasm3(const DualAngles& a) { return scaled(turn(0.5 * a[0]), u(a)); }
DualEntries u3_stdgates(const DualAngles& a) { return scaled(turn(-0.5 * a[1]) * turn(-0.5 * a[2]), u(a)); }
DualEntries u2_stdgates(const DualAngles& a) { return u3_stdgates({pi / 2, a[0], a[1]}); }

DualEntries swap(const DualAngles& /*none*/) { return permutation({0, 2, 1, 3}); }
DualEntries iswap(const DualAngles& /*none*/) { return by_parity(unchanged(), {0, kI, kI, 0}); }
DualEntries dcx(const DualAngles& /*none*/) { return permutation({0, 2, 3, 1}); }
DualEntries ecr(const DualAngles& /*none*/) {
  // clang-format off
  return scaled(kRootHalf, {0,   1,  0,   kI,
                            1,   0,  -kI, 0,
                            0,   kI, 0,   1,
                            -kI, 0,  1,   0});
  // clang-format on
}
DualEntries zzmax(const DualAngles& /*none*/) { return rzz({pi / 2}); }

DualEntries rxx(const DualAngles& a) { return by_parity(rotation(a[0]), rotation(a[0])); }
DualEntries ryy(const DualAngles& a) { return by_parity(rotation(-a[0]), rotation(a[0])); }
DualEntries rzz(const DualAngles& a) {
  return by_parity(times(turn(-0.5 * a[0]), unchanged()), times(turn(0.5 * a[0]), unchanged()));
}
DualEntries rzx(const DualAngles& a) {
  const Dual c = halve(a[0]).cos;
  const Dual m = halve(a[0]).minus_i_sin;
  // clang-format off
  return {c, 0,  m, 0,
          0, c,  0, -m,
          m, 0,  c, 0,
          0, -m, 0, c};
  // clang-format on
}
DualEntries tk2(const DualAngles& a) {
  return by_parity(times(turn(-0.5 * a[2]), rotation(a[0] - a[1])),
                   times(turn(0.5 * a[2]), rotation(a[0] + a[1])));
}
DualEntries xx_plus_yy(const DualAngles& a) { return by_parity(unchanged(), rotation(a[0], a[1])); }
DualEntries xx_minus_yy(const DualAngles& a) { return by_parity(rotation(a[0], a[1]), unchanged()); }
DualEntries xy(const DualAngles& a) { return by_parity(unchanged(), rotation(-a[0])); }
DualEntries pswap(const DualAngles& a) { return by_parity(unchanged(), {0, turn(a[0]), turn(a[0]), 0}); }
DualEntries phasediswap(const DualAngles& a) { return by_parity(unchanged(), rotation(-a[1], 2 * a[0])); }
DualEntries eswap(const DualAngles& a) {
  return by_parity(times(turn(-0.5 * a[0]), unchanged()), rotation(a[0]));
}
DualEntries fsim(const DualAngles& a) { return by_parity({1, 0, 0, turn(-a[1])}, rotation(2 * a[0])); }
DualEntries ms(const DualAngles& a) {
  return by_parity(rotation(a[2], a[0] + a[1]), rotation(a[2], a[1] - a[0]));
}

// These two act on the last control and the target; the table adds the other controls.
DualEntries rccx(const DualAngles& /*none*/) {
  // clang-format off
  return {1, 0,  0,  0,
          0, 0,  0,  -kI,
          0, 0,  -1, 0,
          0, kI, 0,  0};
  // clang-format on
}
DualEntries rc3x(const DualAngles& a) { return scaled(kI, rccx(a)); }

DualEntries bridge(const DualAngles& /*none*/) { return permutation({0, 5, 2, 7, 4, 1, 6, 3}); }

// The exponent is diagonal in the X basis: 3 on |+++> and |--->, and -1 on the other six states.
DualEntries xxphase3(const DualAngles& a) {
  const Dual usual = turn(0.5 * a[0]);
  const Dual extra = 0.25 * (turn(-1.5 * a[0]) - usual);
  DualEntries entries(64);
  for (std::size_t row = 0; row < 8; ++row) {
    entries[9 * row] = usual + extra;
    for (const std::size_t pair : {3U, 5U, 6U}) entries[(8 * row) + (row ^ pair)] = extra;
  }
  return entries;
}

}  // namespace ketwarp::detail::matrices
