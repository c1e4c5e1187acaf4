#pragma once

#include <optional>
#include <string_view>

#include <ketwarp/pauli_sum.hpp>

namespace ketwarp::detail {

// "Bravyi-Kitaev" or "parity", if the sum describes electrons that interact in pairs under that mapping but
// not under Jordan-Wigner. A small molecule's may conserve its ones by chance.
[[nodiscard]] std::optional<std::string_view> find_other_mapping(const PauliSum& hamiltonian, int qubits);

}  // namespace ketwarp::detail
