#include "simulator/models/readouts.hpp"

#include <algorithm>
#include <complex>
#include <utility>
#include <vector>

#include "linalg/runtime/bits.hpp"
#include "simulator/spaces/observable.hpp"

namespace ketwarp::detail {
namespace {

std::vector<u64> all_unions(std::span<const u64> images) {
  std::vector<u64> unions(bit(static_cast<int>(images.size())));
  for (u64 index = 1; index < unions.size(); ++index)
    unions[index] = unions[index & (index - 1)] | images[std::countr_zero(index)];
  return unions;
}

class Expectations final : public Readout {
 public:
  Expectations(std::span<const PauliSum> observables, const CircuitRunner& runner)
      : backend_(runner.placement().backend) {
    const Layout& layout = runner.exit();
    for (const PauliSum& observable : observables)
      loaded_.push_back(
          backend_->load(place_observable(observable, layout), layout.qubits, runner.capacity()));
  }

  void read(const Array& pairs, std::span<double> outputs, std::span<const double> cotangents) override {
    const Amplitudes states = members_of(pairs, 0, static_cast<u32>(pairs.extent(0)));
    std::vector<double> weights(cotangents.empty() ? 0 : states.batch);
    for (std::size_t k = 0; k < loaded_.size(); ++k) {
      for (std::size_t member = 0; member < weights.size(); ++member)
        weights[member] = cotangents[(member * loaded_.size()) + k];
      const ProductUse kept = k == 0 ? ProductUse::stored : ProductUse::added;
      loaded_[k]->measure_weighted(states, weights.empty() ? ProductUse::dropped : kept, weights);
    }
    backend_->synchronize();
    for (std::size_t i = 0; i < outputs.size(); ++i)
      outputs[i] = loaded_[i % loaded_.size()]->values()[i / loaded_.size()];
  }

 private:
  std::shared_ptr<DeviceBackend> backend_;
  std::vector<std::unique_ptr<LoadedPauliSum>> loaded_;
};

// Works on the host, in double precision: in place if the states are so already, and otherwise on a copy.
class HostReadout : public Readout {
 public:
  HostReadout(const CircuitRunner& runner, int qubits)
      : backend_(runner.placement().backend), stored_(stored_indices(runner.exit(), qubits)) {}

  void read(const Array& pairs, std::span<double> outputs, std::span<const double> cotangents) final {
    backend_->synchronize();
    const Array states = pairs.at(1, 0).to(Device::cpu()).as(DType::complex128);
    const std::int64_t members = pairs.extent(0);
    const std::size_t length = outputs.size() / members;
    const auto vector_of = [](const Array& vectors, std::int64_t member) {
      return static_cast<HostComplex*>(vectors.data()) + (member * vectors.strides().front());
    };
    for (std::int64_t member = 0; member < members; ++member)
      read_one(vector_of(states, member), outputs.subspan(member * length, length));
    if (cotangents.empty()) return;

    const bool is_in_place = states.data() == pairs.data();
    const Array seeds = is_in_place ? pairs.at(1, 1) : Array::empty(states.shape(), DType::complex128);
    for (std::int64_t member = 0; member < members; ++member) {
      std::fill_n(vector_of(seeds, member), seeds.extent(1), 0);
      seed(vector_of(states, member), cotangents.subspan(member * length, length), vector_of(seeds, member));
    }
    if (!is_in_place) pairs.at(1, 1).assign(seeds);
  }

 protected:
  [[nodiscard]] const IndexMap& stored() const { return stored_; }

 private:
  virtual void read_one(const HostComplex* psi, std::span<double> outputs) const = 0;
  virtual void seed(const HostComplex* psi, std::span<const double> cotangents,
                    HostComplex* lambda) const = 0;

  std::shared_ptr<DeviceBackend> backend_;
  IndexMap stored_;
};

class Probabilities final : public HostReadout {
 public:
  Probabilities(const CircuitRunner& runner, int qubits, IndexMap outcome)
      : HostReadout(runner, qubits), outcome_(std::move(outcome)) {}

 private:
  void read_one(const HostComplex* psi, std::span<double> outputs) const override {
    std::ranges::fill(outputs, 0.0);
    for (u64 index = 0; index < stored().size(); ++index)
      outputs[outcome_(index)] += std::norm(psi[stored()(index)]);
  }

  void seed(const HostComplex* psi, std::span<const double> cotangents, HostComplex* lambda) const override {
    for (u64 index = 0; index < stored().size(); ++index)
      lambda[stored()(index)] = cotangents[outcome_(index)] * psi[stored()(index)];
  }

  IndexMap outcome_;
};

class WholeState final : public HostReadout {
 public:
  using HostReadout::HostReadout;

 private:
  void read_one(const HostComplex* psi, std::span<double> outputs) const override {
    for (u64 index = 0; index < stored().size(); ++index) {
      outputs[2 * index] = psi[stored()(index)].real();
      outputs[(2 * index) + 1] = psi[stored()(index)].imag();
    }
  }

  void seed(const HostComplex* /*psi*/, std::span<const double> cotangents,
            HostComplex* lambda) const override {
    for (u64 index = 0; index < stored().size(); ++index)
      lambda[stored()(index)] = {cotangents[2 * index] / 2, cotangents[(2 * index) + 1] / 2};
  }
};

}  // namespace

IndexMap::IndexMap(std::span<const u64> images)
    : low_bits_(images.size() / 2),
      low_(all_unions(images.first(low_bits_))),
      high_(all_unions(images.subspan(low_bits_))) {}

IndexMap stored_indices(const Layout& layout, int qubits) {
  std::vector<u64> images(qubits);
  for (int qubit = 0; qubit < qubits; ++qubit) images[qubit] = layout.to_stored(bit(qubit));
  return IndexMap(images);
}

std::unique_ptr<Readout> make_readout(const ModelSignature& signature, const PreparedCircuit& circuit,
                                      const CircuitRunner& runner) {
  const int qubits = circuit.lowered.qubits;
  if (!circuit.observables.empty()) return std::make_unique<Expectations>(circuit.observables, runner);
  if (signature.gives_state) return std::make_unique<WholeState>(runner, qubits);
  std::vector<u64> images(qubits);
  for (int k = 0; k < std::ssize(signature.probabilities); ++k) {
    const int place = circuit.active.places()[signature.probabilities[k]];
    if (place != ActiveQubits::kIdle) images[place] = bit(k);
  }
  return std::make_unique<Probabilities>(runner, qubits, IndexMap(images));
}

}  // namespace ketwarp::detail
