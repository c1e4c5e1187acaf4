// The names by which a noise model knows the calls of a circuit.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "circuits/expansion/expand.hpp"

namespace ketwarp::detail {

// The table's own name for an alias.
[[nodiscard]] std::string main_name(std::string_view name);
// ctrl @ x is cx, and never x.
[[nodiscard]] std::string name_of_call(const FinishedCall& call);

// Throws unless a call in some circuit with the definitions of `tree` could have that name.
void check_gate_name(const CircuitTree& tree, std::string_view name);

// The main names of all that the block may call, at any depth, "measure" and "reset" included.
[[nodiscard]] std::set<std::string> names_called_in(const CircuitTree& tree, const Block& block);

// The body of a definition that is controlled or raised to a power is not run gate by gate. Returns the
// definitions that lose noise in this way, and have none of their own. `has_noise` takes a main name.
[[nodiscard]] std::vector<std::string> definitions_that_skip_noise(
    const CircuitTree& tree, const std::function<bool(std::string_view)>& has_noise);

}  // namespace ketwarp::detail
