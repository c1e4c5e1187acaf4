// A state seen as a matrix can be very wide, and too large to copy. These take it a block of columns at a
// time.
#pragma once

#include <cstdint>

#include <ketwarp/array.hpp>

namespace ketwarp::detail {

inline constexpr std::int64_t kBlockElements = std::int64_t{1} << 22;

// Both need it packed, with powers of two for its sides. Sums across blocks are taken in double.
[[nodiscard]] Array wide_singular_values(const Array& matrix, std::int64_t block_elements = kBlockElements);
[[nodiscard]] Array wide_gram(const Array& matrix, std::int64_t block_elements = kBlockElements);

}  // namespace ketwarp::detail
