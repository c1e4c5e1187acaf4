#include "simulator/states/state_holder.hpp"

#include <utility>

#include <ketwarp/error.hpp>

#include "circuits/text/warnings.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/prepare/choose_space.hpp"
#include "simulator/spaces/full/full_space.hpp"
#include "simulator/spaces/sector/gates/recognise.hpp"
#include "simulator/spaces/sector/operators/string_terms.hpp"

namespace ketwarp::detail {

StateHolder::StateHolder(const SharedSpace& space, Distribution distribution)
    : active_(0), distribution_(distribution) {
  require_memory(space->options(), space->demand(1, {}));
  active_ = ActiveQubits(space->qubits());
  if (space->kind() == Space::sector) {
    sector_.emplace(std::static_pointer_cast<const SectorSpace>(space));
  } else {
    full_.emplace(space);
  }
}

StateHolder::StateHolder(SectorState state, Distribution distribution)
    : sector_(std::move(state)), active_(sector_->qubits()), distribution_(distribution) {}

StoredState& StateHolder::stored() { return full_ ? static_cast<StoredState&>(*full_) : *sector_; }

Options StateHolder::own_options() {
  Options own = options();
  if (sector_) own.distribution = distribution_;
  return own;
}

void StateHolder::start(const LoweredCircuit& circuit, std::span<const double> parameters) {
  if (full_) return merge_warnings(warnings_, full_->apply(circuit, parameters));
  sector_->apply(*sector_->space()->load_circuit(circuit, {.from_zero = true}), parameters);
}

void StateHolder::add_idle_qubits(const ActiveQubits& active, const Circuit& circuit,
                                  std::span<const double> parameters) {
  if (active.are_all()) return;
  circuit_ = circuit;
  parameters_.assign(parameters.begin(), parameters.end());
  active_ = active;
}

StateHolder StateHolder::copy() {
  const VectorInSpace held = stored().vector(false);
  require_memory(options(), held.space->demand(1, {}));
  // States may go to different threads, so they share no space.
  const auto make = [&]() -> StateHolder {
    if (full_) {
      StateHolder whole(make_space(options(), active_.size()), distribution_);
      whole.full_->stored(held.layout, true).assign(held.vector);
      return whole;
    }
    const SectorStorage& storage = *static_cast<const SectorSpace&>(*held.space).storage();
    const SharedSector space =
        make_sector_space(make_placement(options()), storage.sector(), storage.is_complex());
    return {sector_->is_zero() ? SectorState(space) : SectorState(space, held.vector.copy()), distribution_};
  };
  StateHolder other = make();
  other.active_ = active_;
  other.warnings_ = warnings_;
  other.circuit_ = circuit_;
  other.parameters_ = parameters_;
  return other;
}

void StateHolder::reset() {
  stored().reset();
  if (!active_.are_all()) circuit_ = Circuit(active_.circuit_qubits());
  parameters_.clear();
}

void StateHolder::take_on_idle_qubits(Space space) {
  if (active_.are_all()) return;
  const Space asked = options().space;
  Options wanted = own_options();
  wanted.distribution = distribution_;
  wanted.space = space;
  const ProgressWatch watch = watch_progress(wanted);
  PreparedCircuit prepared = prepare(*circuit_, {.needs_all_qubits = true, .sector = SectorJob()}, wanted);
  if (space != asked) {
    Placement placement = prepared.space->placement();
    placement.options.space = asked;
    prepared.space = make_space(std::move(placement), prepared.lowered.qubits);
  }
  StateHolder all(prepared.space, distribution_);
  all.warnings_ = warnings_;
  if (!prepared.lowered.segment.empty()) all.start(prepared.lowered, parameters_);
  *this = std::move(all);
}

ResidentState& StateHolder::full() {
  take_on_idle_qubits(Space::full);
  if (full_) return *full_;
  Options wanted = own_options();
  const Space asked = std::exchange(wanted.space, Space::full);
  const Demand demand = {.qubits = active_.size()};
  wanted = choose_backend(wanted, demand);
  wanted.space = asked;
  try {
    require_memory(wanted, demand);
  } catch (const Error& error) {
    throw Error(error.kind(), std::string("this needs the full state, not only its sector: ") + error.what());
  }
  ResidentState all(make_space(wanted, active_.size()));
  if (!sector_->is_zero()) sector_->copy_to(all);
  sector_.reset();
  return full_.emplace(std::move(all));
}

PlacedVector StateHolder::placed() {
  take_on_idle_qubits(options().space);
  return sector_ ? sector_->placed() : detail::placed(*full_, false);
}

Array StateHolder::projected_on(const StateSpace& space) {
  PlacedVector from = placed();
  require_whole_state(options(), "moving a state to another space");
  require_whole_state(space.options(), "moving a state to another space");
  const auto* const target = dynamic_cast<const SectorSpace*>(&space);
  Array held = full_ ? full_->own_part(false) : sector_->vector(false).vector;
  if (held.device() != space.backend().device()) held = held.to(space.backend().device());
  from.vector.data = held.data();

  SharedSector source;  // for its tables, on that device
  if (sector_) {
    const Sector& own = static_cast<const SectorSpace&>(*sector_->space()).sector();
    if (target != nullptr && target->sector() == own &&
        target->storage()->is_complex() == from.vector.is_complex &&
        space.options().precision == options().precision)
      return held;
    source = make_sector_space(space.placement(), own, from.vector.is_complex);
    from.basis = source->storage()->basis();
  }
  require_memory(space.options(), space.demand(1, {}));
  Array out = space.allocate({});
  if (target == nullptr && !source) {
    space.backend().set_zero(amplitudes_of(out));
    space.backend().synchronize();
    out.slice(0, 0, held.size()).assign(held);
    return out;
  }
  const SectorStorage& storage = *(target != nullptr ? *target : *source).storage();
  storage.kernels().run_elements(
      TransferJob{from, target != nullptr ? storage.placed(out) : placed_whole(out, 0)});
  storage.synchronize();
  return out;
}

bool StateHolder::apply_in_sector(const Circuit& circuit, std::span<const double> parameters,
                                  SectorLoad& load) {
  take_on_idle_qubits(options().space);
  if (full_) return false;
  if (load.space == sector_->space() && load.from_zero == sector_->is_zero()) {
    sector_->apply(*load.runner, parameters);
    return true;
  }
  const LoweredCircuit lowered =
      reduce(circuit, {.needs_all_qubits = true, .sector = SectorJob()}, options()).lowered;
  if (lowered.reset_qubits != 0 && !sector_->is_zero())
    throw Error(ErrorKind::unsupported, "a circuit with a reset can only be applied to |0...0>");
  const Recognition found = recognise(lowered.segment, sector_->is_zero());
  if (!found.circuit) {
    allow_full_space(options(), [&] { return describe_obstacle(circuit, found.obstacle); });
    return false;
  }
  const std::shared_ptr<CircuitRunner> runner =
      sector_->load(lowered, *found.circuit, alternate_qubits(active_));
  load = {std::static_pointer_cast<const SectorSpace>(sector_->space()), sector_->is_zero(), runner};
  sector_->apply(*runner, parameters);
  return true;
}

void StateHolder::apply(const Circuit& circuit, std::span<const double> parameters) {
  if (SectorLoad once; apply_in_sector(circuit, parameters, once)) return;
  ResidentState& all = full();
  merge_warnings(warnings_,
                 all.apply(reduce(circuit, {.needs_all_qubits = true}, options()).lowered, parameters));
}

VectorInSpace StateHolder::vector_under(const std::function<std::optional<std::vector<Move>>()>& moves,
                                        bool is_complex, bool for_writing) {
  take_on_idle_qubits(options().space);
  if (const std::optional found = sector_ ? moves() : std::nullopt) {
    sector_->make_room(*found, is_complex, alternate_qubits(active_));
    return sector_->vector(for_writing);
  }
  if (sector_) allow_full_space(options(), [] { return kHamiltonianLeaks; });
  return full().vector(for_writing);
}

VectorInSpace StateHolder::vector_under(const PauliSum& hamiltonian, bool is_complex, bool for_writing) {
  return vector_under([&] { return conserving_moves(hamiltonian); }, is_complex || !is_real(hamiltonian),
                      for_writing);
}

}  // namespace ketwarp::detail
