// The names by which C and Python set a workflow's options. Defaults stay in the library.
//
// `Given` has read(name, field) and choose(name, choices, field), which leave the field alone if the name is
// absent, and is_any(name).
#pragma once

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <optional>
#include <utility>

#include <ketwarp/ketwarp.hpp>

namespace ketwarp::bindings {

template <class Given>
SectorRequest read_sector(Given& given) {
  SectorRequest request;
  for (const auto& [name, field] : {std::pair("electrons", &request.electrons),
                                    {"spin", &request.spin},
                                    {"symmetry", &request.symmetry}}) {
    given.is_any(name) ? void(*field = kAny) : given.read(name, *field);
  }
  given.choose("spin_order", kSpinOrders, request.spin_order);
  return request;
}

struct CheckpointRequest {
  std::optional<std::filesystem::path> path;
  bool resumes = false;

  // With a path, it settles the seed.
  [[nodiscard]] std::optional<Checkpoint> open(std::optional<std::uint64_t>& seed) const {
    if (!path && resumes) throw Error(ErrorKind::invalid_input, "resume needs a checkpoint");
    if (!path) return std::nullopt;
    Checkpoint checkpoint = Checkpoint::open(*path, resumes, seed);
    seed = checkpoint.seed();
    return checkpoint;
  }
};

template <class Given>
CheckpointRequest read_search(Given& given, MinimizeOptions& search) {
  given.choose("optimizer", list_optimizers(), search.optimizer);
  given.read("max_iterations", search.max_iterations);
  given.read("max_evaluations", search.max_evaluations);
  given.read("tolerance", search.tolerance);
  given.read("learning_rate", search.learning_rate);
  given.read("regularization", search.regularization);
  CheckpointRequest checkpoint;
  given.read("checkpoint", checkpoint.path);
  given.read("resume", checkpoint.resumes);
  return checkpoint;
}

struct VqeRequest {
  template <class Given>
  explicit VqeRequest(Given& given)
      : sector(read_sector(given)), checkpoint(read_search(given, settings.search)) {
    given.choose("ansatz", kAnsatzes, ansatz);
    given.read("reference", sector.occupied);
    given.read("layers", layers);
    given.read("starts", settings.starts);
    given.read("seed", settings.seed);
    given.read("level", settings.level);
    given.read("compare_exact", settings.compare_exact);
    given.choose("pool", kPools, settings.pool);
    given.read("pool_tolerance", settings.pool_tolerance);
    given.read("max_excitations", settings.max_excitations);
    std::vector<std::string> excitations;
    given.read("excitations", excitations);
    for (const std::string& name : excitations) settings.own_pool.push_back(parse_excitation(name));
  }

  [[nodiscard]] VqeProblem problem(const Hamiltonian& hamiltonian,
                                   const std::optional<Circuit>& circuit) const {
    if (ansatz.has_value() == circuit.has_value())
      throw Error(ErrorKind::invalid_input, "vqe takes either a circuit or the name of an ansatz");
    return circuit ? VqeProblem(hamiltonian, *circuit, sector)
                   : VqeProblem(hamiltonian, *ansatz, sector, layers);
  }

  [[nodiscard]] VqeResult run(const VqeProblem& minimised, const Options& options) {
    std::optional<Checkpoint> opened = checkpoint.open(settings.seed);
    settings.search.checkpoint = opened ? &*opened : nullptr;
    VqeResult found = vqe(minimised, settings, options);
    if (opened) std::ranges::copy(opened->warnings(), std::back_inserter(found.warnings));
    return found;
  }

  VqeOptions settings;
  SectorRequest sector;
  CheckpointRequest checkpoint;
  std::optional<Ansatz> ansatz;
  int layers = kDefaultLayers;
};

struct QaoaRequest {
  template <class Given>
  QaoaRequest(Given& given, QaoaProblem posed)
      : problem(std::move(posed)), checkpoint(read_search(given, settings.search)) {
    bool maximizes = problem.goal == Goal::maximize;
    std::optional<Mixer> mixer;
    given.read("maximize", maximizes);
    given.read("ones", problem.ones);
    given.choose("mixer", kMixers, mixer);
    given.read("depth", settings.depth);
    given.read("cvar", settings.cvar);
    given.read("shots", settings.shots);
    given.read("seed", seed);
    problem.goal = maximizes ? Goal::maximize : Goal::minimize;
    check_mixer(mixer, problem.ones);
  }

  [[nodiscard]] QaoaResult run(const Options& options) {
    std::optional<Checkpoint> opened = checkpoint.open(seed);
    settings.search.checkpoint = opened ? &*opened : nullptr;
    settings.seed = settings.search.seed = seed ? *seed : draw_seed();
    QaoaResult found = qaoa(problem, settings, options);
    if (opened) std::ranges::copy(opened->warnings(), std::back_inserter(found.warnings));
    return found;
  }

  QaoaProblem problem;
  QaoaOptions settings;
  CheckpointRequest checkpoint;
  std::optional<std::uint64_t> seed;
};

struct ExactRequest {
  template <class Given>
  explicit ExactRequest(Given& given) : sector(read_sector(given)) {
    search.seed = draw_seed();
    given.read("spin_squared", sector.spin_squared);
    given.read("count", search.count);
    given.read("tolerance", search.tolerance);
    given.read("max_products", search.max_products);
    given.read("seed", search.seed);
  }

  SectorRequest sector;
  LanczosOptions search;
};

template <class Given>
TimeSeriesOptions read_time_series(Given& given) {
  TimeSeriesOptions settings;
  given.read("steps", settings.steps);
  given.read("tolerance", settings.tolerance);
  given.read("imaginary", settings.imaginary);
  given.read("trotter", settings.trotter_order);
  given.read("trotter_steps", settings.trotter_steps);
  return settings;
}

template <class Given>
EvolutionOptions read_evolution(Given& given) {
  EvolutionOptions settings;
  given.read("tolerance", settings.tolerance);
  given.read("imaginary", settings.imaginary);
  given.read("start_time", settings.start_time);
  return settings;
}

// Without a circuit, a state is as wide as the widest operator.
inline Circuit empty_circuit_for(const Hamiltonian& hamiltonian, const TimeSeriesOptions& settings) {
  int qubits = std::max(hamiltonian.qubits, 1);
  for (const PauliSum& observable : settings.observables) qubits = std::max(qubits, observable.qubits());
  for (const Drive& drive : settings.drives) qubits = std::max(qubits, drive.sum.qubits());
  return Circuit(qubits);
}

template <class Given>
RunRequest read_run(Given& given) {
  RunRequest request;
  given.read("shots", request.shots);
  given.read("seed", request.seed);
  given.read("top", request.likeliest);
  given.read("amplitudes", request.amplitudes);
  given.read("initial_state", request.initial_state);
  given.read("save_state", request.save_state);
  return request;
}

struct EntropyRequest {
  template <class Given>
  explicit EntropyRequest(Given& given) {
    std::optional<std::vector<int>> part;
    given.read("part", part);
    given.read("renyi", orders);
    given.choose("method", kSchmidtMethods, method);
    if (part) parts = {*part};
  }

  std::vector<std::vector<int>> parts;
  std::vector<double> orders;
  SchmidtMethod method = SchmidtMethod::automatic;
};

template <class Given>
Cluster read_cluster(Given& given) {
  constexpr double kGigabyte = 1e9;
  Cluster cluster;
  double gigabytes = cluster.link_bytes_per_second / kGigabyte;
  given.read("ranks", cluster.ranks);
  given.read("link_bandwidth", gigabytes);
  cluster.link_bytes_per_second = gigabytes * kGigabyte;
  return cluster;
}

template <class Given>
DensityOptions read_density(Given& given) {
  DensityOptions options;
  given.choose("spin_order", kSpinOrders, options.spin_order);
  given.read("by_spin", options.by_spin);
  given.read("two_body", options.two_body);
  return options;
}

}  // namespace ketwarp::bindings
