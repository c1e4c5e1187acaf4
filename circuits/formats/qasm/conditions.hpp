// Conditions for the trees that are not read from OpenQASM.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "circuits/model/tree.hpp"

namespace ketwarp::detail {

// An OpenQASM 3 expression over the tree's registers and parameters, such as "c == 3 && !flag[0]". `start`
// and `verbatim` are as for a Lexer. It adds a wire list for each register that has none.
[[nodiscard]] Formula parse_condition(CircuitTree& tree, std::string_view text, Position start = {},
                                      bool verbatim = false);
// That bits[k] is bit k of `value`.
[[nodiscard]] Formula condition_on_bits(CircuitTree& tree, const std::vector<int>& bits, std::uint64_t value);

}  // namespace ketwarp::detail
