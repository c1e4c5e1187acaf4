#pragma once

#include <memory>
#include <vector>

#include "simulator/spaces/sector/operators/sector_operator.hpp"
#include "simulator/spaces/sector/sector_runner.hpp"

namespace ketwarp::detail {

// Vectors that hold only a sector's amplitudes. Its circuits must keep the sector and, unless it is complex,
// be real. Of an observable, only what stays in the sector counts, which is enough for expectation values and
// their derivatives. Layouts mean nothing here, and no vector is ever spread over ranks.
class SectorSpace final : public StateSpace {
 public:
  SectorSpace(Placement where, const Sector& sector, bool is_complex);

  [[nodiscard]] const SharedStorage& storage() const { return storage_; }
  [[nodiscard]] const Sector& sector() const { return storage_->sector(); }

  [[nodiscard]] Space kind() const override { return Space::sector; }
  [[nodiscard]] Demand demand(int vectors, std::string_view purpose) const override {
    return storage_->demand(vectors, purpose);
  }
  [[nodiscard]] Array allocate(std::vector<std::int64_t> counts) const override {
    return storage_->allocate(std::move(counts));
  }

  [[nodiscard]] std::unique_ptr<CircuitRunner> load_circuit(const LoweredCircuit& circuit,
                                                            const LoadRequest& request) const override;
  [[nodiscard]] std::unique_ptr<LinearOperator> load_operator(const PauliSum& observable,
                                                              const Layout& layout) const override;
  [[nodiscard]] std::vector<double> expectations(std::span<const PauliSum> observables, const Array& vector,
                                                 const Layout& layout) const override;
  [[nodiscard]] std::unique_ptr<Evaluator> load_evaluator(const LoweredCircuit& circuit,
                                                          std::span<const PauliSum> observables,
                                                          LoadRequest request) const override;

 private:
  // `vectors` for each member are yet to be allocated, if the request has rows.
  [[nodiscard]] std::unique_ptr<SectorRunner> load(const LoweredCircuit& circuit, const LoadRequest& request,
                                                   int vectors, u64 scratch_bytes) const;
  [[nodiscard]] std::shared_ptr<const SectorOperator> shared_operator(const PauliSum& observable) const;

  SharedStorage storage_;
  // An ansatz that grows asks for the same Hamiltonian at each step.
  mutable std::weak_ptr<const SectorOperator> last_operator_;
  mutable std::vector<MaskedTerm> last_terms_;
};

using SharedSector = std::shared_ptr<const SectorSpace>;

// Throws ErrorKind::out_of_memory, before it makes any table, unless one vector fits.
[[nodiscard]] SharedSector make_sector_space(Placement placement, const Sector& sector, bool is_complex);

}  // namespace ketwarp::detail
