// Lays out any view as adjacent rows for a device's FFT, and builds the cosine transforms on that.
#include <ketwarp/transforms.hpp>

#include <numbers>
#include <numeric>

#include <ketwarp/operations.hpp>

#include "linalg/arrays/elementwise.hpp"
#include "linalg/arrays/routines.hpp"
#include "linalg/arrays/shape.hpp"

namespace ketwarp::linalg {
namespace {

using detail::Extents;
using detail::Map;
using detail::map_elements;

Array with_axis_last(const Array& array, int axis) {
  std::vector<int> axes(array.shape().size());
  std::iota(axes.begin(), axes.end(), 0);
  std::swap(axes[detail::checked_axis(array, axis)], axes.back());
  return array.permuted(axes);
}

// Along the last axis, unnormalised.
void transform_rows(const Array& in, bool inverse, const Array& out) {
  if (in.size() == 0 || in.extent(-1) == 1) {
    out.assign(in);
    return;
  }
  const Array target = out.is_contiguous() ? out : Array::empty(out.shape(), out.dtype(), out.device());
  const bool is_ready = in.is_contiguous() && in.dtype() == out.dtype() &&
                        (in.data() == target.data() || !detail::may_overlap(in, target));
  if (!is_ready) target.assign(in);
  const detail::FourierRows job = {.dtype = out.dtype(),
                                   .rows = in.size() / in.extent(-1),
                                   .length = in.extent(-1),
                                   .inverse = inverse,
                                   .in = (is_ready ? in : target).data(),
                                   .out = target.data()};
  if (out.device().is_gpu()) {
    detail::gpu_fourier(out.device().index(), job);
  } else {
    detail::cpu_fourier(job);
  }
  out.assign(target);
}

void fourier(const Array& a, int axis, bool inverse, const Array& out) {
  detail::require_output(inverse ? "inverse_fft" : "fft", out, a.shape(), detail::complex_type(a.dtype()),
                         a.device());
  transform_rows(with_axis_last(a, axis), inverse, with_axis_last(out, axis));
  if (inverse && a.size() > 0) scale_in_place(out, 1 / static_cast<double>(a.extent(axis)));
}

Array fourier(const Array& a, int axis, bool inverse) {
  Array result = Array::empty(a.shape(), detail::complex_type(a.dtype()), a.device());
  fourier(a, axis, inverse, result);
  return result;
}

// factor exp(-i pi j / 2n), for each j below n.
Array half_sample_shifts(std::int64_t n, double factor, Device device) {
  const Array shifts = Array::empty({n}, DType::complex128);
  auto* values = static_cast<std::complex<double>*>(shifts.data());
  for (std::int64_t j = 0; j < n; ++j) {
    values[j] = std::polar(factor, -std::numbers::pi * static_cast<double>(j) / static_cast<double>(2 * n));
  }
  return shifts.to(device);
}

// Both types are an FFT of twice the length, of the rows followed by their mirror images. Type II shifts the
// phases afterwards, and type III beforehand.
void cosine_rows(const Array& in, DctType type, double factor, const Array& out) {
  const std::int64_t n = in.extent(-1);
  Extents shape = in.shape();
  shape.back() = 2 * n;
  const Array doubled = Array::empty(shape, detail::complex_type(in.dtype()), in.device());
  const Array front = doubled.slice(-1, 0, n);

  const Array shifts = half_sample_shifts(n, factor, in.device());
  Extents along_rows(shape.size(), 0);
  along_rows.back() = 1;
  const Array row_shifts = detail::restrided(shifts, in.shape(), along_rows);

  if (type == DctType::two) {
    front.assign(in);
    doubled.slice(-1, n, 2 * n, -1).assign(in);
    transform_rows(doubled, false, doubled);
    map_elements(Map::multiply, out, front, row_shifts);
  } else {
    map_elements(Map::multiply, front, in, row_shifts);
    detail::fill_elements(doubled.at(-1, n), 0);
    map_elements(Map::multiply_conjugate, doubled.slice(-1, n + 1, 2 * n, -1), in.slice(-1, 1, n),
                 row_shifts.slice(-1, 1, n));
    transform_rows(doubled, false, doubled);
    out.assign(front);
  }
}

Array cosine(const Array& a, DctType type, int axis, double factor) {
  const Array rows = with_axis_last(a, axis);
  Array result = Array::empty(a.shape(), a.dtype(), a.device());
  if (a.size() > 0) cosine_rows(rows, type, factor, with_axis_last(result, axis));
  return result;
}

}  // namespace

Array fft(const Array& a, int axis) { return fourier(a, axis, false); }
Array inverse_fft(const Array& a, int axis) { return fourier(a, axis, true); }
void fft(const Array& a, int axis, const Array& out) { fourier(a, axis, false, out); }
void inverse_fft(const Array& a, int axis, const Array& out) { fourier(a, axis, true, out); }

Array dct(const Array& a, DctType type, int axis) { return cosine(a, type, axis, 1); }

// Each type undoes the other, but for a factor of 2n.
Array inverse_dct(const Array& a, DctType type, int axis) {
  return cosine(a, type == DctType::two ? DctType::three : DctType::two, axis,
                0.5 / static_cast<double>(a.extent(axis)));
}

}  // namespace ketwarp::linalg
