#include "simulator/gradients/geometric_tensor.hpp"

#include <algorithm>
#include <complex>
#include <numbers>

#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "linalg/cpu/thread_limit.hpp"
#include "simulator/running/batch_runner.hpp"
#include "simulator/running/placement.hpp"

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

Runner make_runner(const LoweredCircuit& circuit, const Options& options, std::size_t rows, double calls) {
  if (options.backend == Backend::reference) {
    throw Error(ErrorKind::unsupported, "the reference has no geometric tensor; use the CPU or a GPU");
  }
  const auto vectors = static_cast<int>(circuit.angles.parameter_count()) + 2;
  require_memory(options, {.qubits = circuit.qubits, .vectors = vectors, .purpose = "a geometric tensor"});
  return make_batch_runner(
      {make_backend(options), options}, circuit,
      {.rows = rows, .calls = calls, .global_phase = true, .other_vectors = vectors - 1});
}

}  // namespace

GeometricTensor::GeometricTensor(const Circuit& circuit, const Options& options, double calls)
    : GeometricTensor(lower(circuit), options, calls) {}

GeometricTensor::GeometricTensor(LoweredCircuit circuit, const Options& options, double calls)
    : uses_(circuit),
      shifts_(state_shifts(uses_)),
      runner_(make_runner(circuit, options, shifts_.size() + 1, calls)),
      vectors_(allocate_states(runner_, runner_.parameter_count() + 1)),
      shifted_(allocate_states(runner_, runner_.capacity())) {}

void GeometricTensor::add_to_derivatives(const AngleShift& shift, const Array& state) {
  std::vector<double> by_angle(uses_.size());
  std::vector<double> by_parameter(runner_.parameter_count());
  by_angle[shift.slot] = shift.weight;
  uses_.pull_back(by_angle, by_parameter);
  for (std::int64_t k = 0; k < std::ssize(by_parameter); ++k) {
    if (by_parameter[k] != 0) linalg::add_scaled(vectors_.at(0, k), by_parameter[k], state);
  }
}

Array GeometricTensor::at(std::span<const double> parameters) {
  const ThreadLimit limit(runner_.site().options.threads);
  std::vector<double> unshifted(uses_.size());
  uses_.evaluate(parameters, unshifted);
  const std::int64_t order = std::ssize(parameters);
  const Array zero = Array::zeros({1}, vectors_.dtype(), vectors_.device());
  vectors_.assign(Array::wrap(zero.data(), vectors_.shape(), zero.dtype(), zero.device(), {0, 0}));

  std::vector<double> angles;
  runner_.in_turns(shifts_.size() + 1, [&](std::size_t first, u32 members) {
    angles.clear();
    for (std::size_t row = first; row < first + members; ++row) {
      const auto own = angles.insert(angles.end(), unshifted.begin(), unshifted.end());
      if (row < shifts_.size()) own[static_cast<std::ptrdiff_t>(shifts_[row].slot)] += shifts_[row].by;
    }
    runner_.set_angles(angles);
    runner_.count_run(false);
    runner_.run_forward(members_of(shifted_, 0, members), true);
    runner_.site().backend->synchronize();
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
  sum_over_shares(runner_.site().options,
                  std::span(static_cast<double*>(products.data()), 2 * products.size()));
  const Array overlaps = products.transposed();
  const Array with_psi = overlaps.at(1, order).slice(0, 0, order);
  return linalg::subtract(overlaps.slice(0, 0, order).slice(1, 0, order),
                          linalg::outer_product(with_psi, with_psi));
}

}  // namespace ketwarp::detail
