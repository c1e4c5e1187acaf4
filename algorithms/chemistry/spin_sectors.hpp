// The parts of a state that have so many electrons of each spin.
#pragma once

#include <ketwarp/electron_states.hpp>

#include "circuits/chemistry/spin.hpp"
#include "simulator/states/state_access.hpp"

namespace ketwarp::detail {

// Throws unless the state has whole orbitals.
[[nodiscard]] SpinLayout spins_of(const State& state, std::optional<SpinOrder> order);

// Those in which the state may have any weight.
[[nodiscard]] std::vector<Sector> spin_sectors(const State& state, const SpinLayout& spins);
// On the state's device.
[[nodiscard]] SharedSector space_beside(const State& state, const Sector& sector, bool is_complex);

}  // namespace ketwarp::detail
