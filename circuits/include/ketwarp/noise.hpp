#pragma once

#include <complex>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <ketwarp/choice.hpp>
#include <ketwarp/input_error.hpp>

namespace ketwarp {

/// A trace-preserving map on one qubit or two: rho becomes the sum of K rho K^ over its Kraus matrices K.
/// Each way to make one throws ErrorKind::invalid_input if the numbers do not give such a map.
class Channel {
 public:
  /// Row-major matrices, all 2 x 2 or all 4 x 4. A gate's first qubit is the lowest bit of their indices.
  explicit Channel(std::vector<std::vector<std::complex<double>>> kraus);

  /// rho becomes (1 - p) rho + p I / 2^qubits, on 1 qubit or on 2 jointly.
  [[nodiscard]] static Channel depolarizing(double p, int qubits = 1);
  /// Applies X, Y or Z with these probabilities.
  [[nodiscard]] static Channel pauli(double px, double py, double pz);
  /// 1 decays to 0 with probability p.
  [[nodiscard]] static Channel amplitude_damping(double p);
  /// Coherences shrink by a factor of sqrt(1 - p).
  [[nodiscard]] static Channel phase_damping(double p);
  /// Populations relax as exp(-time / t1), until 1 has `excited_population`; coherences as exp(-time / t2).
  [[nodiscard]] static Channel thermal_relaxation(double t1, double t2, double time,
                                                  double excited_population = 0);

  [[nodiscard]] int qubits() const;
  [[nodiscard]] const std::vector<std::vector<std::complex<double>>>& kraus() const { return kraus_; }

 private:
  std::vector<std::vector<std::complex<double>>> kraus_;
};

/// A channel on one qubit follows each named gate on each of the gate's qubits; one on two, on both jointly.
struct GateNoise {
  std::vector<std::string> after;  ///< Names or aliases of gates, "measure" or "reset".
  Channel channel;
  std::vector<int> qubits = {};  ///< Unless empty, the channel acts only within these.
};

/// Changes the bit that a measurement writes, and never the state.
struct ReadoutError {
  double one_given_zero = 0;
  double zero_given_one = 0;
  std::vector<int> qubits = {};  ///< Empty for all.
};

/// Set fields by name: later releases add more.
struct NoiseModel {
  std::vector<GateNoise> channels = {};    ///< Those that follow the same gate act in this order.
  std::vector<ReadoutError> readout = {};  ///< For each qubit, the last that includes it counts.

  [[nodiscard]] bool empty() const { return channels.empty() && readout.empty(); }
};

enum class NoiseMethod : std::uint8_t {
  trajectories,  ///< Each shot draws its own errors. Values are means, with standard errors.
  density,       ///< Exact, in the memory of a state of twice as many qubits.
};
inline constexpr Choices<NoiseMethod, 2> kNoiseMethods = {
    {{"trajectories", NoiseMethod::trajectories}, {"density", NoiseMethod::density}}};

/// Reads the JSON of docs/noise.md. `source_name` is the FILE of messages. Throws InputError.
[[nodiscard]] NoiseModel parse_noise_model(std::string_view text, std::string_view source_name = "<noise>");
[[nodiscard]] NoiseModel read_noise_model(const std::filesystem::path& path);

}  // namespace ketwarp
