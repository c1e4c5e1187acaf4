#include "simulator/spaces/reference/reference_space.hpp"

#include <numbers>
#include <utility>
#include <vector>

#include "linalg/runtime/interruption.hpp"
#include "simulator/spaces/reference/product.hpp"
#include "simulator/spaces/reference/reference.hpp"
#include "simulator/spaces/reference/state_operations.hpp"

namespace ketwarp::detail {
namespace {

// Calls `visit(basis state, where it is stored)` for each.
template <class Visit>
void for_each_place(int qubits, const Layout& layout, const Visit& visit) {
  const bool is_natural = layout == Layout::natural(layout.qubits);
  for (u64 index = 0; index < u64{1} << qubits; ++index)
    visit(static_cast<Eigen::Index>(index), is_natural ? index : layout.to_stored(index));
}

// In natural order, and without padding.
Eigen::VectorXcd copy_of(const void* data, int qubits, const Layout& layout) {
  Eigen::VectorXcd vector(Eigen::Index{1} << qubits);
  for_each_place(qubits, layout, [&](Eigen::Index index, u64 stored) {
    vector[index] = static_cast<const HostComplex*>(data)[stored];
  });
  return vector;
}

class ReferenceRunner final : public CircuitRunner {
 public:
  ReferenceRunner(const StateSpace& space, const LoweredCircuit& circuit, const LoadRequest& request)
      : CircuitRunner(space.placement(), circuit, 1),
        circuit_(circuit),
        qubits_(space.qubits()),
        entry_(request.entry.value_or(space.natural_layout())),
        exit_(request.exit.value_or(space.natural_layout())),
        angles_(circuit.angles.size()) {}

  [[nodiscard]] const Layout& entry() const override { return entry_; }
  [[nodiscard]] const Layout& exit() const override { return exit_; }
  [[nodiscard]] RunCost cost() const override { return {.passes = circuit_.gate_count}; }
  [[nodiscard]] bool is_all_or_nothing() const override { return true; }

  void set_parameters(std::span<const double> parameters, u32 /*member*/) override {
    circuit_.angles.evaluate(parameters, angles_);
    parameters_.assign(parameters.begin(), parameters.end());
  }

  void run(const Amplitudes& states, bool from_zero) override {
    if (from_zero) placement().backend->set_zero(states);
    Eigen::VectorXcd vector = copy_of(states.data, qubits_, entry_);
    if (circuit_.source) {
      reference::apply(*circuit_.source, parameters_, vector);
    } else {
      for (const Primitive& primitive : circuit_.segment) apply(with_angles(primitive, angles_), vector);
    }
    placement().backend->set_zero(states);
    for_each_place(qubits_, exit_, [&](Eigen::Index index, u64 stored) {
      static_cast<HostComplex*>(states.data)[stored] = vector[index];
    });
  }

  void pull_back(const Array& pair, std::span<double> gradient) override {
    const auto* const data = static_cast<const HostComplex*>(pair.data());
    Eigen::VectorXcd ket = copy_of(data, qubits_, exit_);
    Eigen::VectorXcd bra = copy_of(data + pair.extent(-1), qubits_, exit_);
    std::vector<double> by_angle(angles_.size());
    for (const Primitive& undoing : adjoint_of(circuit_.segment)) {
      const auto* rotation = std::get_if<PauliRotation>(&undoing);
      if (rotation != nullptr && !rotation->angle.is_constant() && gate_step(undoing).qubits != 0)
        by_angle[rotation->angle.slot] -= rotation->angle.factor * slope(*rotation, bra, ket);
      apply(with_angles(undoing, angles_), ket);
      apply(with_angles(undoing, angles_), bra);
    }
    circuit_.angles.pull_back(by_angle, gradient);
  }

 private:
  // Of 2 Re <bra|rotation|ket>, at an angle of 0.
  static double slope(PauliRotation rotation, const Eigen::VectorXcd& bra, const Eigen::VectorXcd& ket) {
    const auto at = [&](double angle) {
      rotation.angle = {.factor = angle};
      Eigen::VectorXcd turned = ket;
      apply(rotation, turned);
      return bra.dot(turned).real();
    };
    return (at(std::numbers::pi) - at(-std::numbers::pi)) / 2;
  }

  static void apply(const Primitive& primitive, Eigen::VectorXcd& vector) {
    poll_progress();
    if (const auto* gate = std::get_if<FixedGate>(&primitive)) {
      apply_matrix(vector, {std::size_t{1} << gate->targets.size(), gate->matrix}, gate->targets,
                   {gate->controls.qubits(), gate->controls.ones});
    } else {
      const auto& [x, z, angle, controls] = std::get<PauliRotation>(primitive);
      apply_rotation(vector, {x, z}, angle.factor, {controls.qubits(), controls.ones});
    }
  }

  LoweredCircuit circuit_;
  int qubits_;
  Layout entry_;
  Layout exit_;
  std::vector<double> angles_;
  std::vector<double> parameters_;
};

class ReferenceOperator final : public LinearOperator {
 public:
  ReferenceOperator(PauliSum observable, int qubits, const Layout& layout)
      : observable_(std::move(observable)), qubits_(qubits), layout_(layout) {
    for (const MaskedTerm& term : observable_.masks())
      stored_.add({layout.to_stored(term.x), layout.to_stored(term.z), term.coefficient});
  }

  double expectation(const Array& vector) override {
    return reference::expectation(copy_of(vector.data(), qubits_, layout_), observable_);
  }

  double apply(const Array& in, const Array& out) override {
    const auto span_of = [](const Array& vector) {
      return std::span(static_cast<HostComplex*>(vector.data()), vector.size());
    };
    return reference_product(stored_, span_of(in), span_of(out));
  }

 private:
  PauliSum observable_;
  PauliSum stored_;  // on the bits of a stored index
  int qubits_;
  Layout layout_;
};

class ReferenceEvaluator final : public Evaluator {
 public:
  ReferenceEvaluator(std::shared_ptr<const Circuit> circuit, std::span<const PauliSum> observables)
      : circuit_(std::move(circuit)), observables_(observables.begin(), observables.end()) {}

  void evaluate(const Evaluation& evaluation) override {
    for (std::size_t row = 0; row < evaluation.rows; ++row) {
      const std::span<const double> point = evaluation.point(row);
      const std::span<double> values = evaluation.values.subspan(row * observables_.size());
      if (evaluation.wanted == Evaluation::Derivatives::jacobians) {
        for (std::size_t k = 0; k < observables_.size(); ++k) {
          values[k] =
              reference::value_and_gradient(*circuit_, observables_[k], point, evaluation.gradient(row, k));
        }
        continue;
      }
      if (evaluation.wanted == Evaluation::Derivatives::products) {
        PauliSum sum;
        for (std::size_t k = 0; k < observables_.size(); ++k)
          sum.add(observables_[k], evaluation.weight(row, 0, k));
        reference::value_and_gradient(*circuit_, sum, point, evaluation.gradient(row, 0));
      }
      const Eigen::VectorXcd state = reference::simulate(*circuit_, point);
      for (std::size_t k = 0; k < observables_.size(); ++k)
        values[k] = reference::expectation(state, observables_[k]);
    }
  }

 private:
  std::shared_ptr<const Circuit> circuit_;
  std::vector<PauliSum> observables_;
};

class ReferenceSpace final : public StateSpace {
 public:
  ReferenceSpace(Placement where, int qubits) : StateSpace(std::move(where), qubits, qubits) {}

  [[nodiscard]] std::unique_ptr<CircuitRunner> load_circuit(const LoweredCircuit& circuit,
                                                            const LoadRequest& request) const override {
    if (request.rows) require_memory(options(), {.qubits = qubits()});
    return std::make_unique<ReferenceRunner>(*this, circuit, request);
  }

  [[nodiscard]] std::unique_ptr<LinearOperator> load_operator(const PauliSum& observable,
                                                              const Layout& layout) const override {
    return std::make_unique<ReferenceOperator>(observable, qubits(), layout);
  }

  [[nodiscard]] std::unique_ptr<Evaluator> load_evaluator(const LoweredCircuit& circuit,
                                                          std::span<const PauliSum> observables,
                                                          LoadRequest request) const override {
    if (!circuit.source) return StateSpace::load_evaluator(circuit, observables, request);
    require_memory(options(), {.qubits = qubits(), .vectors = request.backward ? 2 : 1});
    return std::make_unique<ReferenceEvaluator>(circuit.source, observables);
  }
};

}  // namespace

SharedSpace make_reference_space(Placement placement, int qubits) {
  return std::make_shared<ReferenceSpace>(std::move(placement), qubits);
}

}  // namespace ketwarp::detail
