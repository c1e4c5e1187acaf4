#include "simulator/spaces/full/full_space.hpp"

#include <utility>

#include "simulator/placement/watch.hpp"
#include "simulator/spaces/full/adjoint_evaluator.hpp"
#include "simulator/spaces/full/shared_bases.hpp"
#include "simulator/spaces/full/spread/spread_backend.hpp"
#include "simulator/spaces/observable.hpp"
#include "simulator/spaces/observable_set.hpp"

namespace ketwarp::detail {
namespace {

class PauliOperator final : public LinearOperator {
 public:
  PauliOperator(Placement placement, const PauliSum& observable, const Layout& layout)
      : placement_(std::move(placement)),
        loaded_(placement_.backend->load(place_observable(observable, layout), layout.qubits, 1)) {}

  double expectation(const Array& vector) override { return measure(vector, false); }

  // The kernels write a product directly after its vector.
  double apply(const Array& in, const Array& out) override {
    if (out.data() == static_cast<std::byte*>(in.data()) + (in.size() * size_of(in.dtype())))
      return measure(in, true);
    const Array pair = Array::empty({2, in.size()}, in.dtype(), in.device());
    pair.at(0, 0).assign(in);
    const double value = measure(pair.at(0, 0), true);
    out.assign(pair.at(0, 1));
    return value;
  }

 private:
  double measure(const Array& vector, bool keep_product) {
    loaded_->measure(amplitudes_of(vector), keep_product);
    placement_.backend->synchronize();
    return loaded_->values().front();
  }

  Placement placement_;
  std::unique_ptr<LoadedPauliSum> loaded_;
};

class FullSpace final : public StateSpace {
 public:
  FullSpace(Placement where, int qubits) : StateSpace(std::move(where), qubits, qubits) {}

  [[nodiscard]] std::unique_ptr<CircuitRunner> load_circuit(const LoweredCircuit& circuit,
                                                            const LoadRequest& request) const override {
    return plan_circuit(placement(), circuit, qubits(), request);
  }

  [[nodiscard]] std::unique_ptr<LinearOperator> load_operator(const PauliSum& observable,
                                                              const Layout& layout) const override {
    return std::make_unique<PauliOperator>(placement(), observable, layout);
  }

  [[nodiscard]] std::vector<double> expectations(std::span<const PauliSum> observables, const Array& vector,
                                                 const Layout& layout) const override {
    // Below this, planning a turn takes longer than the reads that it saves.
    constexpr int kFewestForTurns = 16;
    const bool may_turn = qubits() >= kFewestForTurns && !is_spread(options());
    const auto bases = may_turn ? shared_bases(observables, qubits()) : std::vector<SharedBasis>();
    if (bases.empty() || vectors_that_fit(options(), demand(1, {})) == 0)
      return as_they_are(observables, vector, layout);

    std::vector<double> values(observables.size());
    std::vector<bool> is_known(observables.size());
    const Array turned = allocate({});
    for (const SharedBasis& basis : bases) {
      turned.assign(vector);
      const auto turn = plan_circuit({placement().backend, only_polling(options())}, basis.turn, qubits(),
                                     {.entry = layout});
      turn->set_parameters({}, 0);
      turn->run(amplitudes_of(turned), false);
      const std::vector<double> own = as_they_are(basis.diagonal, turned, turn->exit());
      for (std::size_t k = 0; k < own.size(); ++k) {
        values[basis.places[k]] = own[k];
        is_known[basis.places[k]] = true;
      }
    }
    std::vector<PauliSum> left;
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (!is_known[k]) left.push_back(observables[k]);
    }
    const std::vector<double> rest = as_they_are(left, vector, layout);
    for (std::size_t k = 0, next = 0; k < values.size(); ++k) {
      if (!is_known[k]) values[k] = rest[next++];
    }
    return values;
  }

  [[nodiscard]] std::unique_ptr<Evaluator> load_evaluator(const LoweredCircuit& circuit,
                                                          std::span<const PauliSum> observables,
                                                          LoadRequest request) const override {
    return std::make_unique<AdjointEvaluator>(placement(), circuit, observables, request);
  }

 private:
  [[nodiscard]] std::vector<double> as_they_are(std::span<const PauliSum> observables, const Array& vector,
                                                const Layout& layout) const {
    const std::unique_ptr<ObservableSet> set = ObservableSet::load(backend(), observables, layout, 1);
    if (!set) return StateSpace::expectations(observables, vector, layout);
    set->measure(amplitudes_of(vector));
    backend().synchronize();
    std::vector<double> values(observables.size());
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = set->value(0, k);
    return values;
  }
};

}  // namespace

Placement make_placement(const Options& options) {
  std::shared_ptr<DeviceBackend> own;
  on_every_share(options, [&] {
    own = options.backend == Backend::gpu ? make_gpu_backend(options.device, dtype_of(options))
                                          : make_cpu_backend(dtype_of(options), options.threads);
  });
  return {is_spread(options) ? spread_backend(std::move(own), options) : own, options};
}

SharedSpace make_full_space(Placement placement, int qubits) {
  return std::make_shared<FullSpace>(std::move(placement), qubits);
}

}  // namespace ketwarp::detail
