// A kind of state: what its vectors are, and how circuits and observables act on them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ketwarp/array.hpp>
#include <ketwarp/pauli_sum.hpp>

#include "simulator/lowering/lower.hpp"
#include "simulator/placement/placement.hpp"
#include "simulator/spaces/evaluator.hpp"

namespace ketwarp::detail {

// How a circuit will be run, which decides how it is best loaded.
struct LoadRequest {
  double runs = 1;
  bool from_zero = false;            // Always. Then the entry layout is the space's to choose.
  std::optional<Layout> entry = {};  // natural, unless given
  std::optional<Layout> exit = {};   // whichever is quickest, unless given
  bool global_phase = true;          // an expectation value does without
  bool backward = false;             // also the adjoint method's way back
  bool only_moves_data = false;      // then compiling gains nothing, and cancelling would lose the state
  u32 capacity = 1;                  // states in a run

  // For states that are yet to be allocated: the rows of a usual call. Their memory is checked, and sets the
  // capacity, which changes no result.
  std::optional<std::size_t> rows = {};
  int other_vectors = 0;  // that the caller will allocate too
};

// Of one forward run.
struct RunCost {
  u64 passes = 0;
  u64 table_bytes = 0;
  u64 exchanges = 0;
  double shares_sent = 0;
};

// A circuit loaded on a space.
class CircuitRunner {
 public:
  virtual ~CircuitRunner() = default;

  [[nodiscard]] const Placement& placement() const { return placement_; }
  // The most members in a batch.
  [[nodiscard]] u32 capacity() const { return capacity_; }
  [[nodiscard]] bool resets_qubits() const { return resets_qubits_; }
  [[nodiscard]] virtual const Layout& entry() const = 0;
  [[nodiscard]] virtual const Layout& exit() const = 0;
  [[nodiscard]] virtual RunCost cost() const = 0;
  // Whether a run that is cut short leaves the state as it was.
  [[nodiscard]] virtual bool is_all_or_nothing() const { return false; }
  [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }

  // On the host alone. Throws for values that do not suit the circuit.
  virtual void set_parameters(std::span<const double> parameters, u32 member) = 0;
  // Queues the work. With `from_zero`, the memory is not read.
  virtual void run(const Amplitudes& states, bool from_zero) = 0;
  // The way back alone, if it was loaded with one: from psi and H psi in `pair`, which it overwrites, to the
  // derivatives of <psi|H|psi>. It ends at the first variable gate, and leaves out global phases. The full
  // space takes a pair and a gradient for each member. It returns with its work done.
  virtual void pull_back(const Array& pair, std::span<double> gradient);
  // Calls `work(first, count)` for as many rows at a time as a batch holds, and reports progress over all.
  void in_turns(std::size_t rows, const std::function<void(std::size_t, u32)>& work);

 protected:
  CircuitRunner(Placement placement, const LoweredCircuit& circuit, u32 capacity);
  // Of all turns, when so much of this one is done.
  [[nodiscard]] double progress_at(double fraction) const { return (turns_done_ + fraction) / turn_count_; }

 private:
  Placement placement_;
  u32 capacity_;
  bool resets_qubits_;
  double turns_done_ = 0;
  double turn_count_ = 1;
};

// An observable H on a space's vectors. Each call returns with its work done, and sums over all ranks.
class LinearOperator {
 public:
  virtual ~LinearOperator() = default;

  [[nodiscard]] virtual double expectation(const Array& vector) = 0;
  // Writes H `in` to `out`, and returns <in|H|in>. Unless `out` follows `in` in memory, it may take copies.
  virtual double apply(const Array& in, const Array& out) = 0;
};

// It holds no vector itself. What it loads may outlive it.
class StateSpace {
 public:
  virtual ~StateSpace() = default;

  [[nodiscard]] const Placement& placement() const { return placement_; }
  [[nodiscard]] const Options& options() const { return placement_.options; }
  [[nodiscard]] DeviceBackend& backend() const { return *placement_.backend; }
  [[nodiscard]] int qubits() const { return qubits_; }
  // Of a vector's index, padding included.
  [[nodiscard]] Layout natural_layout() const {
    return Layout::natural(stored_qubits(options(), index_bits_));
  }
  [[nodiscard]] virtual Space kind() const { return Space::full; }
  // For checks of memory.
  [[nodiscard]] virtual Demand demand(int vectors, std::string_view purpose) const {
    return {.qubits = index_bits_, .vectors = vectors, .purpose = purpose};
  }
  // Uninitialised: `counts` vectors, each this rank's share, along one further axis.
  [[nodiscard]] virtual Array allocate(std::vector<std::int64_t> counts) const {
    return allocate_vectors(options(), std::move(counts), index_bits_);
  }

  [[nodiscard]] virtual std::unique_ptr<CircuitRunner> load_circuit(const LoweredCircuit& circuit,
                                                                    const LoadRequest& request) const = 0;
  [[nodiscard]] virtual std::unique_ptr<LinearOperator> load_operator(const PauliSum& observable,
                                                                      const Layout& layout) const = 0;
  // Of several observables on one vector. By default, each is measured by itself.
  [[nodiscard]] virtual std::vector<double> expectations(std::span<const PauliSum> observables,
                                                         const Array& vector, const Layout& layout) const;
  // Exact expectation values after the circuit on |0...0> and, with `request.backward`, their derivatives.
  // The default needs only a circuit and an operator, and takes no derivatives.
  [[nodiscard]] virtual std::unique_ptr<Evaluator> load_evaluator(const LoweredCircuit& circuit,
                                                                  std::span<const PauliSum> observables,
                                                                  LoadRequest request) const;

 protected:
  StateSpace(Placement placement, int qubits, int index_bits)
      : placement_(std::move(placement)), qubits_(qubits), index_bits_(index_bits) {}

 private:
  Placement placement_;
  int qubits_;
  int index_bits_;
};

using SharedSpace = std::shared_ptr<const StateSpace>;

}  // namespace ketwarp::detail
