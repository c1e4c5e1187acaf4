// A state seen as a matrix can be very wide, and too large to copy. These take it a block of columns at a
// time.
#pragma once

#include <cstdint>

#include <ketwarp/array.hpp>

namespace ketwarp::detail {

// Up to so many columns for each row, a matrix is decomposed whole.
inline constexpr std::int64_t kWide = 8;
inline constexpr std::int64_t kBlockElements = std::int64_t{1} << 22;

// These need it packed, with powers of two for its sides. Sums across blocks are taken in double.
[[nodiscard]] Array wide_singular_values(const Array& matrix, std::int64_t block_elements = kBlockElements);
[[nodiscard]] Array wide_gram(const Array& matrix, std::int64_t block_elements = kBlockElements);
// Quicker, but it loses the values below the root of the rounding error.
[[nodiscard]] Array singular_values_from_gram(const Array& matrix);

}  // namespace ketwarp::detail
