// The matrices of the gate table. Each is written once, over dual numbers, which gives its derivatives too.
#pragma once

#include <array>
#include <vector>

#include "circuits/model/gates/matrix.hpp"

namespace ketwarp::detail {

inline constexpr int kMaxGateAngles = 4;

// A number and its derivative by one angle.
struct Dual {
  HostComplex value;
  HostComplex slope;

  // NOLINTBEGIN(*-explicit-*): constants are written as they are.
  Dual(double constant = 0) : value(constant) {}
  Dual(HostComplex constant, HostComplex derivative = 0) : value(constant), slope(derivative) {}
  // NOLINTEND(*-explicit-*)
};

using DualAngles = std::array<Dual, kMaxGateAngles>;
using DualEntries = std::vector<Dual>;  // Laid out as a Matrix's.
using MatrixFunction = DualEntries(const DualAngles&);

namespace matrices {

MatrixFunction gphase;
MatrixFunction id, x, y, z, h, s, sdg, t, tdg, sx, sxdg, v_pytket, vdg;
MatrixFunction rx, ry, rz, p, p_on_zero, r, gpi, gpi2, u, u2, u_with_phase, u_openqasm3, u2_stdgates,
    u3_stdgates;
MatrixFunction swap, iswap, dcx, ecr, zzmax, rxx, ryy, rzz, rzx, tk2, xx_plus_yy, xx_minus_yy, xy, pswap;
MatrixFunction phasediswap, eswap, fsim, ms, rccx, rc3x;
MatrixFunction bridge, xxphase3;

}  // namespace matrices
}  // namespace ketwarp::detail
