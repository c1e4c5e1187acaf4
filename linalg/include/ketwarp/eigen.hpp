/// Views between Eigen and Array. Only this header of the layer needs Eigen.
#pragma once

#include <complex>
#include <type_traits>

#include <Eigen/Core>

#include <ketwarp/array.hpp>
#include <ketwarp/error.hpp>

namespace ketwarp {
namespace detail {

template <class Scalar>
constexpr DType dtype_of_scalar() {
  if constexpr (std::is_same_v<Scalar, std::complex<double>>) {
    return DType::complex128;
  } else if constexpr (std::is_same_v<Scalar, std::complex<float>>) {
    return DType::complex64;
  } else if constexpr (std::is_same_v<Scalar, double>) {
    return DType::float64;
  } else {
    static_assert(std::is_same_v<Scalar, float>, "an Array holds float, double or std::complex of either");
    return DType::float32;
  }
}

}  // namespace detail

/// A view of a writable Eigen matrix, block or Map, whose memory must outlive it. A type that is a vector
/// gives one axis.
template <class Dense>
[[nodiscard]] Array view_of(Dense&& dense) {
  using Type = std::remove_cvref_t<Dense>;
  static_assert(std::is_lvalue_reference_v<Dense> || !std::is_base_of_v<Eigen::PlainObjectBase<Type>, Type>,
                "the view would outlive this temporary matrix");
  constexpr DType kType = detail::dtype_of_scalar<typename Type::Scalar>();
  if constexpr (Type::IsVectorAtCompileTime) {
    return Array::wrap(dense.data(), {dense.size()}, kType, Device::cpu(), {dense.innerStride()});
  } else {
    return Array::wrap(dense.data(), {dense.rows(), dense.cols()}, kType, Device::cpu(),
                       {dense.rowStride(), dense.colStride()});
  }
}

template <class Scalar>
using EigenView = Eigen::Map<Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>, Eigen::Unaligned,
                             Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

/// A Map of a matrix on the CPU, or of a vector as one column. It does not keep the elements alive.
template <class Scalar>
[[nodiscard]] EigenView<Scalar> eigen_map(const Array& array) {
  constexpr DType kType = detail::dtype_of_scalar<Scalar>();
  if (array.device().is_gpu() || array.dtype() != kType || array.rank() < 1 || array.rank() > 2) {
    throw Error(ErrorKind::invalid_input,
                "this Map needs a " + std::string(to_string(kType)) + " vector or matrix on the CPU, not a " +
                    std::string(to_string(array.dtype())) + " array of " + std::to_string(array.rank()) +
                    " axes on " + to_string(array.device()));
  }
  return EigenView<Scalar>(static_cast<Scalar*>(array.data()), array.extent(0),
                           array.rank() == 2 ? array.extent(1) : 1,
                           {array.strides().back(), array.strides().front()});
}

}  // namespace ketwarp
