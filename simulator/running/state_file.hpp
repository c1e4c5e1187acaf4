// States in NumPy files. No rank ever holds more than its share and a piece.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "simulator/running/resident_state.hpp"

namespace ketwarp::detail {

// Each throws ErrorKind::invalid_input, calling the vector `name`.
void check_state_shape(const std::vector<std::int64_t>& shape, int qubits, std::string_view name);
void check_state_norm(double length, std::string_view name);

void load_state(ResidentState& state, const std::filesystem::path& path);
void save_state(ResidentState& state, const std::filesystem::path& path);

}  // namespace ketwarp::detail
