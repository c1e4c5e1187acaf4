#include "simulator/batches/choose_evaluator.hpp"

#include <algorithm>
#include <utility>

#include <ketwarp/error.hpp>
#include <ketwarp/shots.hpp>

#include "circuits/text/warnings.hpp"
#include "simulator/batches/commuting_groups.hpp"
#include "simulator/batches/parameter_shift.hpp"
#include "simulator/batches/piece_evaluator.hpp"
#include "simulator/batches/sampled_evaluator.hpp"
#include "simulator/batches/shared_rows.hpp"
#include "simulator/batches/term_shots.hpp"
#include "simulator/batches/trajectory_evaluator.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/ranks/batch_sharing.hpp"
#include "simulator/rows/row_evaluator.hpp"
#include "simulator/spaces/density/density_space.hpp"
#include "simulator/spaces/observable.hpp"

namespace ketwarp::detail {
namespace {

// Those that share out the rows, each with options of its own; or null.
using Sharers = std::shared_ptr<Communicator>;

// Each group of terms takes a copy of the state, turned into its basis and sampled, a row at a time.
Work work_of_sampling(const PauliSum& observable, int qubits, std::size_t rows) {
  const auto groups = static_cast<double>(group_commuting(observable).groups.size());
  return groups * Work{.gates = kSimpleGate * qubits, .passes = 2, .waits = 5 * static_cast<double>(rows)};
}

Demand demand_of_rows(const ReducedCircuit& reduced, std::size_t rows, const EvaluationOptions& use) {
  const LoweredCircuit& circuit = reduced.lowered;
  // The way back takes two vectors and their overlaps, once for each observable.
  constexpr double kBackwardCost = 3;
  const double gates = gates_in(circuit.segment);
  Work more;
  for (const PauliSum& observable : reduced.observables) {
    more += use.shots != 0 ? work_of_sampling(observable, circuit.qubits, rows)
                           : Work{.gates = gates_in(observable), .passes = 0.5, .waits = 1};
    if (use.gradient) more.gates += kBackwardCost * gates;
  }
  return {.qubits = circuit.qubits,
          .vectors = use.gradient ? 2 : 1,
          .gates = gates,
          .runs = static_cast<double>(use.evaluations),
          .rows = rows,
          .more = more};
}

ChosenEvaluator by_adjoint_in(const SharedSpace& space, const LoweredCircuit& circuit,
                              std::span<const PauliSum> observables, std::size_t rows,
                              const EvaluationOptions& use, const Sharers& sharers) {
  const LoadRequest request = {
      .runs = static_cast<double>(use.evaluations), .backward = use.gradient, .rows = rows};
  std::unique_ptr<Evaluator> own = evaluator_by_rows(space, circuit, observables, request);
  if (!own) own = space->load_evaluator(circuit, observables, request);
  return {space->options(), share_rows(std::move(own), sharers), {}, space->kind()};
}

// What the methods below have in common.
struct Task {
  const Circuit& circuit;
  const std::vector<PauliSum>& observables;
  std::size_t rows;
  const EvaluationOptions& use;
  Variables variables;
  const Piece* piece = nullptr;  // of the circuit, in its place

  [[nodiscard]] ReducedCircuit reduced(const Job& job, const Options& options) const {
    if (piece == nullptr) return reduce(circuit, job, options);
    if (!job.sector) require_indexable(piece->circuit.qubits, options, job.vectors);
    return {ActiveQubits(piece->circuit.qubits), piece->circuit, observables, {}};
  }
};

ChosenEvaluator by_adjoint(const Task& task, const Options& options, const Sharers& sharers) {
  const auto demand = [&](const ReducedCircuit& reduced, const Demand& /*one_run*/) {
    return demand_of_rows(reduced, task.rows, task.use);
  };
  const Job job = {.observables = task.observables,
                   .vectors = task.use.gradient ? 2 : 1,
                   .demand = demand,
                   .sector = SectorJob{.backward = task.use.gradient, .global_phase = false}};
  ReducedCircuit reduced = task.reduced(job, options);
  std::optional<AngleUses> angles = choose_variables(reduced.lowered, task.variables);
  const PreparedCircuit prepared = place(task.circuit, std::move(reduced), job, options);
  ChosenEvaluator chosen =
      by_adjoint_in(prepared.space, prepared.lowered, prepared.observables, task.rows, task.use, sharers);
  chosen.angles = std::move(angles);
  return chosen;
}

// Nothing, if there is room only for the one matrix that shifts take.
std::optional<ChosenEvaluator> by_density_adjoint(const Task& task, const Options& options,
                                                  const Sharers& sharers) {
  constexpr double kValuesInGradient = 5;
  const double runs = static_cast<double>(task.use.evaluations) * static_cast<double>(task.rows);
  const auto demand = [&](const ReducedCircuit& /*reduced*/, const Demand& one_run) -> Demand {
    return {.qubits = one_run.qubits, .runs = kValuesInGradient * runs};
  };
  const Job job = {
      .observables = task.observables, .noise = &task.use.noise, .is_density = true, .demand = demand};
  ReducedCircuit reduced = task.reduced(job, options);
  std::optional<AngleUses> angles = choose_variables(reduced.lowered, task.variables);
  const PreparedCircuit prepared = place(task.circuit, std::move(reduced), job, options);
  const StateSpace& space = *prepared.space;
  if (vectors_that_fit(space.options(), space.demand(kMatricesForGradient, {})) < kMatricesForGradient)
    return std::nullopt;
  std::unique_ptr<Evaluator> own =
      space.load_evaluator(prepared.lowered, prepared.observables, {.runs = runs, .backward = true});
  return ChosenEvaluator{space.options(), share_rows(std::move(own), sharers), prepared.warnings,
                         space.kind(), std::move(angles)};
}

// Nothing, if the state is spread, or if there is room only for the one that shifts take.
std::optional<ChosenEvaluator> by_trajectory_adjoint(const Task& task, u64 shots, const Options& options,
                                                     const Sharers& sharers) {
  constexpr double kValuesInGradient = 6;
  const double runs = static_cast<double>(task.use.evaluations) * static_cast<double>(task.rows);
  const auto demand = [&](const ReducedCircuit& reduced, const Demand& one_run) -> Demand {
    return {.qubits = one_run.qubits,
            .runs = kValuesInGradient * runs,
            .more = demand_of_trajectories(reduced, shots, options).more};
  };
  const Job job = {.observables = task.observables, .noise = &task.use.noise, .demand = demand};
  ReducedCircuit reduced = task.reduced(job, options);
  std::optional<AngleUses> angles = choose_variables(reduced.lowered, task.variables);
  const PreparedCircuit prepared = place(task.circuit, std::move(reduced), job, options);
  const StateSpace& space = *prepared.space;
  if (is_spread(space.options()) ||
      vectors_that_fit(space.options(), space.demand(kStatesForTrajectoryGradient, {})) <
          kStatesForTrajectoryGradient)
    return std::nullopt;
  auto own = std::make_unique<TrajectoryEvaluator>(prepared, shots, true, sharers);
  return ChosenEvaluator{space.options(), std::make_unique<SeededEvaluator>(std::move(own), task.use.seed),
                         prepared.warnings, space.kind(), std::move(angles)};
}

// For values that are sampled or noisy, and for exact ones if the caller asks for it.
ChosenEvaluator by_shifts(const Task& task, const Options& options, const Sharers& sharers) {
  const Circuit& circuit = task.circuit;
  const std::vector<PauliSum>& observables = task.observables;
  std::size_t rows = task.rows;
  EvaluationOptions use = task.use;
  const bool is_noisy = has_channels(circuit, use.noise);
  const bool is_density = is_noisy && use.noise_method == NoiseMethod::density;
  if (is_density && use.shots != 0)
    throw Error(ErrorKind::invalid_input,
                "the density method gives exact values, and takes no shots; trajectories do");
  use.shots = shots_for(circuit, use);
  const bool has_trajectories = is_noisy && !is_density;
  if (has_trajectories) check_shots(use.shots);
  if (is_noisy && use.gradient && use.differentiation == Differentiation::automatic) {
    std::optional<ChosenEvaluator> chosen = is_density
                                                ? by_density_adjoint(task, options, sharers)
                                                : by_trajectory_adjoint(task, use.shots, options, sharers);
    if (chosen) return std::move(*chosen);
  }
  const auto calls = static_cast<double>(use.evaluations);

  Job job = {.observables = observables, .noise = is_noisy ? &use.noise : nullptr, .is_density = is_density};
  if (use.shots != 0 && !is_noisy) job.needed_qubits = qubits_to_sample(observables, use.noise);
  job.demand = [&](const ReducedCircuit& reduced, const Demand& one_run) -> Demand {
    if (std::exchange(use.gradient, false)) rows *= parameter_shifts(AngleUses(reduced.lowered)).size() + 1;
    if (!is_noisy) return demand_of_rows(reduced, rows, use);
    return {.qubits = one_run.qubits,
            .runs = calls * static_cast<double>(rows),
            .more = has_trajectories ? demand_of_trajectories(reduced, use.shots, options).more : Work()};
  };
  if (use.shots == 0 && !is_noisy) job.sector = SectorJob{.global_phase = false};
  ReducedCircuit reduced = task.reduced(job, options);
  std::optional<AngleUses> angles = choose_variables(reduced.lowered, task.variables);
  AngleUses uses(reduced.lowered);
  reduced.lowered = uses.separated(std::move(reduced.lowered));
  PreparedCircuit prepared = place(circuit, std::move(reduced), job, options);

  std::unique_ptr<Evaluator> by_angles;
  if (has_trajectories) {
    by_angles = std::make_unique<TrajectoryEvaluator>(prepared, use.shots, false, sharers);
  } else if (use.shots != 0) {
    by_angles = share_rows(std::make_unique<SampledEvaluator>(prepared, use, rows), sharers);
  } else {
    // A density matrix takes one row at a time.
    const LoadRequest request = {.runs = is_density ? calls * static_cast<double>(rows) : calls,
                                 .rows = rows};
    by_angles =
        share_rows(prepared.space->load_evaluator(prepared.lowered, prepared.observables, request), sharers);
  }
  return {prepared.space->options(),
          std::make_unique<ShiftEvaluator>(std::move(uses), std::move(by_angles), use.seed),
          prepared.warnings, prepared.space->kind(), std::move(angles)};
}

ChosenEvaluator on_one_state(const Task& task, const Options& options) {
  const EvaluationOptions& use = task.use;
  // The reference's own way back takes a circuit as it was written.
  const bool wants_shifts = use.differentiation == Differentiation::parameter_shift ||
                            (task.variables == Variables::angles && !traits_of(options.backend).is_optimised);
  const bool shifts =
      has_channels(task.circuit, use.noise) || use.shots != 0 || (use.gradient && wants_shifts);
  ChosenEvaluator chosen;
  const auto choose = [&](const Options& where, const Sharers& sharers) {
    chosen = {};  // frees the states of an earlier try
    chosen = (shifts ? by_shifts : by_adjoint)(task, where, sharers);
    return chosen.options.backend;
  };
  const auto choose_own = [&](const Options& own) { return choose(own, options.communicator); };
  if (!prepare_whole_states(options, task.rows > 1 || shifts, choose_own)) choose(options, nullptr);
  return chosen;
}

// Roughly, of what was free before it was loaded.
double share_of_memory(const Piece& piece, std::size_t rows, const WideJob& job,
                       const ChosenEvaluator& chosen) {
  if (chosen.space == Space::sector) return 0;
  const double one = amplitude_bytes(chosen.options, piece.circuit.qubits * (job.is_density ? 2 : 1));
  constexpr double kUsualCopiesUnderNoise = 16;
  constexpr double kMostInBatch = 0x1p31;
  const double vectors = job.backward ? 2 : 1;
  const double batch =
      std::max(one * vectors, std::min(one * vectors * static_cast<double>(rows), kMostInBatch));
  const double bytes = job.noise != nullptr ? kUsualCopiesUnderNoise * one : batch;
  return bytes / (bytes + free_bytes_for(chosen.options));
}

// A step is a rotation or not wherever its qubits lie.
AngleUses separate_angles(WideCircuit& circuit) {
  LoweredCircuit gates = {.angles = circuit.angles};
  for (const WideStep& step : circuit.steps) gates.segment.push_back(step.local.gate);
  const AngleUses uses(gates);
  gates = uses.separated(std::move(gates));
  for (std::size_t k = 0; k < gates.segment.size(); ++k)
    circuit.steps[k].local.gate = std::move(gates.segment[k]);
  circuit.angles = gates.angles;
  return uses;
}

// Nothing, unless the circuit's parts and light cones pay.
std::optional<ChosenEvaluator> in_pieces(const Task& task, const Options& options) {
  const WideJob job = wide_job(task.circuit, task.rows, task.use);
  std::optional<Reduction> reduction = Reduction::of(task.circuit, job, options);
  if (!reduction) return std::nullopt;
  std::optional<AngleUses> angles;
  if (task.variables == Variables::angles) angles = separate_angles(reduction->circuit());
  std::optional<PlacedPieces> pieces = reduction->for_observables(task.observables);
  if (!pieces) return std::nullopt;
  ChosenEvaluator chosen = evaluator_of(std::move(*pieces), task.circuit, task.rows, task.use);
  chosen.warnings = reduction->warnings();
  chosen.angles = std::move(angles);
  return chosen;
}

// Nothing, if the terms have no pieces.
std::optional<ChosenEvaluator> by_shots_of_each_term(const Task& task, const Options& options) {
  for (const PauliSum& observable : task.observables) check_observable(observable, task.circuit.qubits());
  const NoiseRules noise(task.use.noise, task.circuit.qubits());
  std::optional<MeasuredTerms> terms = MeasuredTerms::of(task.observables, noise);
  if (!terms) return std::nullopt;
  const EvaluationOptions exact = {.gradient = false, .evaluations = task.use.evaluations};
  std::optional<ChosenEvaluator> chosen = in_pieces(
      {task.circuit, terms->means, rows_with_shifts(task.rows, task.use), exact, Variables::angles}, options);
  if (!chosen) return std::nullopt;
  chosen->evaluator =
      std::make_unique<TermShotsEvaluator>(std::move(*terms), std::move(chosen->evaluator), task.use.shots);
  merge_warnings(chosen->warnings, noise.warnings());
  return with_shifts(std::move(*chosen), task.variables, task.use.seed);
}

// Shots without channels stand for a device's, whose terms share them. Only a whole state can give those.
ChosenEvaluator by_shots(const Task& task, const Options& options) {
  try {
    return on_one_state(task, options);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::out_of_memory) throw;
    std::optional<ChosenEvaluator> chosen = by_shots_of_each_term(task, options);
    if (!chosen) throw;
    return std::move(*chosen);
  }
}

ChosenEvaluator by_best_method(const Task& task, const Options& options) {
  if (task.use.shots != 0 && !wide_job(task.circuit, task.rows, task.use).has_trajectories)
    return by_shots(task, options);
  std::optional<ChosenEvaluator> chosen = in_pieces(task, options);
  return chosen ? std::move(*chosen) : on_one_state(task, options);
}

}  // namespace

WideJob wide_job(const Circuit& circuit, std::size_t rows, const EvaluationOptions& use) {
  const bool is_noisy = has_channels(circuit, use.noise);
  const bool is_density = is_noisy && use.noise_method == NoiseMethod::density;
  return {.noise = is_noisy ? &use.noise : nullptr,
          .is_density = is_density,
          .has_trajectories = is_noisy && !is_density,
          .backward = use.gradient,
          .runs = static_cast<double>(use.evaluations) *
                  std::max(static_cast<double>(shots_for(circuit, use)), 1.0),
          .rows = rows};
}

ChosenEvaluator evaluator_of(PlacedPieces pieces, const Circuit& circuit, std::size_t rows,
                             const EvaluationOptions& use) {
  const Options options = pieces.options;
  // No one piece's progress is that of the whole.
  const auto load = [circuit, rows, use, own = only_polling(options)](const Piece& piece,
                                                                      std::uint64_t seed) {
    EvaluationOptions seeded = use;
    seeded.seed = seed;
    const std::size_t members = rows * piece.rows.size();
    ChosenEvaluator chosen =
        on_one_state({circuit, piece.observables, members, seeded, Variables::parameters, &piece}, own);
    const double share = share_of_memory(piece, members, wide_job(circuit, rows, use), chosen);
    return PieceEvaluator::Loaded{std::move(chosen), share};
  };
  auto evaluator = std::make_unique<PieceEvaluator>(std::move(pieces), load, use.seed);
  const Space space = evaluator->space();
  return {options, std::move(evaluator), {}, space};
}

std::vector<std::string> ChosenEvaluator::all_warnings() const {
  std::vector<std::string> all = warnings;
  merge_warnings(all, evaluator->warnings());
  return all;
}

std::optional<AngleUses> choose_variables(LoweredCircuit& circuit, Variables variables) {
  if (variables == Variables::parameters) return std::nullopt;
  AngleUses uses(circuit);
  circuit = uses.separated(std::move(circuit));
  return uses;
}

std::size_t rows_with_shifts(std::size_t rows, const EvaluationOptions& use) {
  constexpr std::size_t kShiftsAtOnce = 64;
  return use.gradient ? std::max(rows, kShiftsAtOnce) : rows;
}

ChosenEvaluator with_shifts(ChosenEvaluator of_angles, Variables variables, std::uint64_t seed) {
  AngleUses uses = of_angles.angles.value();  // NOLINT(bugprone-unchecked-optional-access)
  if (variables == Variables::angles) {
    uses = uses.as_parameters();
  } else {
    of_angles.angles.reset();
  }
  of_angles.evaluator =
      std::make_unique<ShiftEvaluator>(std::move(uses), std::move(of_angles.evaluator), seed);
  return of_angles;
}

std::vector<std::string> unused_readout_error(const Circuit& circuit, const EvaluationOptions& use) {
  if (use.noise.readout.empty() || (use.shots != 0 && !has_channels(circuit, use.noise))) return {};
  return {
      "the noise model's readout error has no effect: these values are the state's own, and no bit is read"};
}

ChosenEvaluator choose_evaluator(const Circuit& circuit, const std::vector<PauliSum>& observables,
                                 std::size_t rows, const Options& options, const EvaluationOptions& use,
                                 const SharedSpace& space, Variables variables) {
  if (space) {
    const Job job = {.needs_all_qubits = true, .sector = SectorJob()};
    return by_adjoint_in(space, reduce(circuit, job, options).lowered, observables, rows, use, nullptr);
  }
  if (use.shots == 1) throw Error(ErrorKind::invalid_input, "a standard error needs at least 2 shots");
  ChosenEvaluator chosen = by_best_method({circuit, observables, rows, use, variables}, options);
  merge_warnings(chosen.warnings, unused_readout_error(circuit, use));
  return chosen;
}

}  // namespace ketwarp::detail
