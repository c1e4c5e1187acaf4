// The CUDA libraries called directly, on complex128, with handles, plans, workspace and output made
// beforehand.
#pragma once

#include <ketwarp/array.hpp>

namespace ketwarp::bench {

struct Timed {
  double seconds = 0;
  Array result;
};

inline constexpr int kRuns = 3;

// Of row-major square matrices.
[[nodiscard]] Timed bare_product(const Array& a, const Array& b);
// These give the values, and also compute the vectors if asked.
[[nodiscard]] Timed bare_eigh(const Array& hermitian, bool vectors);
[[nodiscard]] Timed bare_svd(const Array& square, bool vectors);
[[nodiscard]] Timed bare_fft(const Array& signal);

}  // namespace ketwarp::bench
