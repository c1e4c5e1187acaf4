#pragma once

#include <optional>

#include <ketwarp/convert.hpp>

#include "circuits/formats/writers/written_angle.hpp"
#include "circuits/model/tree.hpp"

namespace ketwarp::detail {

[[nodiscard]] WrittenCircuit write_json(const CircuitTree& tree, BoundParameters bound);
[[nodiscard]] WrittenCircuit write_qasm2(const CircuitTree& tree, BoundParameters bound);
// From the listing, which more tools can read. Nothing if some statement has no simple form.
[[nodiscard]] std::optional<WrittenCircuit> write_simple_qasm3(const CircuitTree& tree,
                                                               BoundParameters bound);
// Statement by statement, with variables, loops and subroutines.
[[nodiscard]] WrittenCircuit write_qasm3_program(const CircuitTree& tree, BoundParameters bound);

}  // namespace ketwarp::detail
