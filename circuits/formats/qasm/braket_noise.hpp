// What the names and matrices of Braket's pragmas mean.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "circuits/model/gates/matrix.hpp"

namespace ketwarp::detail {

// The Kraus set of `#pragma braket noise NAME(NUMBERS)`. Throws an Error that has no position.
[[nodiscard]] std::vector<Matrix> braket_channel(std::string_view name, std::span<const double> numbers);

// Braket takes matrices that were typed with six digits. This moves a Kraus set, or one unitary, that is so
// near to preserving the trace onto one that does, and leaves any other as it is.
void mend_rounding(std::vector<Matrix>& kraus);

}  // namespace ketwarp::detail
