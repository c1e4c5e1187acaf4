// The routines that only walk over the entries.
#include <algorithm>
#include <cmath>
#include <limits>

#include "linalg/solvers/batch.hpp"
#include "linalg/solvers/cuda/entry_kernels.hpp"
#include "linalg/solvers/cuda/gpu_routines.hpp"
#include "linalg/solvers/cuda/solver_call.hpp"

namespace ketwarp::detail {
namespace {

RealRuns runs_of(const Array& a) {
  return {a.data(), is_single_precision(a.dtype()), a.extent(0), a.size() / a.extent(0) * parts_of(a)};
}

}  // namespace

std::vector<Magnitude> GpuRoutines::measure(const Array& a) const {
  const RealRuns runs = runs_of(a);
  const std::int64_t pieces = (runs.length + kMeasuredPiece - 1) / kMeasuredPiece;
  const Buffer results(a.device(), static_cast<std::size_t>(runs.matrices * pieces) * sizeof(Magnitude));
  const GpuContext context(a.device().index());
  launch_measure(context.stream(), runs, pieces, static_cast<Magnitude*>(results.data()));
  context.synchronize();
  std::vector<Magnitude> magnitudes(static_cast<std::size_t>(runs.matrices));
  std::int64_t index = 0;
  for (const Magnitude& piece : download<Magnitude>(results)) {
    Magnitude& whole = magnitudes[index++ / pieces];
    whole.largest = std::max(whole.largest, piece.largest);
    whole.sum_of_squares += piece.sum_of_squares;
    if (std::isnan(piece.sum_of_squares)) whole.largest = std::numeric_limits<double>::infinity();
  }
  return magnitudes;
}

void GpuRoutines::scale(const Array& a, const std::vector<double>& factors) const {
  const Buffer on_device = upload(a.device(), factors);
  const GpuContext context(a.device().index());
  launch_scale(context.stream(), runs_of(a), static_cast<const double*>(on_device.data()));
  context.synchronize();
}

void GpuRoutines::keep(const Array& a, Triangle triangle) const {
  const GpuContext context(a.device().index());
  launch_keep(context.stream(), runs_of(a), a.extent(1), parts_of(a), triangle);
  context.synchronize();
}

const Routines& gpu_routines() {
  static const auto* const routines =
      new GpuRoutines;  // Never destroyed, so usable during static destruction.
  return *routines;
}

}  // namespace ketwarp::detail
