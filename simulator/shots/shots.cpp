#include <ketwarp/shots.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include <ketwarp/npy.hpp>

#include "circuits/expansion/outline.hpp"
#include "linalg/runtime/thread_limit.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/prepare/prepare.hpp"
#include "simulator/ranks/batch_sharing.hpp"
#include "simulator/shots/shot_demand.hpp"
#include "simulator/shots/trajectories.hpp"
#include "simulator/shots/whole_shots.hpp"
#include "simulator/spaces/density/density_space.hpp"
#include "simulator/spaces/observable.hpp"
#include "simulator/states/state_file.hpp"

namespace ketwarp {
namespace {

using namespace detail;

// The qubits that it reads, beside those that the circuit measures.
std::vector<bool> read_by(const ShotRequest& request, const Circuit& circuit) {
  std::vector<bool> is_read = observed_by(request.observables, circuit);
  if (request.counts && !counts_show_registers(CircuitAccess::tree(circuit)))
    is_read.assign(is_read.size(), true);
  return is_read;
}

// With its observables on the active qubits.
ShotRequest checked(ShotRequest request, const ActiveQubits& active, const Options& options) {
  const int qubits = active.circuit_qubits();
  check_shots(request.shots);
  require_indexable(active.size(), options, 1);
  for (PauliSum& observable : request.observables) {
    check_observable(observable, qubits);
    observable = active.narrowed(observable);
  }
  if (request.initial_state)
    request.initial_state = checked_state(*request.initial_state, qubits, "the initial state");
  return request;
}

ShotResults run_trajectories(ShotPaths& paths, int qubits, const ShotRequest& request,
                             const Options& options) {
  Demand demand = demand_of_shots(
      options, *paths.first(),
      {.qubits = qubits, .shots = request.shots, .observables = request.observables, .paths = &paths});
  demand.vectors = request.initial_state ? 2 : 1;
  demand.purpose = "shots from an initial state";
  Options chosen;
  std::optional<Trajectories> trajectories;
  const auto place = [&](const Options& where) {
    chosen = choose_backend(where, demand);
    trajectories.emplace(chosen, demand, request.observables, request.memory_budget);
    return chosen.backend;
  };
  const bool shares_shots = prepare_whole_states(options, request.shots > 1, place);
  if (!shares_shots) place(options);
  Array initial;
  if (request.initial_state) {
    const Device device = device_of(chosen);
    const auto [first, count] = range_of(share_of(chosen), qubits);
    on_every_share(chosen, [&] {
      initial = Array::zeros({std::int64_t{1} << local_qubits(chosen, qubits)}, dtype_of(chosen), device);
    });
    if (count != 0) initial.slice(0, 0, count).assign(request.initial_state->slice(0, first, first + count));
  }
  auto [counts, means] = trajectories->run({.first = paths.first(),
                                            .paths = &paths,
                                            .initial_state = initial.data(),
                                            .counts = request.counts,
                                            .sharers = shares_shots ? options.communicator.get() : nullptr},
                                           request.shots, request.seed, options.progress);
  return {.counts = std::move(counts), .expectations = std::move(means), .backend = chosen.backend};
}

[[noreturn]] void refuse_density(std::string_view reason) {
  throw Error(ErrorKind::unsupported,
              fmt::format("the density method keeps no outcomes of mid-circuit measurements, and {}; use "
                          "trajectories",
                          reason));
}

// A measurement stays open, to be drawn from the final matrix, unless its qubit is mixed afterwards.
std::vector<MeasurementRecord> final_records(const Stretch& stretch) {
  std::vector<MeasurementRecord> records;
  u64 mixed_later = 0;
  for (auto step = stretch.steps.rbegin(); step != stretch.steps.rend(); ++step) {
    const int qubit = step->targets.first;
    if (step->kind == ShotStep::Kind::measure)
      records.push_back({.wire = static_cast<u32>(step->wire),
                         .qubit = static_cast<u8>(qubit),
                         .is_open = !has_bit(mixed_later, qubit)});
    mixed_later |= step->mixes;
  }
  std::ranges::reverse(records);
  for (const Stretch::Digit& digit : stretch.digits) {
    const MeasurementRecord record = records[digit.measurement];
    if (!record.is_open) refuse_density(fmt::format("the counts need one of qubit {}", u32{record.wire}));
  }
  return records;
}

Counts draw_counts(std::vector<double> sums, const ShotPaths& paths,
                   std::span<const MeasurementRecord> records, const ShotRequest& request,
                   const Options& options) {
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  Tally tally;
  for (u64 shot = 0; shot < request.shots; ++shot) {
    if ((shot + 1) % kShotsInRound == 0)
      report_progress(options, static_cast<double>(shot) / static_cast<double>(request.shots));
    const ShotKey key = ShotKey::of(request.seed, shot);
    const auto basis = std::ranges::lower_bound(sums, (1 - key.for_event(0)) * sums.back()) - sums.begin();
    tally.add(*paths.first(), records, paths.rules(), key, basis);
  }
  Counts counts;
  tally.move_to(counts);
  return counts;
}

ShotResults run_density(const ShotPaths& paths, int qubits, const ShotRequest& request,
                        const Options& options) {
  const Stretch& stretch = *paths.first();
  if (stretch.awaits) refuse_density("this circuit reads one");
  std::vector<MeasurementRecord> records;
  if (request.counts) records = final_records(stretch);
  const LoweredCircuit circuit = circuit_of(stretch.steps, qubits);
  Options chosen;
  const auto place = [&](const Options& where) {
    chosen = place_density(where, circuit, 1);
    return chosen.backend;
  };
  // Ranks that each have room for the matrix all compute it.
  if (!prepare_whole_states(options, /*has_several=*/true, place)) place(options);
  const DensitySpace space(make_space(chosen, 2 * qubits));
  const Array matrix = space.allocate({});
  const auto runner = space.load_circuit(circuit, {.from_zero = !request.initial_state});
  if (request.initial_state) space.write_pure_state(matrix, *request.initial_state);
  runner->run(amplitudes_of(matrix), !request.initial_state);
  space.backend().synchronize();
  ShotResults results = {.backend = chosen.backend, .warnings = runner->warnings()};
  for (const PauliSum& observable : request.observables)
    results.expectations.push_back({space.load_operator(observable, runner->exit())->expectation(matrix)});
  if (request.counts)
    results.counts =
        draw_counts(space.probabilities(matrix, runner->exit()), paths, records, request, options);
  return results;
}

bool takes_small_matrices(int qubits, const ShotRequest& request, const Options& options) {
  return request.method != NoiseMethod::density && runs_unplanned(options, qubits);
}

ShotResults run_paths(ShotPaths& paths, int qubits, const ShotRequest& request, const Options& options) {
  return request.method == NoiseMethod::density ? run_density(paths, qubits, request, options)
                                                : run_trajectories(paths, qubits, request, options);
}

}  // namespace

std::vector<bool> detail::observed_by(std::span<const PauliSum> observables, const Circuit& circuit) {
  std::vector<bool> is_read(circuit.qubits());
  for (const PauliSum& observable : observables) {
    check_observable(observable, circuit.qubits());
    for (const PauliTerm& term : observable.terms()) {
      for (const PauliFactor& factor : term.string.factors()) is_read[factor.qubit] = true;
    }
  }
  return is_read;
}

ShotResults detail::run_whole_shots(const Circuit& circuit, std::span<const double> parameters,
                                    const ShotRequest& request, const Options& options) {
  const ThreadLimit limit(options.threads);
  const ActiveQubits active =
      request.initial_state ? ActiveQubits(circuit.qubits())
                            : active_in_shots(circuit, request.noise, read_by(request, circuit), options);
  const int qubits = active.size();
  const ShotRequest wanted = checked(request, active, options);
  ShotPaths paths(circuit, parameters, request.noise, active, takes_small_matrices(qubits, request, options));
  ShotResults results = run_paths(paths, qubits, wanted, options);
  std::ranges::move(paths.rules().warnings(), std::back_inserter(results.warnings));
  return results;
}

ShotResults detail::run_program(const Circuit& circuit, std::span<const double> parameters,
                                ShotProgram program, const ShotRequest& request, const Options& options) {
  const ThreadLimit limit(options.threads);
  const int qubits = program.active.size();
  const ShotRequest wanted = checked(request, program.active, options);
  ShotPaths paths(circuit, parameters, std::move(program), takes_small_matrices(qubits, request, options));
  return run_paths(paths, qubits, wanted, options);
}

Array read_state(const std::filesystem::path& path, int qubits) {
  Array state = read_npy(path);
  // A column, as Qiskit and QuTiP print a ket.
  if (state.rank() == 2 && state.extent(1) == 1) state = state.at(1, 0);
  return checked_state(state, qubits, path.string());
}

}  // namespace ketwarp
