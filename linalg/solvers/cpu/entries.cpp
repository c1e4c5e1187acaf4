// The routines that only walk over the entries.
#include <algorithm>
#include <cmath>
#include <limits>

#include "linalg/solvers/batch.hpp"
#include "linalg/solvers/cpu/cpu_routines.hpp"

namespace ketwarp::detail {
namespace {

// Calls `visit(matrix, reals, count)` with each matrix as a run of real numbers.
template <class Visit>
void for_each_run(const Array& a, const Visit& visit) {
  const std::int64_t count = a.size() / a.extent(0) * parts_of(a);
  for (std::int64_t matrix = 0; matrix < a.extent(0); ++matrix) {
    if (is_single_precision(a.dtype())) {
      visit(matrix, static_cast<float*>(a.data()) + matrix * count, count);
    } else {
      visit(matrix, static_cast<double*>(a.data()) + matrix * count, count);
    }
  }
}

}  // namespace

std::vector<Magnitude> CpuRoutines::measure(const Array& a) const {
  std::vector<Magnitude> magnitudes(static_cast<std::size_t>(a.extent(0)));
  for_each_run(a, [&](std::int64_t matrix, const auto* reals, std::int64_t count) {
    Magnitude found;
    for (std::int64_t i = 0; i < count; ++i) {
      const double real = reals[i];
      found.largest = std::max(found.largest, std::abs(real));
      found.sum_of_squares += real * real;
    }
    if (std::isnan(found.sum_of_squares)) found.largest = std::numeric_limits<double>::infinity();
    magnitudes[matrix] = found;
  });
  return magnitudes;
}

void CpuRoutines::scale(const Array& a, const std::vector<double>& factors) const {
  for_each_run(a, [&]<class Real>(std::int64_t matrix, Real* reals, std::int64_t count) {
    const double factor = factors[matrix];
    for (std::int64_t i = 0; i < count; ++i)
      reals[i] = static_cast<Real>(factor == 0 ? 0 : reals[i] * factor);
  });
}

void CpuRoutines::keep(const Array& a, Triangle triangle) const {
  const std::int64_t parts = parts_of(a);
  const std::int64_t height = a.extent(1) * parts;
  for_each_run(a, [&](std::int64_t /*matrix*/, auto* reals, std::int64_t count) {
    for (std::int64_t column = 0; column < count / height; ++column) {
      auto* const top = reals + column * height;
      auto* const diagonal = top + std::min(column * parts, height);
      auto* const below = top + std::min((column + 1) * parts, height);
      if (triangle == Triangle::upper) {
        std::fill(below, top + height, 0);
      } else {
        std::fill(top, triangle == Triangle::lower ? diagonal : below, 0);
        if (triangle == Triangle::unit_lower && diagonal != below) *diagonal = 1;
      }
    }
  });
}

const Routines& cpu_routines() {
  static const auto* const routines =
      new CpuRoutines;  // Never destroyed, so usable during static destruction.
  return *routines;
}

}  // namespace ketwarp::detail
