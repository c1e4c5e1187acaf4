#include "linalg/arrays/elementwise.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <span>

#include <ketwarp/error.hpp>

#include "linalg/arrays/routines.hpp"
#include "linalg/arrays/shape.hpp"

namespace ketwarp::detail {
namespace {

using element::Operands;
using element::Walk;

bool continues(const Walk::Axis& inner, const Walk::Axis& outer) {
  return outer.stride.out == inner.stride.out * inner.extent &&
         outer.stride.a == inner.stride.a * inner.extent && outer.stride.b == inner.stride.b * inner.extent;
}

// Follows the memory of `out`, and joins the axes that every operand runs through evenly, so that views
// without gaps need no index arithmetic. An absent operand has no strides.
Walk plan_walk(const Extents& shape, const Extents& out, const Extents& a, const Extents& b) {
  Walk walk;
  std::size_t used = 0;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1) continue;
    if (used == Walk::kMostAxes) {
      throw Error(ErrorKind::unsupported, "shape " + shape_text(shape) + " has too many axes to work on");
    }
    walk.axes[used++] = {.extent = shape[axis],
                         .stride = {out[axis], a.empty() ? 0 : a[axis], b.empty() ? 0 : b[axis]}};
    walk.count *= shape[axis];
  }
  std::sort(walk.axes, walk.axes + used, [](const Walk::Axis& x, const Walk::Axis& y) {
    return std::abs(x.stride.out) < std::abs(y.stride.out);
  });
  for (std::size_t next = 1; next < used; ++next) {
    if (Walk::Axis& last = walk.axes[walk.rank - 1]; continues(last, walk.axes[next])) {
      last.extent *= walk.axes[next].extent;
    } else {
      walk.axes[walk.rank++] = walk.axes[next];
    }
  }
  for (Walk::Axis& axis : std::span(walk.axes, walk.rank)) {
    const auto extent = static_cast<std::uint64_t>(axis.extent);
    if (std::has_single_bit(extent)) axis.shift = std::countr_zero(extent);
  }
  return walk;
}

// Strides whose offset is an element's row minus its column.
Extents distance_below_diagonal(const Array& matrices) {
  Extents strides(matrices.shape().size() - 2, 0);
  strides.push_back(1);
  strides.push_back(-1);
  return strides;
}

void run(Map map, const Array& out, const Array& a, const Array& b, std::complex<double> alpha) {
  if (out.size() == 0) return;
  const Walk walk = plan_walk(out.shape(), out.strides(), a.strides(),
                              map == Map::mirror ? distance_below_diagonal(out) : b.strides());
  const Operands operands = {
      .out = out.data(),
      .a = a.data(),
      .b = b.data(),
      .types = {out.dtype(), (a.size() > 0 ? a : out).dtype(), (b.size() > 0 ? b : out).dtype()},
      .alpha = {alpha.real(), alpha.imag()}};
  if (out.device().is_gpu()) {
    gpu_map(out.device().index(), map, walk, operands);
  } else {
    cpu_map(map, walk, operands);
  }
}

}  // namespace

void map_elements(Map map, const Array& out, const Array& a, const Array& b, std::complex<double> alpha) {
  const auto is_clobbered = [&](const Array& in) { return may_overlap(out, in) && !is_same_view(out, in); };
  if (is_clobbered(a)) {
    map_elements(map, out, a.copy(), b, alpha);
  } else if (is_clobbered(b)) {
    run(map, out, a, b.copy(), alpha);
  } else {
    run(map, out, a, b, alpha);
  }
}

void fill_elements(const Array& out, std::complex<double> value) { run(Map::fill, out, {}, {}, value); }

void mirror_lower_triangle(const Array& matrices) {
  run(Map::mirror, matrices, matrices.transposed(), {}, 1);
}

std::complex<double> reduce_elements(Reduction reduction, const Array& a, const Array& b, double alpha) {
  if (a.size() == 0) return 0;
  const bool minds_diagonal =
      reduction == Reduction::largest_off_diagonal || reduction == Reduction::largest_from_identity;
  const Walk walk = plan_walk(a.shape(), a.strides(), a.strides(),
                              minds_diagonal ? distance_below_diagonal(a) : b.strides());
  const Operands operands = {.a = a.data(),
                             .b = b.data(),
                             .types = {a.dtype(), a.dtype(), (b.size() > 0 ? b : a).dtype()},
                             .alpha = {alpha, 0}};
  const element::Number result = a.device().is_gpu()
                                     ? gpu_reduce(a.device().index(), reduction, walk, operands)
                                     : cpu_reduce(reduction, walk, operands);
  return {result.re, result.im};
}

}  // namespace ketwarp::detail
