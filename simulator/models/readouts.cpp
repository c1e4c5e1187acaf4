#include "simulator/models/readouts.hpp"

#include <algorithm>
#include <complex>
#include <utility>
#include <vector>

#include "linalg/runtime/bits.hpp"
#include "simulator/spaces/full/output_observables.hpp"
#include "simulator/spaces/marginals.hpp"

namespace ketwarp::detail {
namespace {

std::vector<u64> all_unions(std::span<const u64> images) {
  std::vector<u64> unions(bit(static_cast<int>(images.size())));
  for (u64 index = 1; index < unions.size(); ++index)
    unions[index] = unions[index & (index - 1)] | images[std::countr_zero(index)];
  return unions;
}

// Moves the bits of an index, by tables on their halves.
class IndexMap {
 public:
  // Bit k becomes `images[k]`.
  explicit IndexMap(std::span<const u64> images)
      : low_bits_(images.size() / 2),
        low_(all_unions(images.first(low_bits_))),
        high_(all_unions(images.subspan(low_bits_))) {}

  [[nodiscard]] u64 size() const { return low_.size() * high_.size(); }
  [[nodiscard]] u64 operator()(u64 index) const {
    return low_[index & (low_.size() - 1)] | high_[index >> low_bits_];
  }

 private:
  std::size_t low_bits_;
  std::vector<u64> low_;
  std::vector<u64> high_;
};

Amplitudes first_vectors(const Array& pairs) {
  return members_of(pairs, 0, static_cast<u32>(pairs.extent(0)));
}

class Expectations final : public Readout {
 public:
  Expectations(std::span<const PauliSum> observables, const CircuitRunner& runner, bool backward)
      : backend_(runner.placement().backend),
        observables_(runner.placement(), observables, runner.exit(), runner.capacity(), backward) {}

  void read(const Array& pairs, std::span<double> outputs, std::span<const double> cotangents) override {
    const Amplitudes states = first_vectors(pairs);
    cotangents.empty() ? observables_.queue_values(states)
                       : observables_.queue_weighted(states, cotangents, false);
    backend_->synchronize();
    const auto call =
        cotangents.empty() ? OutputObservables::Call::values : OutputObservables::Call::weighted;
    const std::size_t count = outputs.size() / states.batch;
    for (std::size_t i = 0; i < outputs.size(); ++i)
      outputs[i] = observables_.value(call, i / count, i % count);
  }

 private:
  std::shared_ptr<DeviceBackend> backend_;
  OutputObservables observables_;
};

class Probabilities final : public Readout {
 public:
  // `places` are as for read_marginals().
  Probabilities(const CircuitRunner& runner, std::vector<int> places)
      : placement_(runner.placement()),
        layout_(runner.exit()),
        places_(std::move(places)),
        outcome_(images()) {}

  void read(const Array& pairs, std::span<double> outputs, std::span<const double> cotangents) override {
    const Amplitudes states = first_vectors(pairs);
    read_marginals(placement_, states, layout_, places_, outputs);
    if (cotangents.empty()) return;
    std::vector<double> factors;
    factors.reserve(states.batch * outcome_.size());
    for (u64 member = 0; member < states.batch; ++member) {
      for (u64 k = 0; k < outcome_.size(); ++k)
        factors.push_back(cotangents[(member << places_.size()) + outcome_(k)]);
    }
    placement_.backend->weigh_outcomes(states, kept(), factors);
  }

 private:
  [[nodiscard]] u64 kept() const {
    u64 qubits = 0;
    for (const int place : places_) qubits |= place < 0 ? 0 : bit(place);
    return layout_.to_stored(qubits);
  }

  // Of the kept bits in order of storage, in an outcome.
  [[nodiscard]] std::vector<u64> images() const {
    std::vector<u64> found;
    for (const int position : positions_in(kept())) {
      const auto place = std::ranges::find(places_, std::countr_zero(layout_.to_basis(bit(position))));
      found.push_back(bit(static_cast<int>(place - places_.begin())));
    }
    return found;
  }

  Placement placement_;
  Layout layout_;
  std::vector<int> places_;
  IndexMap outcome_;
};

IndexMap stored_indices(const Layout& layout, int qubits) {
  std::vector<u64> images(qubits);
  for (int qubit = 0; qubit < qubits; ++qubit) images[qubit] = layout.to_stored(bit(qubit));
  return IndexMap(images);
}

// Works on the host, in double precision: in place if the states are so already, and otherwise on a copy.
class WholeState final : public Readout {
 public:
  WholeState(const CircuitRunner& runner, int qubits)
      : backend_(runner.placement().backend), stored_(stored_indices(runner.exit(), qubits)) {}

  void read(const Array& pairs, std::span<double> outputs, std::span<const double> cotangents) override {
    backend_->synchronize();
    const Array states = pairs.at(1, 0).to(Device::cpu()).as(DType::complex128);
    const std::int64_t members = pairs.extent(0);
    auto output = outputs.begin();
    for (std::int64_t member = 0; member < members; ++member) {
      const HostComplex* psi = vector_of(states, member);
      for (u64 index = 0; index < stored_.size(); ++index) {
        *output++ = psi[stored_(index)].real();
        *output++ = psi[stored_(index)].imag();
      }
    }
    if (cotangents.empty()) return;

    const bool is_in_place = states.data() == pairs.data();
    const Array seeds = is_in_place ? pairs.at(1, 1) : Array::empty(states.shape(), DType::complex128);
    auto cotangent = cotangents.begin();
    for (std::int64_t member = 0; member < members; ++member) {
      HostComplex* lambda = vector_of(seeds, member);
      std::fill_n(lambda, seeds.extent(1), 0);
      for (u64 index = 0; index < stored_.size(); ++index, cotangent += 2)
        lambda[stored_(index)] = {cotangent[0] / 2, cotangent[1] / 2};
    }
    if (!is_in_place) pairs.at(1, 1).assign(seeds);
  }

 private:
  static HostComplex* vector_of(const Array& vectors, std::int64_t member) {
    return static_cast<HostComplex*>(vectors.data()) + (member * vectors.strides().front());
  }

  std::shared_ptr<DeviceBackend> backend_;
  IndexMap stored_;
};

}  // namespace

std::unique_ptr<Readout> make_readout(const ModelSignature& signature, const PreparedCircuit& circuit,
                                      const CircuitRunner& runner, bool backward) {
  if (!circuit.observables.empty())
    return std::make_unique<Expectations>(circuit.observables, runner, backward);
  if (signature.gives_state) return std::make_unique<WholeState>(runner, circuit.lowered.qubits);
  std::vector<int> places(signature.probabilities.size());
  std::ranges::transform(signature.probabilities, places.begin(),
                         [&](int qubit) { return circuit.active.places()[qubit]; });
  return std::make_unique<Probabilities>(runner, std::move(places));
}

}  // namespace ketwarp::detail
