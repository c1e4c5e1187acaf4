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
  mutable std::array<std::weak_ptr<const Stretch>, 2> next = {};
};

// Any thread may use it.
class ShotPaths {
 public:
  // Steps act on the places of `active`. With `small_matrices`, gates are as as_small_matrix() gives them.
  // `circuit` must outlive it.
  ShotPaths(const Circuit& circuit, std::span<const double> parameters, const NoiseModel& noise,
            ActiveQubits active, bool small_matrices);

  [[nodiscard]] const std::shared_ptr<const Stretch>& first() const { return first_; }
  // Once the bit that `stretch` awaits has been read.
  [[nodiscard]] std::shared_ptr<const Stretch> next(const Stretch& stretch, bool bit);

  [[nodiscard]] const NoiseRules& rules() const { return noise_.rules(); }

 private:
  class Writer;
  std::shared_ptr<const Stretch> write(Stretch start, std::optional<MeasurementId> just_read);
  [[nodiscard]] ShotStep measurement_of(int qubit) const;
  void write_key(Stretch& stretch, const Machine& machine) const;

  const CircuitTree& tree_;
  ActiveQubits active_;
  AttachedNoise noise_;
  bool small_matrices_;
  bool measures_;
  KeyLayout layout_;

  std::mutex mutex_;
  std::vector<std::shared_ptr<const Stretch>> kept_;
  std::size_t kept_bytes_ = 0;
  std::shared_ptr<const Stretch> first_;
};

}  // namespace ketwarp::detail
