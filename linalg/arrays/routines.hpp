// The few routines that each device implements, in cpu/ and cuda/. Their operands have been checked and are
// not empty, and each returns with its work done.
#pragma once

#include <cstdint>

#include <ketwarp/array.hpp>

#include "linalg/arrays/element.hpp"

namespace ketwarp::detail {

// A batch of matrices as BLAS takes them.
struct BlasMatrices {
  void* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  Order order = Order::row_major;
  std::int64_t leading = 0;       // From one row to the next, or one column to the next if column-major.
  std::int64_t batch_stride = 0;  // 0 if one matrix serves the whole batch.
};

// out = a b, where `out` is row-major and overlaps neither.
struct BlasProduct {
  DType dtype = DType::complex128;
  std::int64_t batch = 1;
  BlasMatrices a;
  BlasMatrices b;
  BlasMatrices out;
  // Then b is the transpose of a and is read conjugated, and only the lower triangle of `out` is needed.
  bool is_gram = false;
};

// Unnormalised transforms of adjacent complex rows of at least two elements. `out` is `in`, or apart from it.
struct FourierRows {
  DType dtype = DType::complex128;
  std::int64_t rows = 0;
  std::int64_t length = 0;
  bool inverse = false;
  void* in = nullptr;
  void* out = nullptr;
};

void cpu_map(element::Map map, const element::Walk& walk, const element::Operands& operands);
[[nodiscard]] element::Number cpu_reduce(element::Reduction reduction, const element::Walk& walk,
                                         const element::Operands& operands);
void cpu_multiply(const BlasProduct& product);
void cpu_fourier(const FourierRows& job);

void gpu_map(int index, element::Map map, const element::Walk& walk, const element::Operands& operands);
[[nodiscard]] element::Number gpu_reduce(int index, element::Reduction reduction, const element::Walk& walk,
                                         const element::Operands& operands);
// Of a Gram product with a column-major `a`, gives the conjugate: that is what one call of herk can do.
void gpu_multiply(int index, const BlasProduct& product);
void gpu_fourier(int index, const FourierRows& job);

}  // namespace ketwarp::detail
