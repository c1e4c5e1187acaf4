// cuStateVec's side of bench/compare.
#include <algorithm>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "bench/job.hpp"
#include "bench/peers/cuda/engines.hpp"

namespace ketwarp::bench {
namespace {

// Starts CUDA and the libraries, and loads their common kernels.
void start_up() {
  constexpr int kQubits = 16;
  PeerCircuit circuit{.qubits = kQubits};
  for (int qubit = 0; qubit < kQubits; ++qubit)
    circuit.gates.emplace_back(PeerGate{.name = "ry", .targets = {qubit}, .angles = {0}}).turn(1);
  static_cast<void>(make_gradient(kQubits)->evaluate(circuit));
  const auto engine = make_engine("updater", kQubits);
  engine->load(circuit);
  engine->run();
}

void time_circuit(const Job& job, const PeerCircuit& circuit) {
  const PeerCircuit start = read_peer_circuit(job.text("start"));
  const std::vector<std::uint64_t> indices = job.indices();
  double best = std::numeric_limits<double>::infinity();
  for (const std::string& setting : job.list("settings")) {
    std::unique_ptr<PeerEngine> engine;
    const auto finish = [&](const std::string& mode, double seconds) {
      report({setting, mode, seconds, real_and_imaginary(engine->amplitudes(indices))});
    };
    const double first = seconds_of([&] {
      engine = make_engine(setting, circuit.qubits);
      engine->load(circuit);
      engine->run();
    });
    finish("first", first);
    best = std::min(best, first);
    if (first > 1.5 * best && first > best + 0.5) continue;  // Too far behind to win when repeated.
    for (const std::string& mode : job.list("modes")) {
      const auto prepare = [&] {
        engine->reset();
        if (mode != "dense") return;
        engine->load(start);
        engine->run();
        engine->load(circuit);
      };
      finish(mode, job.repeat(prepare, [&] { engine->run(); }));
    }
  }
}

// `evaluate` allocates on its first call.
void time_objective(const Job& job, const std::string& setting, const PeerCircuit& original,
                    const std::function<std::vector<double>(const PeerCircuit&)>& evaluate) {
  PeerCircuit circuit = original;
  std::vector<double> values;
  const auto work = [&] { values = evaluate(circuit); };
  const auto move = [&] {
    for (PeerGate& gate : circuit.gates) {
      if (gate.has_parameter()) gate.turn(kParameterStep);
    }
  };
  const double first = seconds_of(work);
  report({setting, "first", first, values});
  const double seconds = job.repeat(move, work);
  circuit = original;
  move();
  work();
  report({setting, "repeated", seconds, values});
}

void time_energy(const Job& job, const PeerCircuit& original) {
  for (const std::string& setting : job.list("settings")) {
    std::unique_ptr<PeerEngine> engine;
    time_objective(job, setting, original, [&](const PeerCircuit& circuit) {
      if (!engine) engine = make_engine(setting, circuit.qubits);
      engine->reset();
      engine->load(circuit);
      engine->run();
      return std::vector{engine->ising_energy()};
    });
  }
}

void time_gradient(const Job& job, const PeerCircuit& original) {
  std::unique_ptr<PeerGradient> gradient;
  time_objective(job, "gates", original, [&](const PeerCircuit& circuit) {
    if (!gradient) gradient = make_gradient(circuit.qubits);
    return gradient->evaluate(circuit);
  });
}

void time_readout(const Job& job, const PeerCircuit& circuit) {
  const auto engine = make_engine("updater", circuit.qubits);
  engine->load(circuit);
  engine->run();
  double energy = 0;
  const double seconds = job.repeat([] {}, [&] { energy = engine->ising_energy(); });
  report({"default", "energy", seconds, {energy}});
}

void run(const Job& job) {
  const std::string& task = job.text("task");
  if (task == "version") {
    const std::size_t version = custatevec_version();
    return fmt::print("{}.{}.{}\n", version / 10000, version / 100 % 100, version % 100);
  }
  const PeerCircuit circuit = read_peer_circuit(job.text("gates"));
  start_up();
  if (task == "circuit") return time_circuit(job, circuit);
  if (task == "energy") return time_energy(job, circuit);
  if (task == "gradient") return time_gradient(job, circuit);
  if (task == "readout") return time_readout(job, circuit);
  throw std::invalid_argument(fmt::format("there is no task '{}'", task));
}

}  // namespace
}  // namespace ketwarp::bench

int main(int argc, char** argv) { return ketwarp::bench::run_job(argc, argv, ketwarp::bench::run); }
