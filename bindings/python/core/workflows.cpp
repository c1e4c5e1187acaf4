// The commands. Each takes its keywords as a dict and a progress bar, and returns its report as a dict.
#include <complex>

#include "bindings/python/core/keywords.hpp"
#include "bindings/python/core/shared_state.hpp"
#include "bindings/workflows/report.hpp"

namespace ketwarp::python {
namespace {

using namespace bindings;
using Input = const Packed<const double>&;
using Sums = std::vector<PauliSum>;
// A coefficient is a formula or a Python function.
using Drives = std::vector<std::pair<PauliSum, nb::object>>;

nb::dict to_dict(Report report) {
  const auto convert = []<class Value>(Value& value) -> nb::object {
    if constexpr (std::is_same_v<Value, Table>) {
      return nb::cast(to_numpy(std::move(value.values))).attr("reshape")(value.shape);
    } else {
      return nb::cast(value);
    }
  };
  nb::dict fields;
  for (auto& [name, field] : report.fields) fields[name.c_str()] = std::visit(convert, field);
  fields["warnings"] = report.warnings;
  return fields;
}

// Returns work(keywords), and refuses those that it has not read.
template <class Read>
auto read_all(const nb::dict& given, const Read& read) {
  Keywords keywords(given);
  auto result = read(keywords);
  keywords.finish();
  return result;
}

// Follows a search: keeps its energies, asks the caller's callback, and turns Ctrl-C into an early end.
class Follower {
 public:
  Follower(MinimizeOptions& search, const std::optional<nb::callable>& callback) {
    search.callback = [this, &callback](const SearchPoint& point) {
      history_.values.insert(history_.values.end(), {static_cast<double>(point.start), point.energy});
      note_interrupt();
      set_progress_note(point.energy);
      bool goes_on = true;
      const auto ask = [&] {
        goes_on = nb::cast<bool>((*callback)(point.energy, to_numpy(point.parameters), point.iterations,
                                             point.evaluations, point.start));
      };
      return (!callback || with_gil(ask)) && goes_on && keep_going(point.progress) && !note_interrupt();
    };
  }
  Follower(const Follower&) = delete;
  Follower& operator=(const Follower&) = delete;

  // Inside released().
  [[nodiscard]] Report completed(Report report) {
    history_.shape = {history_.values.size() / 2, 2};
    report.set("history", std::move(history_));
    report.set("is_interrupted", note_interrupt());
    return report;
  }

 private:
  Table history_;
};

// The drives refer to those given.
std::vector<Drive> drives_of(const Drives& given) {
  std::vector<Drive> drives;
  drives.reserve(given.size());
  for (const auto& [sum, coefficient] : given) {
    const auto call = [function = nb::handle(coefficient)](double time) {
      double value = 0;
      if (!with_gil([&] { value = nb::cast<double>(function(time)); }))
        throw Error(ErrorKind::cancelled, "a drive raised");
      return value;
    };
    drives.push_back({sum, nb::isinstance<nb::str>(coefficient)
                               ? parse_time_function(nb::cast<std::string>(coefficient))
                               : call});
  }
  return drives;
}

nb::dict run_vqe(const Hamiltonian& hamiltonian, const std::optional<Circuit>& circuit,
                 const EvaluationOptions& evaluation, const std::vector<SharedState*>& orthogonal_to,
                 const std::vector<std::pair<double, double>>& bounds, const std::vector<Array>& singles,
                 const std::vector<Array>& doubles, const nb::dict& given, const Options& options,
                 const std::optional<nb::callable>& callback, const nb::callable& bar) {
  VqeRequest request = read_all(given, [](Keywords& keywords) {
    VqeRequest read(keywords);
    keywords.read("start", read.settings.start);
    keywords.read("named_start", read.settings.named_start);
    return read;
  });
  VqeOptions& settings = request.settings;
  settings.evaluation = evaluation;
  for (const auto& [lower, upper] : bounds) settings.search.bounds.push_back({lower, upper});
  std::vector<State> lower;
  lower.reserve(orthogonal_to.size());
  for (SharedState* state : orthogonal_to)
    settings.orthogonal_to.push_back(&lower.emplace_back(use(*state, &State::copy)));
  Follower follower(settings.search, callback);
  const auto search = [&] {
    const VqeProblem problem = request.problem(hamiltonian, circuit);
    if (!singles.empty() && problem.ansatz != Ansatz::uccsd)
      throw Error(ErrorKind::invalid_input, "only UCCSD starts from cluster amplitudes");
    if (!singles.empty()) settings.start = uccsd_parameters(*problem.reference, {singles, doubles});
    const VqeResult found = request.run(problem, options);
    return std::pair(follower.completed(report_of(found, problem)), found.circuit);
  };
  auto [report, found] = released(search, bar);
  nb::dict fields = to_dict(std::move(report));
  fields["circuit"] = std::move(found);
  return fields;
}

nb::dict run_qaoa(const Hamiltonian& cost, const nb::dict& given, const Options& options,
                  const std::optional<nb::callable>& callback, const nb::callable& bar) {
  QaoaRequest request = read_all(given, [&](Keywords& keywords) {
    return QaoaRequest(keywords, {.cost = cost.sum, .qubits = std::max(cost.qubits, 1)});
  });
  Follower follower(request.settings.search, callback);
  int depth = 0;
  const auto search = [&] {
    const QaoaResult found = request.run(options);
    depth = static_cast<int>(found.stages.size());
    return follower.completed(report_of(found, request));
  };
  nb::dict fields = to_dict(released(search, bar));
  fields["circuit"] = qaoa_circuit(request.problem, depth);
  return fields;
}

nb::dict run_exact(const Hamiltonian& hamiltonian, const nb::dict& given, const Options& options,
                   const nb::callable& bar) {
  const ExactRequest request = read_all(given, [](Keywords& keywords) { return ExactRequest(keywords); });
  ExactResult found =
      released([&] { return exact(hamiltonian, request.sector, request.search, options); }, bar);
  nb::dict fields = to_dict(report_of(found, request));
  nb::list states;
  for (Eigenstate& level : found.levels) states.append(shared(std::move(level.state)));
  fields["states"] = states;
  return fields;
}

TimeSeriesOptions series_of(const nb::dict& given, const Drives& drives, Sums observables) {
  TimeSeriesOptions settings = read_all(given, read_time_series<Keywords>);
  settings.drives = drives_of(drives);
  settings.observables = std::move(observables);
  return settings;
}

void bind_searches(nb::module_& module) {
  module.def("vqe", run_vqe);
  module.def("qaoa", run_qaoa);
  module.def("exact", run_exact);
  module.def("cut_of_edges", [](int vertices, const std::vector<std::tuple<int, int, double>>& edges) {
    Graph graph = {vertices};
    for (const auto& [u, v, weight] : edges) graph.edges.push_back({u, v, weight});
    return Hamiltonian{max_cut(graph).cost, vertices};
  });
  module.def("cut_of_file", [](const std::filesystem::path& path) {
    const Graph graph = released([&] { return read_graph(path); });
    emit_warnings(graph.warnings);
    return std::pair(Hamiltonian{max_cut(graph).cost, graph.vertices}, graph.names);
  });
}

void bind_evolution(nb::module_& module) {
  module.def("evolve", [](SharedState& start, const PauliSum& hamiltonian, const Drives& drives, double time,
                          const nb::dict& given, const nb::callable& bar) {
    EvolutionOptions settings = read_all(given, read_evolution<Keywords>);
    settings.drives = drives_of(drives);
    State state = use(start, &State::copy);
    released([&] { evolve(state, hamiltonian, time, settings); }, bar);
    return shared(std::move(state));
  });
  module.def(
      "series_of_state", [](SharedState& start, const PauliSum& hamiltonian, const Drives& drives,
                            double time, Sums observables, const nb::dict& given, const nb::callable& bar) {
        const TimeSeriesOptions settings = series_of(given, drives, std::move(observables));
        State state = use(start, &State::copy);
        return to_dict(
            released([&] { return report_of(follow(state, hamiltonian, time, settings), settings); }, bar));
      });
  module.def(
      "series_of_circuit", [](std::optional<Circuit> start, Input parameters, const Hamiltonian& hamiltonian,
                              const Drives& drives, double time, Sums observables, const nb::dict& given,
                              const Options& options, const nb::callable& bar) {
        const TimeSeriesOptions settings = series_of(given, drives, std::move(observables));
        if (!start) start = empty_circuit_for(hamiltonian, settings);
        return to_dict(released(
            [&] {
              return report_of(evolve(*start, span_of(parameters), hamiltonian.sum, time, settings, options),
                               settings);
            },
            bar));
      });
}

void bind_commands(nb::module_& module) {
  module.def("run", [](const Circuit& circuit, Input parameters, Sums observables,
                       std::optional<NoiseModel> noise, NoiseMethod method, const nb::dict& given,
                       const Options& options, const nb::callable& bar) {
    RunRequest request = read_all(given, read_run<Keywords>);
    request.observables = std::move(observables);
    request.noise = std::move(noise);
    request.method = method;
    return to_dict(released(
        [&, copy = circuit] { return report_of(run_circuit(copy, span_of(parameters), request, options)); },
        bar));
  });
  module.def("verify", [](const Circuit& circuit, Input parameters, const Sums& observables,
                          std::optional<double> tolerance, const Options& options, const nb::callable& bar) {
    return to_dict(released(
        [&, copy = circuit] {
          return report_of(verify(copy, span_of(parameters), observables, options), tolerance);
        },
        bar));
  });
  module.def("entropy", [](const Circuit& circuit, Input parameters, const nb::dict& given,
                           const Options& options, const nb::callable& bar) {
    const EntropyRequest request =
        read_all(given, [](Keywords& keywords) { return EntropyRequest(keywords); });
    return to_dict(released(
        [&, copy = circuit] {
          return report_of(schmidt_spectra(copy, span_of(parameters), request.parts, request.method, options),
                           request);
        },
        bar));
  });
  module.def("plan", [](const Circuit& circuit, const std::vector<PauliSum>& observables,
                        const NoiseModel& noise, const nb::dict& given, const Options& options) {
    const Cluster cluster = read_all(given, read_cluster<Keywords>);
    return to_dict(released(
        [&, copy = circuit] { return report_of(summarize(copy, options, cluster, observables, noise)); }));
  });
  module.def("fidelity_kernel", [](const Circuit& circuit, Input points, Input others, const Options& options,
                                   const nb::callable& bar) {
    const FidelityKernel kernel = released(
        [&, copy = circuit] { return fidelity_kernel(copy, span_of(points), span_of(others), options); },
        bar);
    emit_warnings(kernel.warnings);
    return kernel.matrix;
  });
  module.def("check_spin_order",
             [](const Circuit& circuit, const Hamiltonian& hamiltonian, const Options& options) {
               const std::optional warning =
                   released([&, copy = circuit] { return check_spin_order(copy, hamiltonian, options); });
               if (warning) emit_warnings({&*warning, 1});
             });
}

void bind_electron_states(nb::module_& module) {
  module.def("density_matrices", [](SharedState& bra, SharedState& ket, const nb::dict& given) {
    const DensityOptions asked = read_all(given, read_density<Keywords>);
    const std::optional<State> other = &bra == &ket ? std::nullopt : std::optional(use(bra, &State::copy));
    const DensityMatrices found =
        use(ket, [&](const State& state) { return density_matrices(other ? *other : state, state, asked); });
    return std::pair(found.one, found.two);
  });
  module.def("to_ci", [](SharedState& shared, const std::optional<SpinOrder>& order) {
    return use(shared, [&](const State& state) { return to_ci(state, order).coefficients; });
  });
  module.def("from_ci", [](const Array& coefficients, int orbitals, int up, int down, SpinOrder order,
                           const Options& options) {
    return shared(released([&] { return from_ci({orbitals, up, down, coefficients}, order, options); }));
  });
}

}  // namespace

void bind_workflows(nb::module_& module) {
  bind_searches(module);
  bind_evolution(module);
  bind_commands(module);
  bind_electron_states(module);
}

}  // namespace ketwarp::python
