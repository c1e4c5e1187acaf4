#pragma once

#include <complex>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/array.hpp>
#include <ketwarp/circuit.hpp>
#include <ketwarp/options.hpp>
#include <ketwarp/pauli_sum.hpp>
#include <ketwarp/plan.hpp>

namespace ketwarp {

namespace detail {
struct StateAccess;
}

struct BasisProbability {
  std::uint64_t index = 0;
  double probability = 0;
};

/// A state vector that stays on its device. Qubit 0 is the least significant bit of a basis index.
/// One thread at a time may use it. Every call returns with its work done. With Options::communicator
/// it may be spread over the ranks.
class State {
 public:
  /// |0...0>, in the full space unless the options ask for a sector. Throws ErrorKind::out_of_memory, before
  /// allocating, if it does not fit.
  explicit State(int qubits, const Options& options = {});
  /// |0...0> in the space, and on the back end, device and precision, that `plan` was made for.
  explicit State(const Plan& plan);
  State(State&&) noexcept;
  State& operator=(State&&) noexcept;
  ~State();

  [[nodiscard]] int qubits() const;
  /// The back end in use; never `automatic`.
  [[nodiscard]] Backend backend() const;
  /// Likewise.
  [[nodiscard]] Space space() const;
  /// Trouble that did not stop the work, such as a missing NVRTC.
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// Another with the same amplitudes, in the same place.
  [[nodiscard]] State copy() const;

  /// Returns to |0...0>.
  void reset();
  /// Replaces all 2^n amplitudes. Their norm must be within 1e-6 of 1, or within 0.08 if all are numbers of
  /// single precision, which drift in a long run; they are divided by it. Wrong input leaves the state as it
  /// was.
  void assign(std::span<const std::complex<double>> amplitudes);
  /// Takes the amplitudes of a NumPy file, as assign() does. Each rank reads its own part.
  /// A file of the wrong shape leaves the state as it was; a later failure leaves it at |0...0>.
  void load(const std::filesystem::path& path);
  /// Writes a NumPy file, which appears whole or not at all, and replaces no file of another kind. Of several
  /// ranks, only the first writes.
  void save(const std::filesystem::path& path);

  /// Applies the gates, with `parameters` in order of declaration; final measurements are ignored.
  /// Wrong input leaves the state as it was; a cancelled call does too, or else leaves |0...0>.
  void apply(const Circuit& circuit, std::span<const double> parameters = {});
  void apply(Plan& plan, std::span<const double> parameters = {});

  [[nodiscard]] std::vector<std::complex<double>> amplitudes(std::span<const std::uint64_t> indices) const;
  /// The `count` likeliest basis states, most likely first; among equals, the lowest index first.
  [[nodiscard]] std::vector<BasisProbability> likeliest(std::size_t count) const;
  /// One basis index a shot, drawn independently. The state is unchanged. This and likeliest() throw
  /// ErrorKind::unsupported if a qubit above 63 is in use; sample_counts() takes any.
  [[nodiscard]] std::vector<std::uint64_t> sample(std::size_t shots, std::uint64_t seed) const;
  /// The probability of each outcome of these distinct qubits, summed on the state's device. The first is the
  /// lowest bit of an outcome.
  [[nodiscard]] std::vector<double> probabilities(std::span<const int> qubits) const;
  [[nodiscard]] double expectation(const PauliSum& observable) const;
  /// Quicker than one at a time: the terms that have only Z share their reads of the state.
  [[nodiscard]] std::vector<double> expectations(std::span<const PauliSum> observables) const;

  /// The amplitudes in index order, on the state's device, without a copy. The view shows this state
  /// until the state is next changed. Throws ErrorKind::unsupported for a state that is spread over ranks.
  [[nodiscard]] Array view();
  /// A copy of the amplitudes on the host, in index order.
  [[nodiscard]] std::vector<std::complex<double>> to_vector();

 private:
  friend struct detail::StateAccess;
  struct Impl;
  explicit State(std::unique_ptr<Impl> impl);
  std::unique_ptr<Impl> impl_;
};

/// Runs `circuit` on |0...0>. Here `Backend::automatic` also weighs the length of the circuit.
///
/// The state leaves out idle qubits, if there are several, and keeps to a sector where that is cheaper. If it
/// still does not fit, each call runs its separate parts. It moves to the full space when a call needs all
/// amplitudes, or a later circuit does; if that does not fit, the call throws and the state stays as it was.
[[nodiscard]] State simulate(const Circuit& circuit, std::span<const double> parameters = {},
                             const Options& options = {});

}  // namespace ketwarp
