#pragma once

#include <memory>
#include <span>
#include <vector>

#include "simulator/spaces/sector/sector_space.hpp"
#include "simulator/states/resident_state.hpp"

namespace ketwarp::detail {

// The amplitudes of a sector. A call that fails leaves them as they were; one that is cancelled leaves
// |0...0>.
class SectorState final : public StoredState {
 public:
  // |0...0>, which needs no memory yet. A circuit that starts from it may use `space`.
  explicit SectorState(SharedSector space) : space_(std::move(space)) {}
  SectorState(SharedSector space, Array vector)
      : space_(std::move(space)), vector_(std::move(vector)), is_zero_(false) {}

  [[nodiscard]] SharedSpace space() const override { return space_; }
  [[nodiscard]] bool is_zero() const { return is_zero_; }
  void reset() override {
    vector_ = {};
    is_zero_ = true;
  }
  [[nodiscard]] VectorInSpace vector(bool for_writing) override;
  [[nodiscard]] PlacedVector placed();

  // Moves, if it has to, to a sector that these keep too. `alternate` is as in smallest_sector().
  void make_room(std::span<const Move> moves, bool is_complex, u64 alternate);
  // The same for a circuit, as recognised from where this state now is, which it then loads.
  [[nodiscard]] std::unique_ptr<CircuitRunner> load(const LoweredCircuit& circuit,
                                                    const ConservingCircuit& recognised, u64 alternate);
  // From |0...0>, the circuit must start in this state's space.
  void apply(CircuitRunner& runner, std::span<const double> parameters);
  void copy_to(ResidentState& full);

  [[nodiscard]] std::vector<std::complex<double>> amplitudes(std::span<const u64> indices) override;
  [[nodiscard]] std::vector<RankedState> likeliest(std::size_t count) override;
  [[nodiscard]] std::vector<u64> sample(std::size_t shots, u64 seed) override;
  void read_marginal(std::span<const int> qubits, std::span<double> probabilities) override;

 private:
  [[nodiscard]] const SectorStorage& storage() const { return *space_->storage(); }
  [[nodiscard]] SharedSector space_for(const Sector& sector, bool is_complex) const;
  [[nodiscard]] std::vector<double> run_weights();

  SharedSector space_;
  Array vector_;  // For |0...0> it is empty until something reads it.
  bool is_zero_ = true;
};

// Amplitudes of the full space, from the basis state `first` on.
[[nodiscard]] PlacedVector placed_whole(const Array& part, u64 first);
// The vector of a state in the full space, or this rank's part of it.
[[nodiscard]] PlacedVector placed(ResidentState& full, bool for_writing);

}  // namespace ketwarp::detail
