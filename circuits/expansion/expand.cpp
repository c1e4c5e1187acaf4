#include "circuits/expansion/expand.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "circuits/expansion/expander.hpp"

namespace ketwarp::detail {

bool Operation::is_constant() const { return std::ranges::all_of(angles, &Value::is_constant); }

Matrix Operation::constant_matrix() const {
  std::array<double, kMaxGateAngles> numbers = {};
  std::ranges::transform(angles, numbers.begin(), &Value::real);
  Matrix result = gate != nullptr ? gate->matrix(numbers) : *matrix;
  if (inverse) return adjoint(std::move(result));
  return result;
}

Expansion expand(const CircuitTree& tree, AngleGraph& angles, const OperationSink& sink,
                 const CallSink& calls) {
  return Expander(tree, angles, sink, calls).run();
}

Expansion check(const CircuitTree& tree) {
  AngleGraph angles(tree.sources, tree.parameter_names);
  return expand(tree, angles, [](const Operation& /*dropped*/) {});
}

}  // namespace ketwarp::detail
