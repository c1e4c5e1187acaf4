#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <ketwarp/circuit.hpp>
#include <ketwarp/graph.hpp>
#include <ketwarp/minimize.hpp>
#include <ketwarp/options.hpp>
#include <ketwarp/pauli_sum.hpp>

namespace ketwarp {

enum class Mixer : std::uint8_t { x, xy };
inline constexpr Choices<Mixer, 2> kMixers = {{{"x", Mixer::x}, {"xy", Mixer::xy}}};
/// For front ends, which may name a mixer too: throws unless it is `xy` just where the problem has `ones`.
void check_mixer(std::optional<Mixer> mixer, std::optional<int> ones);

enum class Goal : std::uint8_t { minimize, maximize };

/// A cost C on bit strings. Z is +1 where a bit is 0, and -1 where it is 1.
struct QaoaProblem {
  PauliSum cost = {};  ///< Only products of Z, and a constant.
  Goal goal = Goal::minimize;
  int qubits = 0;  ///< 0 takes as many as the cost names.
  /// Only strings with so many ones count. The start is then an even mix of those, and the mixer is
  /// (XX + YY) / 2 around the ring of the qubits, which keeps their number.
  std::optional<int> ones = {};
};

/// Maximises C = sum of weight (1 - Zu Zv) / 2 over the edges. Vertex k is qubit k.
[[nodiscard]] QaoaProblem max_cut(const Graph& graph);

/// |+>, then `depth` times exp(-i gamma C) and exp(-i beta sum X), or those of `ones`. The parameters are
/// gamma1, beta1, gamma2 and so on. A `mixer` replaces sum X; its terms are applied one after the other, in
/// their order.
[[nodiscard]] Circuit qaoa_circuit(const QaoaProblem& problem, int depth, const PauliSum& mixer = {});

/// The mean cost at depth 1.
struct QaoaLandscape {
  /// The whole scan or, if that is long, a stretch that holds the optimum.
  std::vector<double> gammas = {};
  std::vector<double> betas = {};   ///< One period.
  std::vector<double> values = {};  ///< [gamma][beta]
  double best_gamma = 0;
  double best_beta = 0;
  double best_value = 0;
  double scanned_to = 0;  ///< The scan took gamma from 0 to here.
  /// Whether other gammas only repeat those. Not so if the weights have no common measure, or a very fine
  /// one.
  bool is_global = false;
};

[[nodiscard]] QaoaLandscape qaoa_landscape(const QaoaProblem& problem, const Options& options = {});

/// Set fields by name: later releases add more.
struct QaoaOptions {
  int depth = 1;
  /// Above 0 and at most 1. The search improves the mean cost of this best share of the outcomes.
  double cvar = 1;
  std::uint64_t shots = 1024;  ///< Of the last state.
  std::uint64_t seed = 0;      ///< Of the shots.
  /// For the search at each depth; it takes no bounds. Steps, the tolerance and `largest_derivative` refer
  /// to a cost whose largest weight is scaled to about 1. The callback sees the true cost as `energy`, and
  /// the true angles. A checkpoint is told the problem.
  MinimizeOptions search = {};
};

/// The best state found at one depth.
struct QaoaStage {
  std::vector<double> parameters = {};  ///< For qaoa_circuit.
  double expected = 0;                  ///< The mean cost.
  double cvar = 0;
  double optimum_probability = 0;  ///< Of all optimal strings together.
  std::uint64_t iterations = 0;
  std::uint64_t evaluations = 0;
  StopReason reason = StopReason::stalled;
};

struct QaoaResult {
  /// From depth 1 up; fewer than were asked for if the callback ended the search. Never empty.
  std::vector<QaoaStage> stages = {};
  double optimum = 0;              ///< Over all strings that count.
  std::uint64_t optimum_bits = 0;  ///< The least string that has it.
  double best_sampled = 0;
  std::uint64_t best_bits = 0;
  QaoaLandscape landscape = {};
  Backend backend = Backend::cpu;
  Space space = Space::full;
  std::vector<std::string> warnings = {};
  /// False if the state does not fit, and only its mean was taken, from light cones. The optimum, its
  /// probability and the shots are then left at 0.
  bool has_strings = true;
};

/// Depth 1 starts from the best point of a scan. Each further depth starts from the one before, and its
/// `cvar` is no worse.
[[nodiscard]] QaoaResult qaoa(const QaoaProblem& problem, const QaoaOptions& settings = {},
                              const Options& options = {});

}  // namespace ketwarp
