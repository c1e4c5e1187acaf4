// Hashes that are written into checkpoints, and so may never change.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <ketwarp/circuit.hpp>
#include <ketwarp/noise.hpp>
#include <ketwarp/pauli_sum.hpp>

namespace ketwarp::detail {

// Guards against accidents, not against forgery.
class Digest {
 public:
  Digest& word(std::uint64_t word);
  Digest& text(std::string_view text);
  // Rounded, since a computed number's last bits differ between machines.
  Digest& number(double number);
  Digest& numbers(std::span<const double> numbers);

  [[nodiscard]] std::uint64_t value() const { return state_; }

 private:
  std::uint64_t state_ = 0;
};

// Of what the circuit does, however its file was laid out.
[[nodiscard]] std::uint64_t digest_of(const Circuit& circuit);
[[nodiscard]] std::uint64_t digest_of(const PauliSum& observable);
[[nodiscard]] std::uint64_t digest_of(const NoiseModel& noise);

}  // namespace ketwarp::detail
