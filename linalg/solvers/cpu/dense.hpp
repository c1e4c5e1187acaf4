// Moves the matrices of a batch to and from Eigen, in double precision.
#pragma once

#include <algorithm>
#include <complex>
#include <new>

#include <Eigen/Core>

#include <ketwarp/array.hpp>
#include <ketwarp/error.hpp>

#include "linalg/solvers/batch.hpp"

namespace ketwarp::detail {

template <class Scalar>
using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
template <class Scalar>
using DenseVector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;

template <class Scalar>
using SingleOf = std::conditional_t<std::is_same_v<Scalar, double>, float, std::complex<float>>;

template <class Scalar>
Dense<Scalar> load(const Array& batch, std::int64_t index) {
  Dense<Scalar> matrix(batch.extent(1), batch.extent(2));
  const std::int64_t count = matrix.size();
  if (is_single_precision(batch.dtype())) {
    std::copy_n(static_cast<const SingleOf<Scalar>*>(batch.data()) + index * count, count, matrix.data());
  } else {
    std::copy_n(static_cast<const Scalar*>(batch.data()) + index * count, count, matrix.data());
  }
  return matrix;
}

// Overwrites one matrix or vector of the batch with as many packed `entries` as it holds.
template <class Scalar>
void store(const Scalar* entries, const Array& batch, std::int64_t index) {
  const std::int64_t count = batch.size() / batch.extent(0);
  if (is_single_precision(batch.dtype())) {
    std::transform(entries, entries + count, static_cast<SingleOf<Scalar>*>(batch.data()) + index * count,
                   [](Scalar entry) { return static_cast<SingleOf<Scalar>>(entry); });
  } else {
    std::copy_n(entries, count, static_cast<Scalar*>(batch.data()) + index * count);
  }
}

// Eigen allocates its own temporaries.
template <class Work>
auto reporting_exhaustion(const Work& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw Error(ErrorKind::out_of_memory,
                "the host has too little memory for the workspace of a decomposition");
  }
}

// Calls `visit(matrix, index)` with a real or complex copy of each matrix, which it may change.
template <class Visit>
void for_each_matrix(const Array& batch, const Visit& visit) {
  reporting_exhaustion([&] {
    for (std::int64_t index = 0; index < batch.extent(0); ++index) {
      if (is_complex(batch.dtype())) {
        visit(load<std::complex<double>>(batch, index), index);
      } else {
        visit(load<double>(batch, index), index);
      }
    }
  });
}

}  // namespace ketwarp::detail
