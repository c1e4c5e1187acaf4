// Times whole jobs on a full state: noisy trajectories, the steps of Krylov methods, QAOA, and the search for
// reductions.
#include <cstdint>
#include <optional>
#include <vector>

#include <fmt/format.h>
#include <ketwarp/evolution.hpp>
#include <ketwarp/lanczos.hpp>
#include <ketwarp/objective.hpp>
#include <ketwarp/qaoa.hpp>

#include "bench/circuits/workloads.hpp"
#include "bench/main.hpp"
#include "bench/timing.hpp"
#include "simulator/batches/choose_evaluator.hpp"
#include "simulator/spaces/full/full_space.hpp"

namespace ketwarp::bench {
namespace {

void time_trajectories(int most_qubits, const Options& options) {
  const NoiseModel noise = {.channels = {{.after = {"cx"}, .channel = Channel::depolarizing(0.002)},
                                         {.after = {"ry"}, .channel = Channel::amplitude_damping(0.001)}}};
  for (int qubits = 8; qubits <= most_qubits; ++qubits) {
    const Ansatz ansatz = hardware_efficient(qubits, std::vector(4, qubits - 1));
    Objective objective(ansatz.circuit, ising_chain(qubits), options, {.gradient = false, .noise = noise});
    const double seconds = median_seconds(3, [] {}, [&] { objective(ansatz.parameters); });
    fmt::print("| 1,024 trajectories, {} qubits | {} | |\n", qubits, format_time(seconds));
  }
}

PauliSum heisenberg_ring(int qubits) {
  PauliSum ring;
  for (int site = 0; site < qubits; ++site) {
    for (const char pauli : {'X', 'Y', 'Z'})
      ring.add(1, fmt::format("{0}{1} {0}{2}", pauli, site, (site + 1) % qubits));
  }
  return ring;
}

double seconds_of_product(const PauliSum& hamiltonian, const Options& options) {
  const auto space = detail::make_full_space(detail::make_placement(options), hamiltonian.qubits());
  const auto product = space->load_operator(hamiltonian, space->natural_layout());
  const Array pair = space->allocate({2});
  pair.at(0, 0).assign(simulate(dense_start(hamiltonian.qubits()), {}, options).view());
  return median_seconds(3, [] {}, [&] { product->apply(pair.at(0, 0), pair.at(0, 1)); });
}

void time_krylov_steps(int qubits, const Options& options) {
  const PauliSum ring = heisenberg_ring(qubits);
  const double product = seconds_of_product(ring, options);
  const auto row = [&](const char* name, double seconds, std::uint64_t products) {
    const double step = seconds / static_cast<double>(products);
    fmt::print("| {}, {} spins | {} | {:.2f} products |\n", name, qubits, format_time(step), step / product);
  };
  row("a product with H", product, 1);
  std::uint64_t products = 0;
  double seconds = seconds_of([&] { products = lowest_eigenstates(ring, {}, options).front().products; });
  row("a step of exact", seconds, products);
  State state = simulate(dense_start(qubits), {}, options);
  seconds = seconds_of([&] { products = evolve(state, ring, 1).products; });
  row("a step of evolve", seconds, products);
}

void time_qaoa(int vertices, const Options& options) {
  QaoaResult found;
  const double seconds =
      seconds_of([&] { found = qaoa(max_cut(cubic_graph(vertices)), {.depth = 3}, options); });
  fmt::print("| QAOA of depth 3, {} vertices | {} | {} evaluations at that depth |\n", vertices,
             format_time(seconds), found.stages.back().evaluations);
}

// What the search for parts and light cones adds to a first run that it cannot shorten.
void time_search(const char* name, const Ansatz& workload, std::optional<EvaluationOptions> use,
                 const Options& options) {
  const Circuit& circuit = workload.circuit;
  const std::vector energy = {ising_chain(circuit.qubits())};
  const double search = median_seconds(
      5, [] {},
      [&] {
        const auto found = detail::Reduction::of(
            circuit, use ? detail::wide_job(circuit, 1, *use) : detail::WideJob(), options);
        if (found) use ? void(found->for_observables(energy)) : void(found->for_amplitudes());
      });
  Options full = options;
  full.space = Space::full;
  std::vector<double> gradient(use && use->gradient ? workload.parameters.size() : 0);
  const double run = seconds_of([&] {
    use ? void(Objective(circuit, energy.front(), full, *use)(workload.parameters, gradient))
        : void(simulate(circuit, workload.parameters, full));
  });
  fmt::print("| looking for reductions, {}{} | {} | {:.1f}% of a first run |\n", name, circuit.qubits(),
             format_time(search), 100 * search / run);
}

void time_searches(int qubits, const Options& options) {
  time_search("qv", {quantum_volume(qubits, kStandardSeed)}, {}, options);
  time_search("qft", {fourier_transform(qubits)}, {}, options);
  time_search("hea", hardware_efficient(qubits, std::vector(10, qubits - 1)), {}, options);
  time_search("qaoa", {qaoa(qubits, kStandardSeed)}, {}, options);
  time_search("grad", hardware_efficient(qubits - 4, std::vector(6, qubits - 5)), EvaluationOptions(),
              options);
  time_search("small", hardware_efficient(15, {14, 26}), EvaluationOptions{.gradient = false}, options);
}

int time_jobs(Backend backend, int qubits) {
  fmt::print("| job | time | |\n|---|---|---|\n");
  const Options full = {.backend = backend, .space = Space::full};
  time_trajectories(qubits - 4, full);
  time_krylov_steps(qubits, full);
  time_qaoa(qubits + 2, {.backend = backend});
  time_searches(qubits + 2, {.backend = backend});
  return 0;
}

}  // namespace
}  // namespace ketwarp::bench

int main(int argc, char** argv) {
  using namespace ketwarp;
  return bench::run_on_named_device(
      {argv, argv + argc}, [] { return bench::time_jobs(Backend::gpu, 28); },
      [] { return bench::time_jobs(Backend::cpu, 22); });
}
