// The readers of operators on electrons. Each takes the scanner at the first thing that is not blank.
#pragma once

#include <optional>

#include <ketwarp/hamiltonian.hpp>

#include "circuits/hamiltonians/scanner.hpp"

namespace ketwarp::detail {

// Nothing, if the text is of another format.
[[nodiscard]] std::optional<Hamiltonian> read_fermions(const Scanner& scanner, SpinOrder order);

}  // namespace ketwarp::detail
