// A noisy or dynamic circuit as a WideCircuit, so that the reductions can work on it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/pauli_sum.hpp>

#include "circuits/expansion/dynamic/skeleton.hpp"
#include "simulator/reductions/wide_circuit.hpp"
#include "simulator/shots/attached_noise.hpp"

namespace ketwarp::detail {

// A character of the counts' keys that may vary.
struct KeyDigit {
  int wire = 0;
  int source = 0;  // the bit that holds it in the end; without `shows_registers`, the qubit
  std::size_t position = 0;
};

// What runs by itself, for digits or for observables.
struct ShotPart {
  Region region;            // of wires
  std::vector<int> qubits;  // They ascend.
  std::vector<KeyDigit> digits = {};
  std::vector<PauliSum> observables = {};  // on the circuit's qubits
  // Qubits whose measurements are not final, even if they are the part's last steps.
  std::vector<int> touched_later = {};
  std::string name = {};  // of a cone
};

// The qubits of `wide` are wires. A wire is a qubit from one reset to the next, or a classical value that
// differs between shots.
struct ShotCircuit {
  static constexpr int kClassical = -1;

  // What becomes of a wire's last measurement. An observable ignores a final one, and the noise after it.
  enum class Ending : std::uint8_t { unmeasured, final, touched, undecided };
  struct End {
    int wire = 0;
    Ending ending = Ending::unmeasured;
    bool has_noise = false;  // after a measurement
  };
  struct Kept {
    Statement statement;
    std::size_t deferred_before = 0;
  };

  [[nodiscard]] ShotPart part_of(Region region) const;

  WideCircuit wide = {};
  std::vector<End> ends = {};  // of each qubit
  std::vector<int> qubit_of_wire = {};
  std::vector<std::optional<Statement>> deferred = {};  // None for a final reading that the text lacks.
  std::vector<Kept> kept = {};
  bool shows_registers = false;
  std::string blank = {};
  std::vector<KeyDigit> digits = {};
  u64 gates = 0;  // that all shots run
};

enum class ShotsFor : std::uint8_t { counts, values };

// Nothing, if it has no such form or is too long. Only one for counts has digits.
[[nodiscard]] std::optional<ShotCircuit> widen_shots(const CircuitTree& tree,
                                                     std::span<const double> parameters, AttachedNoise& noise,
                                                     ShotsFor purpose);

}  // namespace ketwarp::detail
