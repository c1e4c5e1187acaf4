#include "circuits/model/gates/gate_table.hpp"

#include <numbers>

namespace ketwarp::detail {
namespace {

using std::numbers::pi;

Factor fixed(std::string_view gate) { return {.fixed_gate = gate}; }

Factor rotate(std::string_view letters, int angle, double weight = 1) {
  return {.rotation = letters, .angle = angle, .weight = weight};
}

Factor quarter_turn(std::string_view letters) { return rotate(letters, Factor::kConstant, pi / 2); }

// exp(i weight angle) where the controls among `letters` hold: a rotation about the identity.
Factor phase(std::string_view letters, int angle, double weight = 1) {
  return rotate(letters, angle, -2 * weight);
}

Inverse undone_by(std::string_view name, const std::array<int, kMaxGateAngles>& angles = {}) {
  return {.name = name, .angles = angles};
}

// In definitions the operands are a, b, c and d; G(phi) is X cos phi + Y sin phi; M is Qiskit's u.
std::vector<GateInfo> make_table() {  // NOLINT(*-function-size): it is a list.
  const std::vector<Factor> u_factors = {phase("1", 2), rotate("Y", 0), phase("1", 1)};
  // clang-format off
  return {
      // No qubit, and one.
      {.name = "gphase", .aliases = {"global_phase"}, .targets = 0, .parameters = {"theta"},
       .entries = matrices::gphase, .factors = {phase("", 0)}, .eigenvalues = Eigenvalues::phase,
       .inverse = undone_by("gphase", {-1}), .definition = "exp(i theta)"},
      {.name = "id", .aliases = {"i"}, .entries = matrices::id, .inverse = undone_by("id"),
       .definition = "identity"},
      {.name = "u0", .parameters = {"gamma"}, .entries = matrices::id, .inverse = undone_by("u0", {1}),
       .definition = "identity: an idle time"},
      {.name = "x", .entries = matrices::x, .inverse = undone_by("x"), .definition = "Pauli X"},
      {.name = "y", .entries = matrices::y, .inverse = undone_by("y"), .definition = "Pauli Y"},
      {.name = "z", .entries = matrices::z, .inverse = undone_by("z"), .definition = "Pauli Z"},
      {.name = "h", .entries = matrices::h, .inverse = undone_by("h"), .definition = "(X + Z) / sqrt(2)"},
      {.name = "s", .entries = matrices::s, .inverse = undone_by("sdg"), .definition = "diag(1, i)"},
      {.name = "sdg", .aliases = {"si"}, .entries = matrices::sdg, .inverse = undone_by("s"),
       .definition = "diag(1, -i)"},
      {.name = "t", .entries = matrices::t, .inverse = undone_by("tdg"),
       .definition = "diag(1, exp(i pi / 4))"},
      {.name = "tdg", .aliases = {"ti"}, .entries = matrices::tdg, .inverse = undone_by("t"),
       .definition = "diag(1, exp(-i pi / 4))"},
      {.name = "sx", .aliases = {"v"}, .entries = matrices::sx, .inverse = undone_by("sxdg"),
       .definition = "exp(i pi / 4) rx(pi / 2)"},
      {.name = "sxdg", .aliases = {"vi"}, .entries = matrices::sxdg, .inverse = undone_by("sx"),
       .definition = "exp(-i pi / 4) rx(-pi / 2)"},
      {.name = "vdg", .entries = matrices::vdg, .definition = "rx(-pi / 2), as in pytket"},
      {.name = "rx", .parameters = {"theta"}, .entries = matrices::rx, .factors = {rotate("X", 0)},
       .eigenvalues = Eigenvalues::rotation, .inverse = undone_by("rx", {-1}),
       .definition = "exp(-i theta X / 2)"},
      {.name = "ry", .parameters = {"theta"}, .entries = matrices::ry, .factors = {rotate("Y", 0)},
       .eigenvalues = Eigenvalues::rotation, .inverse = undone_by("ry", {-1}),
       .definition = "exp(-i theta Y / 2)"},
      {.name = "rz", .aliases = {"Rz"}, .parameters = {"theta"}, .entries = matrices::rz,
       .factors = {rotate("Z", 0)}, .eigenvalues = Eigenvalues::rotation, .inverse = undone_by("rz", {-1}),
       .definition = "exp(-i theta Z / 2)"},
      {.name = "p", .aliases = {"phase", "u1", "phaseshift"}, .parameters = {"lambda"},
       .entries = matrices::p, .factors = {phase("1", 0)}, .eigenvalues = Eigenvalues::phase,
       .inverse = undone_by("p", {-1}), .definition = "diag(1, exp(i lambda))"},
      {.name = "r", .aliases = {"prx", "U1q"}, .parameters = {"theta", "phi"}, .entries = matrices::r,
       .factors = {rotate("Z", 1, -1), rotate("X", 0), rotate("Z", 1)},
       .inverse = undone_by("r", {-1, 2}), .definition = "exp(-i theta G(phi) / 2)"},
      {.name = "gpi", .parameters = {"phi"}, .entries = matrices::gpi,
       .factors = {fixed("x"), rotate("Z", 0, 2)}, .inverse = undone_by("gpi", {1}), .definition = "G(phi)"},
      {.name = "gpi2", .parameters = {"phi"}, .entries = matrices::gpi2,
       .factors = {rotate("Z", 0, -1), quarter_turn("X"), rotate("Z", 0)},
       .definition = "r(pi / 2, phi)"},
      {.name = "u", .aliases = {"u3", "U"}, .parameters = {"theta", "phi", "lambda"}, .entries = matrices::u,
       .factors = u_factors, .inverse = undone_by("u", {-1, -3, -2}), .definition = "M(theta, phi, lambda)"},
      {.name = "u2", .parameters = {"phi", "lambda"}, .entries = matrices::u2,
       .factors = {phase("1", 1), quarter_turn("Y"), phase("1", 0)},
       .definition = "M(pi / 2, phi, lambda)"},

      // One target under one control.
      {.name = "cx", .aliases = {"CX", "cnot"}, .controls = "1", .entries = matrices::x,
       .inverse = undone_by("cx"), .definition = "x on b if a is 1"},
      {.name = "cy", .controls = "1", .entries = matrices::y, .inverse = undone_by("cy"),
       .definition = "y on b if a is 1"},
      {.name = "cz", .controls = "1", .entries = matrices::z, .inverse = undone_by("cz"),
       .definition = "z on b if a is 1"},
      {.name = "ch", .controls = "1", .entries = matrices::h, .inverse = undone_by("ch"),
       .definition = "h on b if a is 1"},
      {.name = "cs", .controls = "1", .entries = matrices::s, .inverse = undone_by("csdg"),
       .definition = "s on b if a is 1"},
      {.name = "csdg", .controls = "1", .entries = matrices::sdg, .inverse = undone_by("cs"),
       .definition = "sdg on b if a is 1"},
      {.name = "csx", .aliases = {"cv"}, .controls = "1", .entries = matrices::sx,
       .inverse = undone_by("csxdg"), .definition = "sx on b if a is 1"},
      {.name = "csxdg", .controls = "1", .entries = matrices::sxdg, .inverse = undone_by("csx"),
       .definition = "sxdg on b if a is 1"},
      {.name = "cvdg", .controls = "1", .entries = matrices::vdg, .definition = "vdg on b if a is 1"},
      {.name = "crx", .controls = "1", .parameters = {"theta"}, .entries = matrices::rx,
       .factors = {rotate("X", 0)}, .eigenvalues = Eigenvalues::rotation, .inverse = undone_by("crx", {-1}),
       .definition = "rx on b if a is 1"},
      {.name = "cry", .controls = "1", .parameters = {"theta"}, .entries = matrices::ry,
       .factors = {rotate("Y", 0)}, .eigenvalues = Eigenvalues::rotation, .inverse = undone_by("cry", {-1}),
       .definition = "ry on b if a is 1"},
      {.name = "crz", .controls = "1", .parameters = {"theta"}, .entries = matrices::rz,
       .factors = {rotate("Z", 0)}, .eigenvalues = Eigenvalues::rotation, .inverse = undone_by("crz", {-1}),
       .definition = "rz on b if a is 1"},
      {.name = "cp", .aliases = {"cphase", "cu1", "cphaseshift"}, .controls = "1", .parameters = {"lambda"},
       .entries = matrices::p, .factors = {phase("1", 0)}, .eigenvalues = Eigenvalues::phase,
       .inverse = undone_by("cp", {-1}), .definition = "p on b if a is 1"},
      {.name = "cphaseshift00", .controls = "0", .parameters = {"theta"}, .entries = matrices::p_on_zero,
       .factors = {phase("0", 0)}, .eigenvalues = Eigenvalues::phase,
       .inverse = undone_by("cphaseshift00", {-1}), .definition = "exp(i theta) if a is 0 and b is 0"},
      {.name = "cphaseshift01", .controls = "0", .parameters = {"theta"}, .entries = matrices::p,
       .factors = {phase("1", 0)}, .eigenvalues = Eigenvalues::phase,
       .inverse = undone_by("cphaseshift01", {-1}), .definition = "exp(i theta) if a is 0 and b is 1"},
      {.name = "cphaseshift10", .controls = "1", .parameters = {"theta"}, .entries = matrices::p_on_zero,
       .factors = {phase("0", 0)}, .eigenvalues = Eigenvalues::phase,
       .inverse = undone_by("cphaseshift10", {-1}), .definition = "exp(i theta) if a is 1 and b is 0"},
      {.name = "cu3", .controls = "1", .parameters = {"theta", "phi", "lambda"}, .entries = matrices::u,
       .factors = u_factors, .inverse = undone_by("cu3", {-1, -3, -2}),
       .definition = "M(theta, phi, lambda) on b if a is 1"},
      {.name = "cu", .controls = "1", .parameters = {"theta", "phi", "lambda", "gamma"},
       .entries = matrices::u_with_phase,
       .factors = {phase("1", 2), rotate("Y", 0), phase("1", 1), phase("I", 3)},
       .inverse = undone_by("cu", {-1, -3, -2, -4}),
       .definition = "exp(i gamma) M(theta, phi, lambda) on b if a is 1"},

      // Two targets.
      {.name = "swap", .targets = 2, .entries = matrices::swap, .inverse = undone_by("swap"),
       .definition = "exchanges a and b"},
      {.name = "iswap", .aliases = {"iswapmax"}, .targets = 2, .entries = matrices::iswap,
       .definition = "swap, times i on 01 and 10"},
      {.name = "dcx", .targets = 2, .entries = matrices::dcx, .definition = "cx a, b and then cx b, a"},
      {.name = "ecr", .targets = 2, .entries = matrices::ecr, .inverse = undone_by("ecr"),
       .definition = "(Xa - Ya Xb) / sqrt(2)"},
      {.name = "zzmax", .aliases = {"ZZ"}, .targets = 2, .entries = matrices::zzmax,
       .definition = "rzz(pi / 2)"},
      {.name = "rxx", .aliases = {"xx"}, .targets = 2, .parameters = {"theta"}, .entries = matrices::rxx,
       .factors = {rotate("XX", 0)}, .eigenvalues = Eigenvalues::rotation,
       .inverse = undone_by("rxx", {-1}), .definition = "exp(-i theta Xa Xb / 2)"},
      {.name = "ryy", .aliases = {"yy", "yyphase"}, .targets = 2, .parameters = {"theta"},
       .entries = matrices::ryy, .factors = {rotate("YY", 0)}, .eigenvalues = Eigenvalues::rotation,
       .inverse = undone_by("ryy", {-1}), .definition = "exp(-i theta Ya Yb / 2)"},
      {.name = "rzz", .aliases = {"zz", "RZZ"}, .targets = 2, .parameters = {"theta"},
       .entries = matrices::rzz, .factors = {rotate("ZZ", 0)}, .eigenvalues = Eigenvalues::rotation,
       .inverse = undone_by("rzz", {-1}), .definition = "exp(-i theta Za Zb / 2)"},
      {.name = "rzx", .targets = 2, .parameters = {"theta"}, .entries = matrices::rzx,
       .factors = {rotate("ZX", 0)}, .eigenvalues = Eigenvalues::rotation,
       .inverse = undone_by("rzx", {-1}), .definition = "exp(-i theta Za Xb / 2)"},
      {.name = "tk2", .aliases = {"Rxxyyzz"}, .targets = 2, .parameters = {"alpha", "beta", "gamma"},
       .entries = matrices::tk2,
       .factors = {rotate("XX", 0), rotate("YY", 1), rotate("ZZ", 2)},
       .inverse = undone_by("tk2", {-1, -2, -3}), .definition = "rxx(alpha) ryy(beta) rzz(gamma)"},
      {.name = "xx_plus_yy", .targets = 2, .parameters = {"theta", "beta"}, .entries = matrices::xx_plus_yy,
       .factors = {rotate("ZI", 1), rotate("XX", 0, 0.5), rotate("YY", 0, 0.5), rotate("ZI", 1, -1)},
       .inverse = undone_by("xx_plus_yy", {-1, 2}),
       .definition = "rz(-beta) exp(-i theta (XX + YY) / 4) rz(beta), with rz on a"},
      {.name = "xx_minus_yy", .targets = 2, .parameters = {"theta", "beta"}, .entries = matrices::xx_minus_yy,
       .factors = {rotate("IZ", 1, -1), rotate("XX", 0, 0.5), rotate("YY", 0, -0.5), rotate("IZ", 1)},
       .inverse = undone_by("xx_minus_yy", {-1, 2}),
       .definition = "rz(beta) exp(-i theta (XX - YY) / 4) rz(-beta), with rz on b"},
      {.name = "xy", .targets = 2, .parameters = {"theta"}, .entries = matrices::xy,
       .factors = {rotate("XX", 0, -0.5), rotate("YY", 0, -0.5)}, .inverse = undone_by("xy", {-1}),
       .definition = "exp(i theta (XX + YY) / 4)"},
      {.name = "pswap", .targets = 2, .parameters = {"theta"}, .entries = matrices::pswap,
       .factors = {fixed("swap"), phase("10", 0), phase("01", 0)}, .inverse = undone_by("pswap", {-1}),
       .definition = "swap, times exp(i theta) on 01 and 10"},
      {.name = "phasediswap", .targets = 2, .parameters = {"phi", "theta"}, .entries = matrices::phasediswap,
       .factors = {rotate("ZI", 0, 2), rotate("XX", 1, -0.5), rotate("YY", 1, -0.5), rotate("ZI", 0, -2)},
       .inverse = undone_by("phasediswap", {1, -2}), .definition = "xx_plus_yy(-theta, 2 phi)"},
      {.name = "eswap", .targets = 2, .parameters = {"theta"}, .entries = matrices::eswap,
       .factors = {rotate("XX", 0, 0.5), rotate("YY", 0, 0.5), rotate("ZZ", 0, 0.5), rotate("II", 0, 0.5)},
       .inverse = undone_by("eswap", {-1}), .definition = "exp(-i theta swap / 2)"},
      {.name = "fsim", .targets = 2, .parameters = {"theta", "phi"}, .entries = matrices::fsim,
       .factors = {rotate("XX", 0), rotate("YY", 0), phase("11", 1, -1)},
       .inverse = undone_by("fsim", {-1, -2}), .definition = "xy(-2 theta) cp(-phi)"},
      {.name = "ms", .targets = 2, .parameters = {"phi0", "phi1", "theta"}, .default_last_angle = pi / 2,
       .entries = matrices::ms,
       .factors = {rotate("ZI", 0, -1), rotate("IZ", 1, -1), rotate("XX", 2), rotate("ZI", 0),
                   rotate("IZ", 1)}, .inverse = undone_by("ms", {1, 2, -3}),
       .definition = "exp(-i theta Ga(phi0) Gb(phi1) / 2); theta defaults to pi / 2"},

      // Three qubits and more.
      {.name = "ccx", .aliases = {"ccnot"}, .controls = "11", .entries = matrices::x,
       .inverse = undone_by("ccx"), .definition = "x on c if a and b are 1"},
      {.name = "ccz", .controls = "11", .entries = matrices::z, .inverse = undone_by("ccz"),
       .definition = "z on c if a and b are 1"},
      {.name = "cswap", .controls = "1", .targets = 2, .entries = matrices::swap,
       .inverse = undone_by("cswap"), .definition = "swap on b and c if a is 1"},
      {.name = "rccx", .controls = "1", .targets = 2, .entries = matrices::rccx, .inverse = undone_by("rccx"),
       .definition = "if a is 1, on c: Y if b is 1, else Z"},
      {.name = "bridge", .targets = 3, .entries = matrices::bridge, .inverse = undone_by("bridge"),
       .definition = "cx a, c"},
      {.name = "xxphase3", .targets = 3, .parameters = {"theta"}, .entries = matrices::xxphase3,
       .factors = {rotate("XXI", 0), rotate("XIX", 0), rotate("IXX", 0)},
       .inverse = undone_by("xxphase3", {-1}), .definition = "rxx(theta) on each of the three pairs"},
      {.name = "c3x", .controls = "111", .entries = matrices::x, .inverse = undone_by("c3x"),
       .definition = "x on d if a, b and c are 1"},
      {.name = "c3sqrtx", .aliases = {"c3sx"}, .controls = "111", .entries = matrices::sx,
       .definition = "sx on d if a, b and c are 1"},
      {.name = "rc3x", .aliases = {"rcccx"}, .controls = "11", .targets = 2, .entries = matrices::rc3x,
       .definition = "if a and b are 1, on d: iY if c is 1, else iZ"},
      {.name = "c4x", .controls = "1111", .entries = matrices::x, .inverse = undone_by("c4x"),
       .definition = "x on the fifth qubit if the others are 1"},

      // Names whose meaning depends on the version of OpenQASM.
      {.name = "v", .entries = matrices::v_pytket, .inverse = undone_by("vdg"), .dialect = Dialect::openqasm2,
       .definition = "rx(pi / 2), as in pytket"},
      {.name = "cv", .controls = "1", .entries = matrices::v_pytket, .inverse = undone_by("cvdg"),
       .dialect = Dialect::openqasm2, .definition = "rx(pi / 2) on b if a is 1, as in pytket"},
      {.name = "U", .parameters = {"theta", "phi", "lambda"}, .entries = matrices::u_openqasm3,
       .factors = {phase("1", 2), rotate("Y", 0), phase("1", 1), phase("I", 0, 0.5)},
       .inverse = undone_by("U", {-1, -3, -2}), .dialect = Dialect::openqasm3,
       .definition = "exp(i theta / 2) M(theta, phi, lambda)"},
      {.name = "u3", .parameters = {"theta", "phi", "lambda"}, .entries = matrices::u3_stdgates,
       .factors = {rotate("Z", 2), rotate("Y", 0), rotate("Z", 1)},
       .inverse = undone_by("u3", {-1, -3, -2}), .dialect = Dialect::openqasm3,
       .definition = "exp(-i (phi + lambda) / 2) M(theta, phi, lambda)"},
      {.name = "u2", .parameters = {"phi", "lambda"}, .entries = matrices::u2_stdgates,
       .factors = {rotate("Z", 1), quarter_turn("Y"), rotate("Z", 0)},
       .dialect = Dialect::openqasm3, .definition = "exp(-i (phi + lambda) / 2) M(pi / 2, phi, lambda)"},
  };
  // clang-format on
}

}  // namespace

const std::vector<GateInfo>& gate_table() {
  // Like every table of the library, never destroyed: the host's threads and static objects may outlive it.
  static const auto& table = *new std::vector<GateInfo>(make_table());
  return table;
}

}  // namespace ketwarp::detail
