#pragma once

#include <cstdint>

namespace ketwarp::detail {

// Only the members of a slice have to exist: of 5 qubits, q[0:2:5] ends at q[4]. Returns that last member
// if the steps pass over an `end` that is out of range, and otherwise `end`. `start` is from 0 to size - 1.
[[nodiscard]] constexpr std::int64_t end_of_slice(std::int64_t start, std::int64_t step, std::int64_t end,
                                                  std::int64_t size) {
  if (step > 0 ? end < size : end >= -size) return end;
  const std::int64_t distance = (end < 0 ? end + size : end) - start;
  const std::int64_t last = start + (distance / step * step);
  return last >= 0 && last < size ? last : end;
}

}  // namespace ketwarp::detail
