// A state seen as a matrix can be very wide, and too large to copy. These take it a block of columns at a
// time.
#pragma once

#include <cstdint>

#include <ketwarp/array.hpp>

namespace ketwarp::detail {

inline constexpr std::int64_t kBlockElements = std::int64_t{1} << 22;

// Both need the numbers of rows and columns to be powers of two. Sums across blocks are taken in double.
[[nodiscard]] Array wide_singular_values(const Array& matrix, std::int64_t block_elements = kBlockElements);
[[nodiscard]] Array wide_gram(const Array& matrix, std::int64_t block_elements = kBlockElements);

}  // namespace ketwarp::detail
