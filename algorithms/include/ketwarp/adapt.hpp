#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ketwarp/chemistry.hpp>
#include <ketwarp/circuit.hpp>
#include <ketwarp/minimize.hpp>
#include <ketwarp/options.hpp>
#include <ketwarp/pauli_sum.hpp>

namespace ketwarp {

inline constexpr double kPoolTolerance = 1e-3;

enum class Pool : std::uint8_t {
  uccsd,        ///< singles_and_doubles()
  generalized,  ///< generalized_singles_and_doubles()
  qubit,        ///< The same as excitations of qubits, which take fewer cx.
};
inline constexpr Choices<Pool, 3> kPools = {
    {{"uccsd", Pool::uccsd}, {"generalized", Pool::generalized}, {"qubit", Pool::qubit}}};

/// From names such as "t_0_1_4_5", as to_string() gives them.
[[nodiscard]] Excitation parse_excitation(std::string_view name);

/// Set fields by name: later releases add more.
struct AdaptOptions {
  int qubits = 0;  ///< If more than the Hamiltonian acts on, and no reference is given.
  /// The ansatz is complete when the Euclidean norm of the pool's derivatives is at most this: by default,
  /// kPoolTolerance times the Hamiltonian's energy_unit().
  std::optional<double> pool_tolerance = {};
  std::size_t max_excitations = 1000;
  /// For every re-optimisation. Its limits, and the counts that its callback sees, are of all together. It
  /// takes at most one interval as bounds.
  MinimizeOptions search = {};
  /// Called whenever the pool has been measured, with the size of the ansatz and that norm.
  std::function<void(std::size_t excitations, double pool_norm)> on_pool = nullptr;
  Pool pool = Pool::uccsd;
  std::vector<Excitation> own_pool = {};  ///< In place of that, unless it is empty.
  /// The parameters of an earlier result by name, which gives its excitations. The ansatz grows on from
  /// those.
  std::map<std::string, double> start = {};
  std::vector<const State*> orthogonal_to = {};  ///< As in VqeOptions.
};

/// At `max_excitations`, the reason is StopReason::iteration_limit. If no excitation helps but the state is
/// far from any eigenstate, it is StopReason::stalled, with a warning.
struct AdaptResult : MinimizeResult {
  std::vector<Excitation> excitations;  ///< In the order applied; `parameters` has one value for each.
  Circuit circuit = Circuit(1);  ///< Hartree-Fock and those; the k-th parameter is like "k3_t_0_1_4_5".
  double pool_norm = 0;          ///< As last measured.
  Backend backend = Backend::automatic;  ///< The one that ran.
  Space space = Space::automatic;        ///< Likewise.
  std::vector<std::string> warnings;
};

/// ADAPT-VQE: from the reference, appends whichever of the pool has the steepest derivative,
/// even if it was used before, and optimises all parameters again from where they were. Where all are flat at
/// the circuit's end but one is steep at its front, it goes there. Values are exact.
[[nodiscard]] AdaptResult adapt_vqe(const PauliSum& hamiltonian, const Reference& reference,
                                    const AdaptOptions& adapt = {}, const Options& options = {});
/// The same from the reference that find_reference() gives for so many electrons.
[[nodiscard]] AdaptResult adapt_vqe(const PauliSum& hamiltonian, int electrons,
                                    const AdaptOptions& adapt = {}, const Options& options = {});

}  // namespace ketwarp
