// What stands behind a State that fits no memory, but is a product of parts that do.
#pragma once

#include <complex>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/counts.hpp>
#include <ketwarp/state.hpp>

namespace ketwarp::detail {

// It holds no amplitudes: each call runs the parts that it needs. The calls are those of State.
class FactoredState {
 public:
  virtual ~FactoredState() = default;

  [[nodiscard]] virtual int qubits() const = 0;
  [[nodiscard]] virtual Backend backend() const = 0;
  [[nodiscard]] virtual std::vector<std::string> warnings() const = 0;
  // Throws the error that the whole state met.
  [[noreturn]] virtual void refuse_whole() const = 0;

  [[nodiscard]] virtual State copy() const = 0;
  [[nodiscard]] virtual State zeroed() const = 0;
  [[nodiscard]] virtual std::vector<std::complex<double>> amplitudes(
      std::span<const std::uint64_t> indices) = 0;
  [[nodiscard]] virtual std::vector<BasisProbability> likeliest(std::size_t count) = 0;
  [[nodiscard]] virtual std::vector<std::uint64_t> sample(std::size_t shots, std::uint64_t seed) = 0;
  [[nodiscard]] virtual Counts counts(const Circuit& circuit, std::uint64_t shots, std::uint64_t seed) = 0;
  [[nodiscard]] virtual std::vector<double> probabilities(std::span<const int> qubits) = 0;
  [[nodiscard]] virtual std::vector<double> expectations(std::span<const PauliSum> observables) = 0;
};

}  // namespace ketwarp::detail
