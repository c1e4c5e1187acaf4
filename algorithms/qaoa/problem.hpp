#pragma once

#include <ketwarp/qaoa.hpp>

namespace ketwarp::detail {

// Throws unless the cost is diagonal and fits the problem's qubits.
[[nodiscard]] int qubits_of(const QaoaProblem& problem);
void check_depth(int depth);

}  // namespace ketwarp::detail
