// The readers of operators on electrons. Each takes the scanner at the first thing that is not blank.
#pragma once

#include <optional>

#include <ketwarp/hamiltonian.hpp>

#include "circuits/formats/hamiltonians/scanner.hpp"

namespace ketwarp::detail {

// Each gives nothing if the text is of another format.
[[nodiscard]] std::optional<Hamiltonian> read_fcidump(Scanner scanner, SpinOrder order);
[[nodiscard]] std::optional<Hamiltonian> read_fermion_operator(Scanner scanner);

[[nodiscard]] inline std::optional<Hamiltonian> read_fermions(const Scanner& scanner, SpinOrder order) {
  std::optional found = read_fcidump(scanner, order);
  if (!found) found = read_fermion_operator(scanner);
  return found;
}

}  // namespace ketwarp::detail
