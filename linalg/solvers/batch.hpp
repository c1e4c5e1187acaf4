// The working form of every decomposition: a batch of packed column-major matrices, even if only of one.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <ketwarp/array.hpp>

#include "linalg/arrays/shape.hpp"
#include "linalg/solvers/routines.hpp"

namespace ketwarp::detail {

[[nodiscard]] const Routines& routines_for(const Array& a);

[[nodiscard]] inline DType real_type(DType dtype) {
  return is_single_precision(dtype) ? DType::float32 : DType::float64;
}
[[nodiscard]] inline int parts_of(const Array& a) { return is_complex(a.dtype()) ? 2 : 1; }
[[nodiscard]] inline double epsilon_of(DType dtype) { return is_single_precision(dtype) ? 0x1p-23 : 0x1p-52; }

// These throw ErrorKind::invalid_input. `rank` is 2 for a matrix and 3 for a batch.
void require_rank(const Array& a, int rank, std::string_view operation);
void require_square(const Array& a, int rank, std::string_view operation);
// Throws the error that stands for a status other than ok.
void require_ok(MatrixStatus status, std::string_view operation);

// Uninitialised, with the count, type and device of the batch `like`.
[[nodiscard]] Array new_batch(const Array& like, std::int64_t rows, std::int64_t columns);
// The same for one real vector for each matrix.
[[nodiscard]] Array new_values(const Array& like, std::int64_t length);
[[nodiscard]] Array new_identities(const Array& like, std::int64_t rows, std::int64_t columns);

// A packed copy of a matrix or a batch.
[[nodiscard]] Array packed(const Array& a);
// A packed copy of the top left corner of each matrix, with zeros outside the triangle.
[[nodiscard]] Array triangle_of(const Array& batch, std::int64_t rows, std::int64_t columns,
                                Triangle triangle);

// As the routines of the same names, but also for empty arrays.
[[nodiscard]] std::vector<Magnitude> measure(const Array& batch);
void scale_each(const Array& batch, const std::vector<double>& factors);

// A packed copy of the input that a routine can take safely. Each matrix is multiplied by the power of two
// that brings its largest entry near 1, so that no square overflows; one that is not finite is cleared.
class WorkingCopy {
 public:
  explicit WorkingCopy(const Array& a);

  [[nodiscard]] const Array& matrices() const { return matrices_; }
  [[nodiscard]] const std::vector<double>& factors() const { return factors_; }
  // The first fault of each matrix.
  [[nodiscard]] const std::vector<MatrixStatus>& status() const { return status_; }
  void report(std::size_t matrix, MatrixStatus status);
  void report(const std::vector<MatrixStatus>& status);

  // Both fill the results of faulty matrices with NaN. The first also undoes the scaling, for results that
  // are proportional to the input.
  void finish_scaled(const Array& results) const;
  void finish(const Array& results) const;

 private:
  Array matrices_;
  std::vector<double> factors_;
  std::vector<MatrixStatus> status_;
};

// The working copy of one matrix. Throws ErrorKind::invalid_input if that is not finite.
[[nodiscard]] WorkingCopy finite_copy(const Array& a, std::string_view operation);

}  // namespace ketwarp::detail
