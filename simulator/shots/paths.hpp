// The ways through a circuit. Only the bits that it reads decide which a shot takes, so each stretch between
// two such reads is expanded and lowered once, whatever the noise and the other measurements do.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "circuits/expansion/dynamic/machine.hpp"
#include "circuits/passes/idle_qubits.hpp"
#include "simulator/lowering/steps.hpp"
#include "simulator/shots/attached_noise.hpp"
#include "simulator/states/count_keys.hpp"

namespace ketwarp::detail {

struct Stretch {
  // The measurement flips this character of the key.
  struct Digit {
    std::size_t position = 0;
    MeasurementId measurement = 0;
  };
  // Noise after a measurement waits until that proves not to be final.
  struct HeldNoise {
    MeasurementId measurement = 0;
    ShotStep step;
  };

  std::vector<ShotStep> steps;
  u64 gates = 0;                             // of the circuit, that the steps stand for
  std::optional<MeasurementId> awaits = {};  // otherwise the shot ends here

  std::string key = {};
  std::vector<Digit> digits = {};

  // For ShotPaths alone.
  std::optional<Machine> machine = {};
  MeasurementId measurements = 0;  // so far
  std::vector<HeldNoise> held = {};
  std::size_t preludes = 0;  // so far
  mutable std::array<std::weak_ptr<const Stretch>, 2> next = {};
};

// What shots run in place of a circuit's body: statements on its qubits, among steps that are lowered
// already.
struct ShotProgram {
  ActiveQubits active;
  std::shared_ptr<AttachedNoise> noise;  // for the statements
  bool shows_registers = false;
  Block body = {};
  std::vector<std::vector<ShotStep>> preludes = {};  // of each statement, and then of the end
  std::vector<int> shown = {};  // by each character of a key: a bit of the registers, or else a qubit
};

// It does nothing, but that a measurement before it is not final.
[[nodiscard]] inline ShotStep touching_step(int place) {
  return gate_step(FixedGate{.targets = {place}, .matrix = {1, 0, 0, 1}});
}

// Any thread may use it.
class ShotPaths {
 public:
  // Steps act on the places of `active`. With `small_matrices`, gates are as as_small_matrix() gives them.
  // `circuit` must outlive it.
  ShotPaths(const Circuit& circuit, std::span<const double> parameters, const NoiseModel& noise,
            ActiveQubits active, bool small_matrices);
  ShotPaths(const Circuit& circuit, std::span<const double> parameters, ShotProgram program,
            bool small_matrices);

  [[nodiscard]] const std::shared_ptr<const Stretch>& first() const { return first_; }
  // Once the bit that `stretch` awaits has been read.
  [[nodiscard]] std::shared_ptr<const Stretch> next(const Stretch& stretch, bool bit);

  [[nodiscard]] const NoiseRules& rules() const { return program_.noise->rules(); }

 private:
  class Writer;
  std::shared_ptr<const Stretch> write(Stretch start, std::optional<MeasurementId> just_read);
  [[nodiscard]] ShotStep measurement_of(int qubit) const;
  void write_key(Stretch& stretch, const Machine& machine) const;

  const CircuitTree& tree_;
  ShotProgram program_;  // For the circuit's own body, it has no statements or preludes.
  bool small_matrices_;
  std::string blank_;
  std::vector<std::size_t> positions_;  // of what is shown

  std::mutex mutex_;
  std::vector<std::shared_ptr<const Stretch>> kept_;
  std::size_t kept_bytes_ = 0;
  std::shared_ptr<const Stretch> first_;
};

}  // namespace ketwarp::detail
