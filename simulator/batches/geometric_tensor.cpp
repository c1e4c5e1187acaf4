#include "simulator/batches/geometric_tensor.hpp"

#include <algorithm>
#include <complex>
#include <numbers>

#include <ketwarp/operations.hpp>

#include "linalg/runtime/thread_limit.hpp"

namespace ketwarp::detail {
namespace {

// A global phase is left out: the tensor does not depend on one.
std::vector<AngleShift> state_shifts(const AngleUses& uses) {
  using std::numbers::pi;
  std::vector<AngleShift> shifts;
  for (std::size_t slot = 0; slot < uses.size(); ++slot) {
    if (uses.spectrum(slot) == AngleUses::Spectrum::one) continue;
    const bool acts_everywhere = uses.spectrum(slot) == AngleUses::Spectrum::plus_minus_one;
    shifts.push_back({slot, pi, acts_everywhere ? 0.5 : 0.25});
    if (!acts_everywhere) shifts.push_back({slot, -pi, -0.25});
  }
  return shifts;
}

}  // namespace

GeometricTensor::GeometricTensor(const Circuit& circuit, const Options& options, double calls)
    : GeometricTensor(circuit, reduce(circuit, {.sector = SectorJob()}, options), options, calls) {}

GeometricTensor::GeometricTensor(const Circuit& circuit, ReducedCircuit reduced, const Options& options,
                                 double calls)
    : uses_(reduced.lowered), shifts_(state_shifts(uses_)) {
  const auto vectors = static_cast<int>(reduced.lowered.angles.parameter_count()) + 1;
  reduced.lowered = uses_.separated(std::move(reduced.lowered));
  const auto demand = [&](const ReducedCircuit& /*reduced*/, Demand run) {
    run.runs = calls * static_cast<double>(shifts_.size() + 1);
    return run;
  };
  const PreparedCircuit prepared =
      place(circuit, std::move(reduced), {.vectors = vectors + 1, .demand = demand, .sector = SectorJob()},
            options);
  const StateSpace& space = *prepared.space;
  require_memory(space.options(), space.demand(vectors + 1, "a geometric tensor"));
  runner_ = space.load_circuit(
      prepared.lowered,
      {.runs = calls, .from_zero = true, .rows = shifts_.size() + 1, .other_vectors = vectors});
  vectors_ = space.allocate({vectors});
  shifted_ = space.allocate({runner_->capacity()});
}

void GeometricTensor::add_to_derivatives(const AngleShift& shift, const Array& state) {
  std::vector<double> by_angle(uses_.size());
  std::vector<double> by_parameter(vectors_.extent(0) - 1);
  by_angle[shift.slot] = shift.weight;
  uses_.pull_back(by_angle, by_parameter);
  for (std::int64_t k = 0; k < std::ssize(by_parameter); ++k) {
    if (by_parameter[k] != 0) linalg::add_scaled(vectors_.at(0, k), by_parameter[k], state);
  }
}

Array GeometricTensor::at(std::span<const double> parameters) {
  const ThreadLimit limit(runner_->placement().options.threads);
  std::vector<double> unshifted(uses_.size());
  uses_.evaluate(parameters, unshifted);
  const std::int64_t order = std::ssize(parameters);
  const Array zero = Array::zeros({1}, vectors_.dtype(), vectors_.device());
  vectors_.assign(Array::wrap(zero.data(), vectors_.shape(), zero.dtype(), zero.device(), {0, 0}));

  std::vector<double> angles;
  runner_->in_turns(shifts_.size() + 1, [&](std::size_t first, u32 members) {
    for (u32 member = 0; member < members; ++member) {
      angles = unshifted;
      if (const std::size_t row = first + member; row < shifts_.size())
        angles[shifts_[row].slot] += shifts_[row].by;
      runner_->set_parameters(angles, member);
    }
    runner_->run(members_of(shifted_, 0, members), true);
    runner_->placement().backend->synchronize();
    for (u32 member = 0; member < members; ++member) {
      if (first + member < shifts_.size()) {
        add_to_derivatives(shifts_[first + member], shifted_.at(0, member));
      } else {
        vectors_.at(0, order).assign(shifted_.at(0, member));
      }
    }
  });

  // Entry (i, j) is <v_i|v_j>.
  const Array products = linalg::gram(vectors_).to(Device::cpu()).as(DType::complex128).copy();
  sum_over_shares(runner_->placement().options,
                  std::span(static_cast<double*>(products.data()), 2 * products.size()));
  const Array overlaps = products.transposed();
  const Array with_psi = overlaps.at(1, order).slice(0, 0, order);
  return linalg::subtract(overlaps.slice(0, 0, order).slice(1, 0, order),
                          linalg::outer_product(with_psi, with_psi));
}

}  // namespace ketwarp::detail
