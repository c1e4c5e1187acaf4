// What element-wise operations and reductions do at one element, and how they find it. The CPU's loops and
// the GPU's kernels both run this code. Every type is widened to a pair of doubles on loading.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include <ketwarp/array.hpp>

#ifdef __CUDACC__
#define KETWARP_ELEMENT __host__ __device__ __forceinline__
#else
#define KETWARP_ELEMENT [[gnu::always_inline]] inline
#endif

namespace ketwarp::detail::element {

struct Number {
  double re = 0;
  double im = 0;
};

// Counted in elements from each operand's first.
struct Offsets {
  std::int64_t out = 0;
  std::int64_t a = 0;
  std::int64_t b = 0;
};

// The order in which the elements of equally shaped views are visited.
struct Walk {
  static constexpr int kMostAxes = 40;  // Each has at least two elements.
  struct Axis {
    std::int64_t extent = 1;
    Offsets stride;
    int shift = -1;  // log2(extent), if that is whole.
  };
  std::int64_t count = 1;
  int rank = 1;
  Axis axes[kMostAxes];  // The fastest first.
};

struct Types {
  DType out = DType::complex128;
  DType a = DType::complex128;
  DType b = DType::complex128;
};

struct Operands {
  void* out = nullptr;
  const void* a = nullptr;
  const void* b = nullptr;
  Types types;
  Number alpha;
};

// Kinds that treat a matrix's diagonal apart have no array b: its offset is then row minus column.
enum class Map : std::uint8_t {
  fill,                // alpha
  copy,                // a
  conjugate,           // conj(a)
  scale,               // alpha a
  add_scaled,          // a + alpha b
  multiply,            // a b
  multiply_conjugate,  // a conj(b)
  divide,              // a / b
  mirror,              // With a the transpose of out: makes out Hermitian, from its lower triangle.
};

enum class Reduction : std::uint8_t {
  sum,                    // of a
  inner_product,          // sum of conj(a) b
  sum_of_squares,         // of |alpha a|, for a real alpha
  sum_of_magnitudes,      // of a
  largest,                // |a|
  largest_asymmetry,      // |a - conj(b)|
  largest_off_diagonal,   // |a|
  largest_from_identity,  // |a - I|
};

KETWARP_ELEMENT void advance(Offsets& at, const Offsets& stride, std::int64_t steps) {
  at.out += steps * stride.out;
  at.a += steps * stride.a;
  at.b += steps * stride.b;
}

KETWARP_ELEMENT Offsets locate(const Walk& walk, std::int64_t index) {
  Offsets at;
  for (int i = 0; i + 1 < walk.rank; ++i) {
    const Walk::Axis& axis = walk.axes[i];
    const std::int64_t rest = axis.shift >= 0 ? index >> axis.shift : index / axis.extent;
    advance(at, axis.stride, index - rest * axis.extent);
    index = rest;
  }
  advance(at, walk.axes[walk.rank - 1].stride, index);
  return at;
}

template <class Real>
struct alignas(2 * sizeof(Real)) Pair {
  Real re;
  Real im;
};

// A GPU moves an aligned element in one instruction. Host memory is the caller's, and may not be aligned.
template <class Stored>
KETWARP_ELEMENT Stored read(const void* data, std::int64_t offset) {
#ifdef __CUDA_ARCH__
  return static_cast<const Stored*>(data)[offset];
#else
  Stored value;
  std::memcpy(&value, static_cast<const char*>(data) + offset * std::int64_t{sizeof value}, sizeof value);
  return value;
#endif
}

template <class Stored>
KETWARP_ELEMENT void write(void* data, std::int64_t offset, Stored value) {
#ifdef __CUDA_ARCH__
  static_cast<Stored*>(data)[offset] = value;
#else
  std::memcpy(static_cast<char*>(data) + offset * std::int64_t{sizeof value}, &value, sizeof value);
#endif
}

KETWARP_ELEMENT Number load(const void* data, DType dtype, std::int64_t offset) {
  if (dtype == DType::complex128) {
    const auto pair = read<Pair<double>>(data, offset);
    return {pair.re, pair.im};
  }
  if (dtype == DType::complex64) {
    const auto pair = read<Pair<float>>(data, offset);
    return {pair.re, pair.im};
  }
  return {dtype == DType::float64 ? read<double>(data, offset) : read<float>(data, offset), 0};
}

KETWARP_ELEMENT void store(void* data, DType dtype, std::int64_t offset, Number value) {
  if (dtype == DType::complex128) {
    write(data, offset, Pair<double>{value.re, value.im});
  } else if (dtype == DType::complex64) {
    write(data, offset, Pair<float>{static_cast<float>(value.re), static_cast<float>(value.im)});
  } else if (dtype == DType::float64) {
    write(data, offset, value.re);
  } else {
    write(data, offset, static_cast<float>(value.re));
  }
}

KETWARP_ELEMENT Number conj(Number x) { return {x.re, -x.im}; }
KETWARP_ELEMENT Number plus(Number x, Number y) { return {x.re + y.re, x.im + y.im}; }
KETWARP_ELEMENT Number times(Number x, Number y) {
  return {x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
}
KETWARP_ELEMENT Number magnitude(Number x) { return {::hypot(x.re, x.im), 0}; }

// A real factor must not make NaN of an infinity by way of its zero imaginary part.
KETWARP_ELEMENT Number scaled(Number alpha, Number x) {
  return alpha.im == 0 ? Number{alpha.re * x.re, alpha.re * x.im} : times(alpha, x);
}

// Scales the divisor first, so that its squared magnitude can neither overflow nor vanish.
KETWARP_ELEMENT Number quotient(Number x, Number y) {
  if (y.im == 0) return {x.re / y.re, x.im / y.re};
  const double size = ::fmax(::fabs(y.re), ::fabs(y.im));
  const Number unit = {y.re / size, y.im / size};
  const double square = unit.re * unit.re + unit.im * unit.im;
  const Number product = times(x, {unit.re / square, -unit.im / square});
  return {product.re / size, product.im / size};
}

KETWARP_ELEMENT void apply(Map map, Types types, const Operands& operands, const Offsets& at) {
  if (map == Map::mirror && at.b > 0) return;
  Number value = map == Map::fill ? operands.alpha : load(operands.a, types.a, at.a);
  switch (map) {
    case Map::fill:
    case Map::copy: break;
    case Map::conjugate: value = conj(value); break;
    case Map::scale: value = scaled(operands.alpha, value); break;
    case Map::add_scaled: value = plus(value, scaled(operands.alpha, load(operands.b, types.b, at.b))); break;
    case Map::multiply: value = times(value, load(operands.b, types.b, at.b)); break;
    case Map::multiply_conjugate: value = times(value, conj(load(operands.b, types.b, at.b))); break;
    case Map::divide: value = quotient(value, load(operands.b, types.b, at.b)); break;
    case Map::mirror: value.im = at.b == 0 ? 0 : -value.im; break;
  }
  store(operands.out, types.out, at.out, value);
}

// What one element contributes.
KETWARP_ELEMENT Number term(Reduction reduction, Types types, const Operands& operands, const Offsets& at) {
  Number value = load(operands.a, types.a, at.a);
  switch (reduction) {
    case Reduction::sum: return value;
    case Reduction::inner_product: return times(conj(value), load(operands.b, types.b, at.b));
    case Reduction::sum_of_squares:
      value = {operands.alpha.re * value.re, operands.alpha.re * value.im};
      return {value.re * value.re + value.im * value.im, 0};
    case Reduction::sum_of_magnitudes:
    case Reduction::largest: break;
    case Reduction::largest_asymmetry: {
      const Number other = load(operands.b, types.b, at.b);
      value = {value.re - other.re, value.im + other.im};
      break;
    }
    case Reduction::largest_off_diagonal:
      if (at.b == 0) return {};
      break;
    case Reduction::largest_from_identity:
      if (at.b == 0) value.re -= 1;
      break;
  }
  return magnitude(value);
}

// Zero is neutral for every reduction, and NaN survives every one.
KETWARP_ELEMENT Number combine(Reduction reduction, Number x, Number y) {
  if (reduction < Reduction::largest) return plus(x, y);
  if (x.re >= y.re) return x;
  return y.re > x.re ? y : plus(x, y);
}

// Of at least one part. Halving keeps the rounding error from growing with their number.
inline Number combine_by_halves(Reduction reduction, Number* parts, std::size_t count) {
  for (; count > 1; count -= count / 2) {
    const std::size_t kept = count - count / 2;
    for (std::size_t i = kept; i < count; ++i)
      parts[i - kept] = combine(reduction, parts[i - kept], parts[i]);
  }
  return parts[0];
}

}  // namespace ketwarp::detail::element
