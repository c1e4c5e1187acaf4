#include "simulator/spaces/sector/sector_space.hpp"

#include <algorithm>
#include <utility>

#include <ketwarp/error.hpp>

#include "simulator/spaces/sector/gates/recognise.hpp"
#include "simulator/spaces/sector/sector_evaluator.hpp"
#include "simulator/spaces/sector/sector_observable_set.hpp"

namespace ketwarp::detail {
namespace {

class ProjectedOperator final : public LinearOperator {
 public:
  ProjectedOperator(SharedStorage storage, std::shared_ptr<const SectorOperator> loaded)
      : storage_(std::move(storage)),
        loaded_(std::move(loaded)),
        overlap_(storage_, 1),
        tables_(storage_->tables()),
        scratch_(tables_.allocate<double>(loaded_->scratch_for(1)), loaded_->scratch_for(1)) {}

  double expectation(const Array& vector) override {
    require_memory(storage_->placement().options, storage_->demand(1, {}));
    return apply(vector, storage_->allocate({}));
  }

  double apply(const Array& in, const Array& out) override {
    loaded_->queue_product(storage_->vectors(in), storage_->vectors(out), scratch_);
    return overlap_(storage_->vectors(in), storage_->vectors(out)).front();
  }

 private:
  SharedStorage storage_;
  std::shared_ptr<const SectorOperator> loaded_;
  OverlapReader overlap_;
  DeviceTables tables_;
  std::span<double> scratch_;
};

}  // namespace

SectorSpace::SectorSpace(Placement where, const Sector& sector, bool is_complex)
    : StateSpace(std::move(where), sector.qubits(), 0),
      storage_(std::make_shared<SectorStorage>(placement(), sector, is_complex)) {}

std::unique_ptr<SectorRunner> SectorSpace::load(const LoweredCircuit& circuit, const LoadRequest& request,
                                                int vectors, u64 scratch_bytes) const {
  std::optional conserving = recognise(circuit.segment, request.from_zero).circuit;
  if (!conserving || !sector().is_kept_by(moves_of(*conserving)) ||
      !(storage_->is_complex() || conserving->is_real(request.global_phase)) ||
      (request.from_zero && !storage_->host_basis().holds(sector().kinds.split(conserving->start)))) {
    throw Error(ErrorKind::internal, "a circuit was given to a sector that it does not keep");
  }
  const SectorTileShape shape =
      storage_->kernels().tile_shape(sector().size(), storage_->vectors(Amplitudes()), request.backward);
  SectorPlan plan = plan_in_sector(std::move(*conserving), sector(), shape, request.global_phase);
  u32 capacity = request.capacity;
  if (request.rows) {
    const double beside_vectors = SectorRunner::bytes_for_member(plan, request.backward);
    const u64 other_bytes = plan.program.bytes() + scratch_bytes + static_cast<u64>(beside_vectors);
    require_memory(options(),
                   demand(vectors + request.other_vectors, request.backward ? "a gradient" : "its products"),
                   other_bytes);
    const double one_vector = state_bytes(options(), demand(1, {}));
    capacity = capacity_for(placement(), *request.rows, (vectors * one_vector) + beside_vectors,
                            static_cast<double>(other_bytes) + (request.other_vectors * one_vector));
  }
  return std::make_unique<SectorRunner>(storage_, std::move(plan), circuit, capacity, request.backward);
}

std::shared_ptr<const SectorOperator> SectorSpace::shared_operator(const PauliSum& observable) const {
  std::vector<MaskedTerm> terms = observable.masks();
  std::shared_ptr<const SectorOperator> loaded = last_operator_.lock();
  if (loaded && terms == last_terms_) return loaded;
  loaded = std::make_shared<const SectorOperator>(storage_, observable);
  last_operator_ = loaded;
  last_terms_ = std::move(terms);
  return loaded;
}

std::unique_ptr<CircuitRunner> SectorSpace::load_circuit(const LoweredCircuit& circuit,
                                                         const LoadRequest& request) const {
  return load(circuit, request, request.backward ? 2 : 1, 0);
}

std::unique_ptr<LinearOperator> SectorSpace::load_operator(const PauliSum& observable,
                                                           const Layout& /*layout*/) const {
  return std::make_unique<ProjectedOperator>(storage_, shared_operator(observable));
}

std::vector<double> SectorSpace::expectations(std::span<const PauliSum> observables, const Array& vector,
                                              const Layout& layout) const {
  const SectorObservableSet together(observables);
  std::vector<double> values(observables.size());
  together.measure(*storage_, vector, values);
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (!together.serves(k)) values[k] = load_operator(observables[k], layout)->expectation(vector);
  }
  return values;
}

std::unique_ptr<Evaluator> SectorSpace::load_evaluator(const LoweredCircuit& circuit,
                                                       std::span<const PauliSum> observables,
                                                       LoadRequest request) const {
  request.from_zero = true;
  request.global_phase = false;
  request.rows = request.rows.value_or(1);
  SectorEvaluator::Operators operators;
  u64 scratch = 0;
  for (const PauliSum& observable : observables)
    scratch = std::max(scratch, operators.emplace_back(shared_operator(observable))->scratch_for(1));
  auto runner = load(circuit, request, SectorEvaluator::vectors_for(observables.size(), request.backward),
                     scratch * sizeof(double));
  // Marginals take one member at a time, so small members are quicker in one launch for each observable.
  constexpr u64 kFewestForMarginals = 1 << 15;
  SectorObservableSet together;
  if (sector().size() >= kFewestForMarginals) together = SectorObservableSet(observables);
  return std::make_unique<SectorEvaluator>(storage_, std::move(runner), std::move(operators),
                                           std::move(together), request);
}

SharedSector make_sector_space(Placement placement, const Sector& sector, bool is_complex) {
  require_memory(placement.options, sector_demand(sector, is_complex));
  return std::make_shared<SectorSpace>(std::move(placement), sector, is_complex);
}

}  // namespace ketwarp::detail
