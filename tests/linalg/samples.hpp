// Operands of every type and layout, and comparison with Eigen in complex128.
#pragma once

#include <array>
#include <complex>
#include <random>

#include <gtest/gtest.h>
#include <Eigen/Core>

#include <ketwarp/array.hpp>
#include <ketwarp/eigen.hpp>

namespace ketwarp::test::samples {

using Complex = std::complex<double>;
using Extents = std::vector<std::int64_t>;
using Matrix = Eigen::MatrixXcd;

inline constexpr std::array kTypes = {DType::complex128, DType::complex64, DType::float64, DType::float32};

enum class Layout : std::uint8_t { row_major, column_major, padded, padded_columns, stepped, reversed };
inline constexpr std::array kLayouts = {Layout::row_major,      Layout::column_major, Layout::padded,
                                        Layout::padded_columns, Layout::stepped,      Layout::reversed};

// A view of zeros.
inline Array laid_out(Extents shape, DType dtype, Device device, Layout layout) {
  const int rank = static_cast<int>(shape.size());
  if (rank >= 2 && (layout == Layout::column_major || layout == Layout::padded_columns)) {
    std::swap(shape[rank - 2], shape[rank - 1]);
    return laid_out(shape, dtype, device, layout == Layout::column_major ? Layout::row_major : Layout::padded)
        .transposed();
  }
  const std::int64_t margin = layout == Layout::padded ? 1 : 0;
  const std::int64_t step = layout == Layout::stepped ? 2 : layout == Layout::reversed ? -1 : 1;
  for (std::int64_t& extent : shape) extent = extent * std::abs(step) + 2 * margin;
  Array view = Array::zeros(shape, dtype, device);
  for (int axis = 0; axis < rank; ++axis) view = view.slice(axis, margin, shape[axis] - margin, step);
  return view;
}

inline Array random_array(const Extents& shape, DType dtype, Device device,
                          Layout layout = Layout::row_major) {
  static std::mt19937 generator(1);
  std::uniform_real_distribution<double> uniform(-1, 1);
  Array view = laid_out(shape, dtype, device, layout);
  std::vector<Complex> values(view.size());
  for (Complex& value : values) value = {uniform(generator), uniform(generator)};
  view.assign(Array::wrap(values.data(), shape, DType::complex128));
  return view;
}

inline Array from_matrix(Matrix matrix, DType dtype, Device device, Layout layout = Layout::row_major) {
  Array view = laid_out({matrix.rows(), matrix.cols()}, dtype, device, layout);
  view.assign(view_of(matrix));
  return view;
}

// A vector becomes one column.
inline Matrix to_matrix(const Array& array) {
  return eigen_map<Complex>(array.to(Device::cpu()).as(DType::complex128));
}

inline double tolerance_of(DType dtype) {
  return dtype == DType::complex128 || dtype == DType::float64 ? 1e-13 : 1e-5;
}

// Relative to the size of what is expected.
inline ::testing::AssertionResult matches(const Array& array, const Matrix& expected) {
  const Matrix actual = to_matrix(array);
  if (actual.rows() != expected.rows() || actual.cols() != expected.cols()) {
    return ::testing::AssertionFailure()
           << "expected " << expected.rows() << " by " << expected.cols() << ", got " << array;
  }
  const double error = (actual - expected).norm();
  if (error <= tolerance_of(array.dtype()) * (1 + expected.norm())) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "off by " << error << ": " << array;
}

template <class Check>
void for_each_type_and_layout(const Check& check) {
  for (const DType dtype : kTypes) {
    for (const Layout layout : kLayouts) {
      SCOPED_TRACE(::testing::Message() << to_string(dtype) << ", layout " << static_cast<int>(layout));
      check(dtype, layout);
    }
  }
}

}  // namespace ketwarp::test::samples
