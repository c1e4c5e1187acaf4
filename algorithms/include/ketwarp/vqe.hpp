/// The variational quantum eigensolver, as `ketwarp vqe` runs it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <ketwarp/adapt.hpp>
#include <ketwarp/chemistry.hpp>
#include <ketwarp/hamiltonian.hpp>
#include <ketwarp/minimize.hpp>

namespace ketwarp {

enum class Ansatz : std::uint8_t { uccsd, adapt, hea, lucj };
inline constexpr Choices<Ansatz, 4> kAnsatzes = {
    {{"uccsd", Ansatz::uccsd}, {"adapt", Ansatz::adapt}, {"lucj", Ansatz::lucj}, {"hea", Ansatz::hea}}};
inline constexpr int kDefaultLayers = 2;

/// What is to be minimised. Making one settles the sector, and the circuit with the names of its parameters.
struct VqeProblem {
  /// `layers` are those of hardware_efficient() or lucj().
  VqeProblem(Hamiltonian minimised, Ansatz kind, const SectorRequest& request = {},
             int layers = kDefaultLayers);
  VqeProblem(Hamiltonian minimised, Circuit own, SectorRequest request = {});

  Hamiltonian hamiltonian;
  std::optional<Ansatz> ansatz;  ///< Unless the circuit is the caller's own.
  Circuit circuit = Circuit(1);  ///< For ADAPT-VQE it has no gates yet.
  ElectronSector sector;
  std::optional<Reference> reference;  ///< Of UCCSD, ADAPT-VQE and LUCJ.
};

/// Set fields by name: later releases add more.
struct VqeOptions {
  /// The first start. By default it is 0 for UCCSD, and otherwise random, as all further starts are.
  /// For LUCJ, only the layers' rotations are random, so that it starts at the reference.
  std::optional<std::vector<double>> start = {};
  std::size_t starts = 1;  ///< They run as a batch, and the best is reported.
  /// Of the starts, the shots and SPSA. By default it is the checkpoint's, or else drawn.
  std::optional<std::uint64_t> seed = {};
  EvaluationOptions evaluation = {};  ///< Its method, shots and noise.
  MinimizeOptions search = {};
  std::optional<double> pool_tolerance = {};  ///< These two are as in AdaptOptions.
  std::size_t max_excitations = AdaptOptions().max_excitations;
  bool compare_exact = false;  ///< Also finds the lowest energy of the states of the same kind.
  /// In place of `start`, such as the parameters of an earlier result. ADAPT-VQE takes only these.
  std::optional<std::map<std::string, double>> named_start = {};
  Pool pool = Pool::uccsd;  ///< These two are as in AdaptOptions.
  std::vector<Excitation> own_pool = {};
  /// For an excited state: the search sees the energy plus a penalty on its overlap with each of these. It
  /// takes exact values and derivatives.
  std::vector<const State*> orthogonal_to = {};
  /// First finds so many lower states, each orthogonal to those before. It takes no checkpoint.
  std::size_t level = 0;
};

struct VqeResult : MinimizeResult {
  Circuit circuit = Circuit(1);              ///< At `parameters`, it makes the state that was found.
  Optimizer optimizer = Optimizer::lbfgs;    ///< The one that ran.
  Backend backend = Backend::cpu;            ///< Likewise.
  Space space = Space::full;                 ///< Likewise.
  std::uint64_t shots = 0;                   ///< Behind each value; 0 if they are exact.
  std::optional<std::uint64_t> seed = {};    ///< If anything was random.
  std::optional<double> pool_norm = {};      ///< Of ADAPT-VQE.
  std::vector<double> lower_energies = {};   ///< Of the states that `level` asked for.
  std::vector<Excitation> excitations = {};  ///< Of ADAPT-VQE, in the order applied.
  ElectronReport electrons = {};
  std::optional<double> exact_energy = {};
  std::vector<std::string> warnings = {};
};

/// The state that was found, without any noise.
[[nodiscard]] State final_state(const VqeResult& result, Options options = {});

/// Searches, and then checks that the state is of the kind that was meant. The search reports to
/// `settings.search.callback`, and the checks to `options.progress`. A check that fails or is cancelled
/// becomes a warning, so that the result is not lost.
[[nodiscard]] VqeResult vqe(const VqeProblem& problem, const VqeOptions& settings = {},
                            const Options& options = {});

}  // namespace ketwarp
