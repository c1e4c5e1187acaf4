// ketwarp's side of bench/compare, through the public API. It also writes out the circuits for the peers.
#include <algorithm>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <ketwarp/convert.hpp>
#include <ketwarp/device.hpp>
#include <ketwarp/objective.hpp>
#include <ketwarp/state.hpp>
#include <ketwarp/transforms.hpp>

#include "bench/circuits/gate_list.hpp"
#include "bench/circuits/workloads.hpp"
#include "bench/job.hpp"

namespace ketwarp::bench {
namespace {

Ansatz workload_of(const Job& job) {
  if (job.has("file")) return {read_circuit(job.text("file")), {}};
  const std::string& name = job.text("circuit");
  const int n = job.integer("qubits");
  const std::uint64_t seed = job.has("seed") ? job.integer("seed") : kStandardSeed;
  if (n < 4 || (name == "qaoa" && n % 2 != 0))
    throw std::invalid_argument(fmt::format("there is no {} of {} qubits", name, n));
  if (name == "plain") return {Circuit(n).gate("h", {n - 1}), {}};
  if (name == "start") return {dense_start(n), {}};
  if (name == "qv") return {quantum_volume(n, seed), {}};
  if (name == "transpiled") return {quantum_volume_in_cx(n, seed), {}};
  if (name == "qft") return {fourier_transform(n), {}};
  if (name == "qaoa") return {qaoa(n, seed), {}};
  if (name == "toffoli") return {toffoli_network(n, seed), {}};
  if (name == "heisenberg_grid") return {heisenberg_grid(n), {}};
  if (name == "fsim_grid") return {fsim_grid(n, seed), {}};
  if (name == "hea") return hardware_efficient(n, std::vector(10, n - 1), seed);
  if (name == "grad") return hardware_efficient(n, std::vector(6, n - 1), seed);
  if (name == "small") return hardware_efficient(n, {14, 26}, seed);
  throw std::invalid_argument(fmt::format("there is no circuit '{}'", name));
}

std::string bound_json(const Ansatz& workload) {
  return write_circuit(workload.circuit, CircuitFormat::json, {.parameters = workload.parameters}).text;
}

Options with_tier(Options options, const std::string& setting) {
  if (setting == "interpreted") options.compilation = Compilation::never;
  if (setting == "compiled") options.compilation = Compilation::always;
  return options;
}

// A pass that could not be compiled must not be reported as compiled.
void refuse_warnings(const std::vector<std::string>& warnings) {
  if (!warnings.empty()) throw std::runtime_error(warnings.front());
}

// The likeliest, since a state may be sparse, and others from all over.
std::vector<std::uint64_t> choose_indices(const State& state) {
  std::vector<std::uint64_t> indices = {state.likeliest(1)[0].index};
  std::mt19937_64 engine(kStandardSeed);
  while (indices.size() < 64) indices.push_back(engine() >> (64 - state.qubits()));
  return indices;
}

class Session {
 public:
  explicit Session(const Job& job)
      : job_(&job),
        workload_(workload_of(job)),
        device_(job.text("device") == "gpu" ? Device::gpu() : Device::cpu()),
        options_{
            .backend = device_.is_gpu() ? Backend::gpu : Backend::cpu,
            .precision = job.text("precision") == "single" ? Precision::complex64 : Precision::complex128,
            .threads = job.integer("threads"),
            .space = Space::full},
        ising_(ising_chain(workload_.circuit.qubits())) {
    if (job.has("indices")) indices_ = job.indices();
    // Starts CUDA or the threads.
    static_cast<void>(simulate(dense_start(16), {}, with_tier(options_, "interpreted")));
  }

  void time_circuit() {
    const auto& [circuit, parameters] = workload_;
    {
      std::optional<State> state;
      const double seconds = seconds_of([&] { state = simulate(circuit, parameters, options_); });
      const std::uint64_t peak = pool_statistics(device_).peak_bytes;
      if (indices_.empty()) indices_ = choose_indices(*state);
      report({"default", "first", seconds, amplitudes_of(*state), indices_, peak});
    }
    for (const std::string& setting : job_->list("settings")) {
      Plan plan(circuit, with_tier(options_, setting));
      State state(circuit.qubits(), with_tier(options_, "interpreted"));
      const auto work = [&] { state.apply(plan, workload_.parameters); };
      for (const std::string& mode : job_->list("modes")) {
        const auto prepare = [&] { start(state, mode == "dense"); };
        prepare();
        work();
        const double seconds = job_->repeat(prepare, work);
        refuse_warnings(plan.warnings());
        report({setting, mode, seconds, amplitudes_of(state), {}, 0, plan.summary().passes});
      }
    }
  }

  void time_objective(bool with_gradient) const {
    std::vector<double> parameters = workload_.parameters;
    std::vector<double> values(with_gradient ? 1 + parameters.size() : 1);
    std::optional<Objective> objective;
    const auto evaluate = [&] { values[0] = (*objective)(parameters, std::span(values).subspan(1)); };
    const auto begin = [&](const Options& options) {
      objective.emplace(workload_.circuit, ising_, options, EvaluationOptions{.gradient = with_gradient});
      evaluate();
    };
    const auto move = [&] { std::ranges::for_each(parameters, [](double& p) { p += kParameterStep; }); };
    const double first = seconds_of([&] { begin(options_); });
    report({"default", "first", first, values, {}, pool_statistics(device_).peak_bytes});
    for (const std::string& setting : job_->list("settings")) {
      begin(with_tier(options_, setting));
      const double seconds = job_->repeat(move, evaluate);
      parameters = workload_.parameters;
      move();
      evaluate();
      refuse_warnings(objective->warnings());
      report({setting, "repeated", seconds, values});
    }
  }

  // What is read from a finished state, in the order that the circuit left it in.
  void time_readout() const {
    State state = simulate(workload_.circuit, workload_.parameters, with_tier(options_, "interpreted"));
    const auto time = [&](const std::function<void()>& work) {
      work();
      return job_->repeat([] {}, work);
    };
    double energy = 0;
    const double seconds = time([&] { energy = state.expectation(ising_); });
    report({"default", "energy", seconds, {energy}});
    std::uint64_t seed = 0;
    report({"default", "shots", time([&] { static_cast<void>(state.sample(1'000'000, ++seed)); })});
    const Array view = state.view();
    report({"default", "fft", time([&] { linalg::fft(view, 0, view); })});
  }

 private:
  static void start(State& state, bool dense) {
    state.reset();
    if (!dense) return;
    state.apply(dense_start(state.qubits()));
    static_cast<void>(state.view());  // Restores the natural order.
  }

  [[nodiscard]] std::vector<double> amplitudes_of(const State& state) const {
    return real_and_imaginary(state.amplitudes(indices_));
  }

  const Job* job_;
  Ansatz workload_;
  Device device_;
  Options options_;
  PauliSum ising_;
  std::vector<std::uint64_t> indices_;
};

void run(const Job& job) {
  const std::string& task = job.text("task");
  if (task == "json") return fmt::print("{}", bound_json(workload_of(job)));
  if (task == "gates") {
    const Ansatz workload = workload_of(job);
    const bool is_bound = workload.circuit.parameter_names().empty();
    return fmt::print("{}", gate_list(is_bound ? workload.circuit : parse_circuit(bound_json(workload))));
  }
  if (task == "device")
    return fmt::print("{}\n", describe(job.text("device") == "gpu" ? Device::gpu() : Device::cpu()).name);
  if (task == "circuit") return Session(job).time_circuit();
  if (task == "readout") return Session(job).time_readout();
  if (task == "energy" || task == "gradient") return Session(job).time_objective(task == "gradient");
  throw std::invalid_argument(fmt::format("there is no task '{}'", task));
}

}  // namespace
}  // namespace ketwarp::bench

int main(int argc, char** argv) { return ketwarp::bench::run_job(argc, argv, ketwarp::bench::run); }
