// Times the standard workloads through the public API. docs/performance.md describes the method.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <ketwarp/device.hpp>
#include <ketwarp/objective.hpp>
#include <ketwarp/state.hpp>

#include "bench/circuits/workloads.hpp"
#include "bench/main.hpp"
#include "bench/timing.hpp"

namespace ketwarp::bench {
namespace {

struct Sizes {
  int circuits;
  int gradient;
};

struct Result {
  double seconds = 0;
  double check = 0;  // a number that the work produced, to compare tiers and other simulators by
  std::string passes = "";
};

struct Workload {
  std::string name;
  std::function<Result(const Options&)> run;
};

// On a dense state in natural order, since tiles of zeros cost less.
Result time_circuit(const Circuit& circuit, const std::vector<double>& parameters, const Options& options) {
  Circuit spread(circuit.qubits());
  for (int qubit = 0; qubit < circuit.qubits(); ++qubit)
    spread.gate("u", {qubit}, {1 + (0.03 * qubit), 0.2 * qubit, 0});
  Options interpreted = options;
  interpreted.compilation = Compilation::never;
  Plan plan(circuit, options);
  State state(circuit.qubits(), interpreted);
  const auto prepare = [&] {
    state.reset();
    state.apply(spread);
    static_cast<void>(state.view());
  };
  const double seconds = median_seconds(3, prepare, [&] { state.apply(plan, parameters); });
  return {seconds, state.expectation(ising_chain(circuit.qubits())), std::to_string(plan.summary().passes)};
}

// Every call has new parameters. Checked by the energy, or by the length of the gradient.
Result time_objective(const Ansatz& ansatz, bool with_gradient, int runs, const Options& options) {
  Objective objective(ansatz.circuit, ising_chain(ansatz.circuit.qubits()), options,
                      {.gradient = with_gradient});
  std::vector<double> parameters = ansatz.parameters;
  std::vector<double> gradient(parameters.size());
  const auto evaluate = [&] {
    return with_gradient ? objective.value_and_gradient(parameters, gradient) : objective.value(parameters);
  };
  const double energy = evaluate();
  const double length =
      std::sqrt(std::inner_product(gradient.begin(), gradient.end(), gradient.begin(), 0.0));
  const auto move = [&] { std::ranges::for_each(parameters, [](double& parameter) { parameter += 0.01; }); };
  return {median_seconds(runs, move, evaluate), with_gradient ? length : energy};
}

std::vector<Workload> workloads(Sizes sizes) {
  const int n = sizes.circuits;
  const auto fixed = [](const Circuit& circuit, const std::vector<double>& parameters = {}) {
    return [=](const Options& options) { return time_circuit(circuit, parameters, options); };
  };
  const auto looped = [](const Ansatz& ansatz, bool with_gradient, int runs) {
    return [=](const Options& options) { return time_objective(ansatz, with_gradient, runs, options); };
  };
  const Ansatz hea = hardware_efficient(n, std::vector(10, n - 1));
  const Ansatz grad = hardware_efficient(sizes.gradient, std::vector(6, sizes.gradient - 1));
  return {{fmt::format("x{}", n), fixed(Circuit(n).gate("x", {n - 1}))},
          {fmt::format("qv{}", n), fixed(quantum_volume(n))},
          {fmt::format("qft{}", n), fixed(fourier_transform(n))},
          {fmt::format("hea{}", n), fixed(hea.circuit, hea.parameters)},
          {fmt::format("qaoa{}", n), fixed(qaoa(n))},
          {fmt::format("grad{}", sizes.gradient), looped(grad, true, 5)},
          {"small15", looped(hardware_efficient(15, {14, 26}), false, 2000)}};
}

int run_on_gpu() {
  fmt::print("{}, complex128\n{:<9}{:>13}{:>11}{:>8}{:>18}\n", describe(Device::gpu()).name, "workload",
             "interpreted", "compiled", "passes", "check");
  bool agree = true;
  for (const Workload& workload : workloads({.circuits = 30, .gradient = 26})) {
    const Result interpreted = workload.run({.backend = Backend::gpu, .compilation = Compilation::never});
    const Result compiled = workload.run({.backend = Backend::gpu, .compilation = Compilation::always});
    agree = agree && interpreted.check == compiled.check;
    fmt::print("{:<9}{:>13}{:>11}{:>8}{:>18.12f}{}\n", workload.name, format_time(interpreted.seconds),
               format_time(compiled.seconds), compiled.passes, compiled.check,
               interpreted.check == compiled.check ? "" : "  THE TIERS DIFFER");
  }
  return agree ? 0 : 1;
}

int run_on_cpu() {
  const DeviceInfo cpu = describe(Device::cpu());
  fmt::print("{}, {} threads, complex128\n{:<9}{:>11}{:>8}{:>18}\n", cpu.name, cpu.multiprocessors,
             "workload", "time", "passes", "check");
  for (const Workload& workload : workloads({.circuits = 24, .gradient = 20})) {
    const Result result = workload.run({.backend = Backend::cpu});
    fmt::print("{:<9}{:>11}{:>8}{:>18.12f}\n", workload.name, format_time(result.seconds), result.passes,
               result.check);
  }
  return 0;
}

}  // namespace
}  // namespace ketwarp::bench

int main(int argc, char** argv) {
  return ketwarp::bench::run_on_named_device({argv, argv + argc}, ketwarp::bench::run_on_gpu,
                                             ketwarp::bench::run_on_cpu);
}
