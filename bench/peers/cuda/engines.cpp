// The build leaves this file out unless it has cuStateVec; the guard is for tools that read every file.
#if __has_include(<custatevecEx.h>)

#include "bench/peers/cuda/engines.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <ranges>
#include <source_location>
#include <stdexcept>

#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <custatevecEx.h>
#include <fmt/format.h>

#include "bench/peers/cuda/ising_product.hpp"

namespace ketwarp::bench {
namespace {

constexpr auto kRows = CUSTATEVEC_MATRIX_LAYOUT_ROW;

void check(int status, std::source_location place = std::source_location::current()) {
  if (status != 0)
    throw std::runtime_error(fmt::format("{}:{}: status {}", place.file_name(), place.line(), status));
}

// The libraries' handles belong to start-up, and last as long as the process.
template <class Handle, auto create>
Handle shared_handle() {
  static const Handle kHandle = [] {
    Handle handle = nullptr;
    check(create(&handle));
    return handle;
  }();
  return kHandle;
}
custatevecHandle_t library() { return shared_handle<custatevecHandle_t, custatevecCreate>(); }
cublasHandle_t blas() { return shared_handle<cublasHandle_t, cublasCreate_v2>(); }

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, custatevecStatus_t (*)(Handle)>;

// The chain's terms, as both interfaces take them.
class IsingTerms {
 public:
  explicit IsingTerms(int qubits) : wires_(qubits) {
    static constexpr custatevecPauli_t kLetters[] = {CUSTATEVEC_PAULI_X, CUSTATEVEC_PAULI_Z,
                                                     CUSTATEVEC_PAULI_Z};
    std::iota(wires_.begin(), wires_.end(), 0);
    for (const int size : {1, 2}) {
      for (int first = 0; first + size <= qubits; ++first) {
        letters.push_back(&kLetters[size - 1]);
        wires.push_back(&wires_[first]);
        sizes.push_back(size);
      }
    }
    values.resize(sizes.size());
  }

  [[nodiscard]] double sum() const { return std::accumulate(values.begin(), values.end(), 0.0); }

  std::vector<const custatevecPauli_t*> letters;
  std::vector<const int*> wires;
  std::vector<int> sizes;
  std::vector<double> values;

 private:
  std::vector<int> wires_;
};

class DeviceVector {
 public:
  explicit DeviceVector(int qubits) : qubits_(qubits) {
    check(cudaMalloc(&data_, sizeof(double2) << qubits));
  }
  DeviceVector(const DeviceVector&) = delete;
  DeviceVector& operator=(const DeviceVector&) = delete;
  ~DeviceVector() { cudaFree(data_); }

  [[nodiscard]] int qubits() const { return qubits_; }
  [[nodiscard]] double2* data() const { return data_; }

  void reset() {
    check(custatevecInitializeStateVector(library(), data_, CUDA_C_64F, qubits_,
                                          CUSTATEVEC_STATE_VECTOR_TYPE_ZERO));
  }
  void copy(const DeviceVector& other) {
    check(cudaMemcpyAsync(data_, other.data_, sizeof(double2) << qubits_, cudaMemcpyDeviceToDevice));
  }
  void apply(const PeerGate& gate, bool inverse = false) {
    check(custatevecApplyMatrix(library(), data_, CUDA_C_64F, qubits_, gate.matrix.data(), CUDA_C_64F, kRows,
                                inverse ? 1 : 0, gate.targets.data(), gate.targets.size(),
                                gate.controls.data(), gate.control_values.data(), gate.controls.size(),
                                CUSTATEVEC_COMPUTE_64F, nullptr, 0));
  }
  [[nodiscard]] double2 dot(const DeviceVector& other) const {
    double2 result = {};
    check(cublasZdotc_64(blas(), std::int64_t{1} << qubits_, data_, 1, other.data_, 1, &result));
    return result;
  }

 private:
  int qubits_;
  double2* data_ = nullptr;
};

class GateByGate : public PeerEngine {
 public:
  explicit GateByGate(int qubits) : state_(qubits), terms_(qubits) { state_.reset(); }

  void reset() override {
    state_.reset();
    check(cudaDeviceSynchronize());
  }
  void load(const PeerCircuit& circuit) override { circuit_ = &circuit; }
  void run() override {
    for (const PeerGate& gate : circuit_->gates) state_.apply(gate);
    check(cudaDeviceSynchronize());
  }
  Entries amplitudes(std::span<const std::uint64_t> indices) override {
    Entries result(indices.size());
    for (std::size_t k = 0; k < indices.size(); ++k)
      check(cudaMemcpy(&result[k], state_.data() + indices[k], sizeof(double2), cudaMemcpyDeviceToHost));
    return result;
  }
  double ising_energy() override {
    const std::vector<std::uint32_t> sizes(terms_.sizes.begin(), terms_.sizes.end());
    check(custatevecComputeExpectationsOnPauliBasis(library(), state_.data(), CUDA_C_64F, state_.qubits(),
                                                    terms_.values.data(), terms_.letters.data(), sizes.size(),
                                                    terms_.wires.data(), sizes.data()));
    check(cudaDeviceSynchronize());
    return terms_.sum();
  }

 private:
  DeviceVector state_;
  IsingTerms terms_;
  const PeerCircuit* circuit_ = nullptr;
};

class Updater : public PeerEngine {
 public:
  // A `fusion` of 0 is the library's own choice.
  Updater(int qubits, int fusion, bool small_gates_dense)
      : qubits_(qubits), small_gates_dense_(small_gates_dense), terms_(qubits) {
    custatevecExDictionaryDescriptor_t settings = nullptr;
    custatevecExStateVectorDescriptor_t state = nullptr;
    check(custatevecExConfigureStateVectorSingleDevice(&settings, CUDA_C_64F, qubits, qubits, 0, 0));
    check(custatevecExStateVectorCreateSingleProcess(&state, settings, nullptr, 0, nullptr));
    state_.reset(state);
    check(custatevecExDictionaryDestroy(settings));

    const custatevecExSVUpdaterConfigItem_t size = {CUSTATEVEC_EX_SVUPDATER_CONFIG_DENSE_FUSION_SIZE,
                                                    {fusion}};
    custatevecExSVUpdaterDescriptor_t updater = nullptr;
    check(custatevecExConfigureSVUpdater(&settings, CUDA_C_64F, fusion == 0 ? nullptr : &size,
                                         fusion == 0 ? 0 : 1));
    check(custatevecExSVUpdaterCreate(&updater, settings, nullptr));
    updater_.reset(updater);
    check(custatevecExDictionaryDestroy(settings));
  }

  void reset() override {
    check(custatevecExStateVectorSetZeroState(state_.get()));
    wait();
  }
  void load(const PeerCircuit& circuit) override {
    check(custatevecExSVUpdaterClear(updater_.get()));
    for (const PeerGate& gate : circuit.gates) enqueue(gate);
  }
  void run() override {
    check(custatevecExSVUpdaterApply(updater_.get(), state_.get(), nullptr, 0));
    wait();
  }
  Entries amplitudes(std::span<const std::uint64_t> indices) override {
    std::vector<int> wire_at(qubits_);
    check(custatevecExStateVectorGetProperty(state_.get(), CUSTATEVEC_EX_SV_PROP_WIRE_ORDERING,
                                             wire_at.data(), sizeof(int) * wire_at.size()));
    Entries result(indices.size());
    for (std::size_t k = 0; k < indices.size(); ++k) {
      custatevecIndex_t place = 0;
      for (int bit = 0; bit < qubits_; ++bit) place |= ((indices[k] >> wire_at[bit]) & 1) << bit;
      check(custatevecExStateVectorGetState(state_.get(), &result[k], CUDA_C_64F, place, place + 1, 1));
      wait();
    }
    return result;
  }
  double ising_energy() override {
    check(custatevecExComputeExpectationOnPauliBasis(state_.get(), terms_.values.data(),
                                                     terms_.letters.data(), terms_.sizes.size(),
                                                     terms_.wires.data(), terms_.sizes.data()));
    wait();
    return terms_.sum();
  }

 private:
  void wait() { check(custatevecExStateVectorSynchronize(state_.get())); }

  void enqueue(const PeerGate& gate) {
    std::vector<int> wires = gate.targets;
    wires.insert(wires.end(), gate.controls.begin(), gate.controls.end());
    const bool may_be_diagonal = wires.size() <= 6 && (wires.size() > 1 || !small_gates_dense_);
    if (const Entries diagonal = may_be_diagonal ? gate.diagonal() : Entries{}; !diagonal.empty()) {
      return check(custatevecExSVUpdaterEnqueueMatrix(updater_.get(), diagonal.data(), CUDA_C_64F,
                                                      CUSTATEVEC_EX_MATRIX_DIAGONAL, kRows, 0, wires.data(),
                                                      wires.size(), nullptr, nullptr, 0));
    }
    check(custatevecExSVUpdaterEnqueueMatrix(updater_.get(), gate.matrix.data(), CUDA_C_64F,
                                             CUSTATEVEC_EX_MATRIX_DENSE, kRows, 0, gate.targets.data(),
                                             gate.targets.size(), gate.controls.data(),
                                             gate.control_values.data(), gate.controls.size()));
  }

  int qubits_;
  bool small_gates_dense_;
  IsingTerms terms_;
  Owned<custatevecExStateVectorDescriptor_t> state_{nullptr, custatevecExStateVectorDestroy};
  Owned<custatevecExSVUpdaterDescriptor_t> updater_{nullptr, custatevecExSVUpdaterDestroy};
};

class Adjoint : public PeerGradient {
 public:
  explicit Adjoint(int qubits) : state_(qubits), costate_(qubits), scratch_(qubits) {}

  std::vector<double> evaluate(const PeerCircuit& circuit) override {
    state_.reset();
    for (const PeerGate& gate : circuit.gates) state_.apply(gate);
    ising_product(state_.data(), costate_.data(), state_.qubits());
    check(cudaGetLastError());
    std::vector<double> values = {state_.dot(costate_).x};
    for (const PeerGate& gate : std::views::reverse(circuit.gates)) {
      if (gate.has_parameter()) {
        const Entries pauli = gate.name == "ry" ? Entries{0, {0, -1}, {0, 1}, 0} : Entries{1, 0, 0, -1};
        scratch_.copy(state_);
        scratch_.apply({.targets = gate.targets, .matrix = pauli});
        values.push_back(costate_.dot(scratch_).y);
      }
      state_.apply(gate, true);
      costate_.apply(gate, true);
    }
    check(cudaDeviceSynchronize());
    std::reverse(values.begin() + 1, values.end());
    return values;
  }

 private:
  DeviceVector state_;
  DeviceVector costate_;
  DeviceVector scratch_;
};

}  // namespace

std::unique_ptr<PeerEngine> make_engine(const std::string& setting, int qubits) {
  if (setting == "gates") return std::make_unique<GateByGate>(qubits);
  const int fusion = std::isdigit(setting.back()) != 0 ? std::stoi(setting.substr(setting.find('-') + 1)) : 0;
  return std::make_unique<Updater>(qubits, fusion, setting == "updater-dense");
}

std::unique_ptr<PeerGradient> make_gradient(int qubits) { return std::make_unique<Adjoint>(qubits); }

std::size_t custatevec_version() { return custatevecGetVersion(); }

}  // namespace ketwarp::bench

#endif
