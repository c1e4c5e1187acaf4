// States in NumPy files. No rank ever holds more than its share and a piece.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "simulator/states/resident_state.hpp"

namespace ketwarp::detail {

// Throws ErrorKind::invalid_input, calling the vector `name`.
void check_state_shape(const std::vector<std::int64_t>& shape, int qubits, std::string_view name);

// The norm of a vector that is offered as a state, taken piece by piece.
class StateNorm {
 public:
  void add(const Array& piece);
  // Once each rank has added its own part.
  void sum_over_shares(const Options& options);
  // The factor that removes what rounding did to the norm: exactly 1 if that is negligible. Throws
  // ErrorKind::invalid_input, calling the vector `name`, if rounding cannot explain the norm.
  [[nodiscard]] double correction(std::string_view name) const;

 private:
  double squares_ = 0;
  bool is_single_precision_ = true;
};

// `vector` as a state of `qubits`, with that correction; a copy only if there is one.
[[nodiscard]] Array checked_state(const Array& vector, int qubits, std::string_view name);

void load_state(ResidentState& state, const std::filesystem::path& path);
void save_state(ResidentState& state, const std::filesystem::path& path);

}  // namespace ketwarp::detail
