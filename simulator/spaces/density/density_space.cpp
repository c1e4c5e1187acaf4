#include "simulator/spaces/density/density_space.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>
#include <ketwarp/error.hpp>

#include "linalg/runtime/bits.hpp"
#include "linalg/runtime/interruption.hpp"
#include "simulator/spaces/density/density_adjoint.hpp"
#include "simulator/spaces/observable.hpp"

namespace ketwarp::detail {
namespace {

// The entries (i, i ^ flips), in order of i.
std::vector<Complex<double>> diagonal(const StateSpace& doubled, const Array& matrix, const Layout& layout,
                                      u64 flips) {
  const int qubits = doubled.qubits() / 2;
  // Storage permutes the bits of an index, and so commutes with XOR.
  std::vector<u64> indices = {layout.to_stored(flips << qubits)};
  indices.reserve(bit(qubits));
  for (int qubit = 0; qubit < qubits; ++qubit) {
    const u64 both = layout.to_stored(bit(qubit) | bit(qubits + qubit));
    for (u64 k = 0; k < bit(qubit); ++k) indices.push_back(indices[k] ^ both);
  }
  return doubled.backend().gather(amplitudes_of(matrix), indices);
}

class TraceOperator final : public LinearOperator {
 public:
  TraceOperator(SharedSpace doubled, const PauliSum& observable, const Layout& layout)
      : doubled_(std::move(doubled)), layout_(layout) {
    for (const MaskedTerm& term : observable.masks()) by_flips_[term.x].push_back(term);
  }

  // tr(P rho) is the sum over i of <i ^ x|P|i> rho(i, i ^ x).
  double expectation(const Array& vector) override {
    double value = 0;
    for (const auto& [flips, terms] : by_flips_) {
      const std::vector<Complex<double>> entries = diagonal(*doubled_, vector, layout_, flips);
      for (const MaskedTerm& term : terms) {
        poll_progress();
        const Sweep pauli = {
            .x = flips, .z = term.z, .y_count = static_cast<u32>(std::popcount(flips & term.z))};
        double sum = 0;
        for (u64 i = 0; i < entries.size(); ++i) sum += pauli_image(pauli, i ^ flips, entries[i]).re;
        value += term.coefficient * sum;
      }
    }
    return finite_result(value);
  }

  double apply(const Array& /*in*/, const Array& /*out*/) override {
    throw Error(ErrorKind::unsupported, "this needs a pure state, not a density matrix");
  }

 private:
  SharedSpace doubled_;
  Layout layout_;
  std::map<u64, std::vector<MaskedTerm>> by_flips_;
};

}  // namespace

Options place_density(const Options& options, const LoweredCircuit& circuit, double runs) {
  const int qubits = circuit.qubits;
  const std::size_t steps = circuit.segment.size() + circuit.events.size();
  // A channel is a dense matrix on two qubits, and a gate is two simple ones.
  constexpr double kGatesForStep = 0.7;
  const Demand demand = {
      .qubits = 2 * qubits, .gates = kGatesForStep * static_cast<double>(steps), .runs = runs};
  Options chosen = choose_backend(with_whole_states(options, "the density method"), demand);
  try {
    require_memory(chosen, demand);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::out_of_memory) throw;
    throw Error(error.kind(), fmt::format("a density matrix of {} qubits is a state of twice as many, which "
                                          "trajectories do not need: {}",
                                          qubits, error.what()));
  }
  return chosen;
}

DensitySpace::DensitySpace(SharedSpace doubled)
    : StateSpace(doubled->placement(), doubled->qubits() / 2, doubled->qubits()),
      doubled_(std::move(doubled)) {}

std::unique_ptr<CircuitRunner> DensitySpace::load_circuit(const LoweredCircuit& circuit,
                                                          const LoadRequest& request) const {
  const std::vector<ShotStep> steps = steps_of(circuit);
  return doubled_->load_circuit({.qubits = 2 * qubits(),
                                 .gate_count = 2 * steps.size(),
                                 .segment = density_segment(steps, qubits()),
                                 .angles = circuit.angles},
                                {.runs = request.runs, .from_zero = request.from_zero});
}

std::unique_ptr<LinearOperator> DensitySpace::load_operator(const PauliSum& observable,
                                                            const Layout& layout) const {
  return std::make_unique<TraceOperator>(doubled_, observable, layout);
}

std::unique_ptr<Evaluator> DensitySpace::load_evaluator(const LoweredCircuit& circuit,
                                                        std::span<const PauliSum> observables,
                                                        LoadRequest request) const {
  if (!request.backward) return StateSpace::load_evaluator(circuit, observables, request);
  const int spare = static_cast<int>(std::min<double>(
      free_bytes_for(options()) / 2 / amplitude_bytes(options(), doubled_->qubits()), kMaxBatch));
  return std::make_unique<DensityAdjoint>(*this, circuit, observables, request.runs,
                                          std::max(spare - kMatricesForGradient, 0));
}

// A column at a time, so that the host needs no second matrix.
void DensitySpace::write_pure_state(const Array& matrix, const Array& psi) const {
  backend().set_zero(amplitudes_of(matrix));
  backend().synchronize();
  const std::int64_t order = psi.size();
  std::vector<HostComplex> ket(order);
  std::vector<HostComplex> column(order);
  Array::wrap(ket.data(), {order}, DType::complex128).assign(psi);
  for (std::int64_t k = 0; k < order; ++k) {
    std::ranges::transform(ket, column.begin(), [&](HostComplex z) { return z * std::conj(ket[k]); });
    matrix.slice(0, k * order, (k + 1) * order)
        .assign(Array::wrap(column.data(), {order}, DType::complex128));
  }
}

std::vector<double> DensitySpace::probabilities(const Array& matrix, const Layout& layout) const {
  std::vector<double> probabilities;
  for (const Complex<double> entry : diagonal(*doubled_, matrix, layout, 0))
    probabilities.push_back(std::max(entry.re, 0.0));
  return probabilities;
}

}  // namespace ketwarp::detail
