// States, objectives and shots. Circuits and noise models are copied while the GIL still guards them.
#include <algorithm>
#include <complex>
#include <cstdint>
#include <functional>
#include <mutex>

#include <nanobind/stl/map.h>
#include <nanobind/stl/unique_ptr.h>
#include <ketwarp/batch.hpp>
#include <ketwarp/entanglement.hpp>
#include <ketwarp/objective.hpp>
#include <ketwarp/shots.hpp>
#include <ketwarp/state.hpp>

#include "bindings/python/core/module.hpp"
#include "bindings/python/core/shared_state.hpp"
#include "bindings/python/core/warning_once.hpp"

namespace ketwarp::python {
namespace {

using Input = const Packed<const double>&;
using Output = const Packed<double>&;
using Amplitudes = Packed<const std::complex<double>>;

// A method without arguments, as one of the shared object.
template <class Object, class Method>
auto shared_method(Method method) {
  return [method](Shared<Object>& shared) { return use(shared, method); };
}

void bind_options(nb::module_& module) {
  bind_choices(module, "Backend", kBackends);
  bind_choices(module, "Precision", kPrecisions);
  bind_choices(module, "Compilation", kCompilations);
  bind_choices(module, "Space", kSpaces);
  nb::enum_<Differentiation>(module, "Differentiation")
      .value("auto", Differentiation::automatic)
      .value("parameter_shift", Differentiation::parameter_shift);
  nb::class_<Options>(module, "Options")
      .def("__init__", [](Options* self, Backend backend, Precision precision, int device, int threads,
                          Compilation compilation, Space space) {
        new (self) Options{.backend = backend,
                           .precision = precision,
                           .device = device,
                           .threads = threads,
                           .compilation = compilation,
                           .progress = keep_going,
                           .space = space};
      });
  nb::class_<EvaluationOptions>(module, "EvaluationOptions")
      .def(nb::init<bool, std::uint64_t, Differentiation, std::uint64_t, std::uint64_t, const NoiseModel&,
                    NoiseMethod>());
}

std::complex<double> overlap_of(SharedState& left, SharedState& right) {
  // Always in the same order, so that two threads cannot each hold one.
  const auto [first, second] = std::minmax({&left, &right}, std::less<>());
  const auto with_second = [&, first = first, second = second](ViewedState& /*first*/) {
    std::unique_lock lock(second->turn, std::defer_lock);
    if (second != first) lock.lock();
    return overlap(left.object.settled(), right.object.settled());
  };
  return first->use(with_second);
}

void bind_states(nb::module_& module) {
  nb::class_<Shared<Plan>>(module, "Plan")
      .def("__init__",
           [](Shared<Plan>* self, const Circuit& circuit, const Options& options) {
             construct(self, released([&, copy = circuit] { return Plan(copy, options); }));
           })
      .def("warnings", shared_method<Plan>(&Plan::warnings))
      .def("new_state",
           [](Shared<Plan>& self) { return shared(self.use([](Plan& plan) { return State(plan); })); });

  nb::class_<SharedState>(module, "State")
      .def("__init__",
           [](SharedState* self, int qubits, const Options& options) {
             new (self) SharedState(released([&] { return ViewedState{State(qubits, options)}; }));
           })
      .def("qubits", shared_method<ViewedState>(&State::qubits))
      .def("backend", shared_method<ViewedState>(&State::backend))
      .def("space", shared_method<ViewedState>(&State::space))
      .def("warnings", shared_method<ViewedState>(&State::warnings))
      .def("reset", shared_method<ViewedState>(&State::reset))
      .def("assign",
           [](SharedState& self, const Amplitudes& amplitudes) {
             use(self, [&](State& state) { state.assign(span_of(amplitudes)); });
           })
      .def("apply",
           [](SharedState& self, const Circuit& circuit, Input parameters) {
             run(self, [&, copy = circuit](ViewedState& viewed) {
               viewed.settled().apply(copy, span_of(parameters));
             });
           })
      .def("apply_plan",
           [](SharedState& self, Shared<Plan>& plan, Input parameters) {
             run(self, [&](ViewedState& viewed) {
               State& state = viewed.settled();
               const std::scoped_lock lock(plan.turn);
               state.apply(plan.object, span_of(parameters));
             });
           })
      .def("expectation",
           [](SharedState& self, const PauliSum& observable) {
             return use(self, [&](State& state) { return state.expectation(observable); });
           })
      .def("expectations",
           [](SharedState& self, const std::vector<PauliSum>& observables) {
             return to_numpy(use(self, [&](State& state) { return state.expectations(observables); }));
           })
      .def("probabilities",
           [](SharedState& self, const std::vector<int>& qubits) {
             return to_numpy(use(self, [&](State& state) { return state.probabilities(qubits); }));
           })
      .def("amplitudes",
           [](SharedState& self, const std::vector<std::uint64_t>& indices) {
             return to_numpy(use(self, [&](State& state) { return state.amplitudes(indices); }));
           })
      .def("likeliest",
           [](SharedState& self, std::size_t count) {
             std::vector<std::pair<std::uint64_t, double>> pairs;
             for (const BasisProbability& basis :
                  use(self, [&](State& state) { return state.likeliest(count); }))
               pairs.emplace_back(basis.index, basis.probability);
             return pairs;
           })
      .def("sample",
           [](SharedState& self, std::size_t shots, std::uint64_t seed) {
             return to_numpy(use(self, [&](State& state) { return state.sample(shots, seed); }));
           })
      .def("overlap", overlap_of)
      .def("copy", [](SharedState& self) { return shared(use(self, &State::copy)); })
      .def("entropy",
           [](SharedState& self, const std::vector<int>& part, double order) {
             return use(self,
                        [&](State& state) { return renyi_entropy(schmidt_spectrum(state, part), order); });
           })
      .def("reduced_density_matrix",
           [](SharedState& self, const std::vector<int>& part) {
             return use(self,
                        [&](State& state) { return reduced_density_matrix(state, part).to(Device::cpu()); });
           })
      .def("to_numpy", [](SharedState& self) { return to_numpy(use(self, &State::to_vector)); })
      .def("view", [](SharedState& self) {
        return self.use([](ViewedState& viewed) {
          Array view = viewed.settled().view();
          viewed.viewed_on = view.device();
          return view;
        });
      });

  module.def("simulate", [](const Circuit& circuit, Input parameters, const Options& options) {
    auto made = std::make_unique<SharedState>(
        released([&, copy = circuit] { return ViewedState{simulate(copy, span_of(parameters), options)}; }));
    made->emitted = made->object.warnings();
    emit_warnings(made->emitted);
    return made;
  });
}

// What Objective and Batch have in common.
template <class Evaluator>
nb::class_<Shared<Evaluator>> bind_evaluator(nb::module_& module, const char* name) {
  return nb::class_<Shared<Evaluator>>(module, name)
      .def("backend", shared_method<Evaluator>(&Evaluator::backend))
      .def("space", shared_method<Evaluator>(&Evaluator::space))
      .def("warnings", shared_method<Evaluator>(&Evaluator::warnings))
      .def("geometric_tensor",
           [](Shared<Evaluator>& self, Input parameters) {
             Array tensor;
             run(self,
                 [&](Evaluator& evaluator) { tensor = evaluator.geometric_tensor(span_of(parameters)); });
             return tensor;
           })
      .def("reseed", [](Shared<Evaluator>& self, std::uint64_t seed) {
        self.use([&](Evaluator& evaluator) { evaluator.reseed(seed); });
      });
}

void bind_objectives(nb::module_& module) {
  bind_evaluator<Objective>(module, "Objective")
      .def("__init__",
           [](Shared<Objective>* self, const Circuit& circuit, const PauliSum& observable,
              const Options& options, const EvaluationOptions& purpose) {
             construct(self, released([&, copy = circuit] {
                         return Objective(copy, observable, options, purpose);
                       }));
           })
      .def("value",
           [](Shared<Objective>& self, Input parameters) {
             double value = 0;
             run(self, [&](Objective& objective) { value = objective.value(span_of(parameters)); });
             return value;
           })
      .def("value_and_gradient",
           [](Shared<Objective>& self, Input parameters, Output gradient) {
             double value = 0;
             run(self, [&](Objective& objective) {
               value = objective.value_and_gradient(span_of(parameters), span_of(gradient));
             });
             return value;
           })
      .def("estimate", [](Shared<Objective>& self, Input parameters) {
        Estimate estimate;
        run(self, [&](Objective& objective) { estimate = objective.estimate(span_of(parameters)); });
        return std::pair(estimate.value, estimate.standard_error);
      });

  bind_evaluator<Batch>(module, "Batch")
      .def("__init__",
           [](Shared<Batch>* self, const Circuit& circuit, const std::vector<PauliSum>& observables,
              std::size_t rows, const Options& options, const EvaluationOptions& purpose) {
             construct(self, released([&, copy = circuit] {
                         return Batch(copy, observables, rows, options, purpose);
                       }));
           })
      .def("values",
           [](Shared<Batch>& self, Input points, Output values, Output errors) {
             run(self,
                 [&](Batch& batch) { batch.values(span_of(points), span_of(values), span_of(errors)); });
           })
      .def("jacobians",
           [](Shared<Batch>& self, Input points, Output values, Output jacobians) {
             run(self, [&](Batch& batch) {
               batch.jacobians(span_of(points), span_of(values), span_of(jacobians));
             });
           })
      .def("vector_jacobian_products",
           [](Shared<Batch>& self, Input points, Input weights, Output values, Output products) {
             run(self, [&](Batch& batch) {
               batch.vector_jacobian_products(span_of(points), span_of(weights), span_of(values),
                                              span_of(products));
             });
           });
}

auto shots_of(const Circuit& circuit, Input parameters, std::uint64_t shots, std::uint64_t seed, bool counts,
              std::vector<PauliSum> observables, const NoiseModel& noise, NoiseMethod method,
              const std::optional<Amplitudes>& start, const Options& options) {
  ShotRequest request{.shots = shots,
                      .seed = seed,
                      .counts = counts,
                      .observables = std::move(observables),
                      .noise = noise,
                      .method = method};
  if (start) {
    request.initial_state = Array::wrap(const_cast<std::complex<double>*>(start->data()),
                                        {static_cast<std::int64_t>(start->size())}, DType::complex128);
  }
  ShotResults results =
      released([&, copy = circuit] { return run_shots(copy, span_of(parameters), request, options); });
  std::vector<std::pair<double, double>> estimates;
  estimates.reserve(results.expectations.size());
  for (const auto& [value, error] : results.expectations) estimates.emplace_back(value, error);
  emit_warnings(results.warnings);
  return std::tuple(std::move(results.counts), std::move(estimates), results.backend);
}

}  // namespace

void bind_simulation(nb::module_& module) {
  bind_options(module);
  bind_states(module);
  bind_objectives(module);
  module.def("run_shots", shots_of);
}

}  // namespace ketwarp::python
