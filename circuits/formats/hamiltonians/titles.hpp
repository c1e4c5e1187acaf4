// What people and programs write above a sum.
#pragma once

#include <optional>

#include "circuits/formats/hamiltonians/scanner.hpp"
#include "circuits/formats/hamiltonians/written_sum.hpp"

namespace ketwarp::detail {

// Passes over titles, a table's header and a name such as `H =`. Only titles leave a doubt.
[[nodiscard]] std::optional<Doubt> skip_titles(Scanner& scanner);

}  // namespace ketwarp::detail
