/// Fourier and cosine transforms along one axis of any view, at any length. The other axes are a batch.
/// The conventions are the defaults of NumPy and SciPy: only the inverses are normalised. On the CPU an FFT
/// must be shorter than 2^30, and at most 2^28 if its length has a prime factor above 31. A cosine transform
/// costs a complex FFT of twice the length.
#pragma once

#include <cstdint>

#include <ketwarp/array.hpp>

namespace ketwarp::linalg {

/// y[k] = sum_j x[j] exp(-2 pi i j k / n). The result is complex, in the precision of `a`.
[[nodiscard]] Array fft(const Array& a, int axis = -1);
[[nodiscard]] Array inverse_fft(const Array& a, int axis = -1);
/// The same into `out`, which has the result's shape, type and device, and may be or overlap `a`.
void fft(const Array& a, int axis, const Array& out);
void inverse_fft(const Array& a, int axis, const Array& out);

enum class DctType : std::uint8_t {
  two,    ///< y[k] = 2 sum_j x[j] cos(pi k (2 j + 1) / 2n)
  three,  ///< y[k] = x[0] + 2 sum_{j > 0} x[j] cos(pi j (2 k + 1) / 2n)
};

/// The result has the type of `a`, which may be complex.
[[nodiscard]] Array dct(const Array& a, DctType type = DctType::two, int axis = -1);
[[nodiscard]] Array inverse_dct(const Array& a, DctType type = DctType::two, int axis = -1);

}  // namespace ketwarp::linalg
