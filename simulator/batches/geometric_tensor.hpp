#pragma once

#include <span>
#include <vector>

#include <ketwarp/array.hpp>

#include "simulator/batches/parameter_shift.hpp"
#include "simulator/prepare/prepare.hpp"

namespace ketwarp::detail {

// The derivative of a state by an angle is a combination of states with that angle shifted. A batch prepares
// those, the chain rule gathers them into a vector for each parameter, and one product gives all overlaps.
class GeometricTensor {
 public:
  // `options` names a back end.
  GeometricTensor(const Circuit& circuit, const Options& options, double calls);

  [[nodiscard]] Array at(std::span<const double> parameters);

 private:
  GeometricTensor(const Circuit& circuit, ReducedCircuit reduced, const Options& options, double calls);
  void add_to_derivatives(const AngleShift& shift, const Array& state);

  AngleUses uses_;
  std::vector<AngleShift> shifts_;
  std::unique_ptr<CircuitRunner> runner_;
  Array vectors_;  // a derivative for each parameter, then psi
  Array shifted_;
};

}  // namespace ketwarp::detail
