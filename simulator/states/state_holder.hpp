#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/circuit.hpp>

#include "simulator/prepare/prepare.hpp"
#include "simulator/states/resident_state.hpp"
#include "simulator/states/sector_state.hpp"

namespace ketwarp::detail {

// A circuit as it was loaded for one sector state, which serves for as long as that keeps its space.
struct SectorLoad {
  SharedSector space;
  bool from_zero = false;
  std::shared_ptr<CircuitRunner> runner;
};

// What stands behind a State: as few amplitudes as its history allows. It takes on idle qubits, a wider
// sector or the full space when a call needs them, and is as it was if that fails.
class StateHolder {
 public:
  // |0...0>, on all qubits of the space. `distribution` is for when it leaves a sector.
  StateHolder(const SharedSpace& space, Distribution distribution);
  StateHolder(SectorState state, Distribution distribution);

  // Runs the circuit that the space was prepared for, on |0...0> or, in the full space, on whatever it holds.
  void start(const LoweredCircuit& circuit, std::span<const double> parameters);
  // Makes it pass for a state of all qubits. It runs the circuit again if it ever needs them.
  void add_idle_qubits(const ActiveQubits& active, const Circuit& circuit,
                       std::span<const double> parameters);

  [[nodiscard]] const ActiveQubits& active() const { return active_; }
  // Of the active qubits.
  [[nodiscard]] StoredState& stored();
  [[nodiscard]] const Options& options() { return stored().options(); }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  [[nodiscard]] StateHolder copy();
  void reset();
  void apply(const Circuit& circuit, std::span<const double> parameters);
  // False, with nothing done, if that needs the full space. `load` is empty, or from a call with this
  // circuit.
  [[nodiscard]] bool apply_in_sector(const Circuit& circuit, std::span<const double> parameters,
                                     SectorLoad& load);

  // These have all qubits.
  [[nodiscard]] ResidentState& full();
  [[nodiscard]] PlacedVector placed();
  // Its amplitudes on the basis states of a space of as many qubits, on any device, in the natural layout. A
  // real sector gets their real parts. The vector may be the state's own, and must not be written to.
  [[nodiscard]] Array projected_on(const StateSpace& space);
  // Whether any amplitude may have an imaginary part.
  [[nodiscard]] bool is_complex() { return placed().vector.is_complex; }
  // In a space that the moves keep, or the Hamiltonian.
  [[nodiscard]] VectorInSpace vector_under(const std::function<std::optional<std::vector<Move>>()>& moves,
                                           bool is_complex, bool for_writing);
  [[nodiscard]] VectorInSpace vector_under(const PauliSum& hamiltonian, bool is_complex, bool for_writing);

 private:
  // Those that it was asked with, but on the back end that it has.
  [[nodiscard]] Options own_options();
  void take_on_idle_qubits(Space space);

  std::optional<ResidentState> full_;  // One of these two is set.
  std::optional<SectorState> sector_;
  ActiveQubits active_;
  Distribution distribution_;
  std::vector<std::string> warnings_;
  // What made the state, for as long as it lacks qubits.
  std::optional<Circuit> circuit_;
  std::vector<double> parameters_;
};

}  // namespace ketwarp::detail
