#include <ketwarp/batch.hpp>

#include <algorithm>
#include <array>

#include <ketwarp/error.hpp>

#include "simulator/batches/host_table.hpp"

namespace ketwarp {

using detail::HostTable;
using detail::is_given;

void Batch::evaluate(const BatchArrays& arrays, void* stream) {
  const bool has_products = is_given(arrays.weights) || is_given(arrays.products);
  if (std::ranges::count(
          std::array{is_given(arrays.standard_errors), is_given(arrays.jacobians), has_products}, true) > 1)
    throw Error(ErrorKind::invalid_input,
                "a call gives standard errors, Jacobians or products, but only one of them");
  const std::int64_t rows = is_given(arrays.points) ? arrays.points.extent(0) : 0;
  const auto parameters = static_cast<std::int64_t>(parameter_count());
  const auto observables = static_cast<std::int64_t>(observable_count());
  const auto table = [stream](const Array& array, std::string_view name,
                              const std::vector<std::int64_t>& shape) {
    HostTable::check(array, name, shape);
    return HostTable(array, stream);
  };
  const HostTable points = table(arrays.points, "points", {rows, parameters});
  const HostTable found = table(arrays.values, "values", {rows, observables});
  if (has_products) {
    const HostTable weights = table(arrays.weights, "weights", {rows, observables});
    const HostTable products = table(arrays.products, "products", {rows, parameters});
    vector_jacobian_products(points.read(), weights.read(), found.numbers(), products.numbers());
    products.write();
  } else if (is_given(arrays.jacobians)) {
    const HostTable derivatives = table(arrays.jacobians, "Jacobians", {rows, observables, parameters});
    jacobians(points.read(), found.numbers(), derivatives.numbers());
    derivatives.write();
  } else if (is_given(arrays.standard_errors)) {
    const HostTable errors = table(arrays.standard_errors, "standard errors", {rows, observables});
    values(points.read(), found.numbers(), errors.numbers());
    errors.write();
  } else {
    values(points.read(), found.numbers());
  }
  found.write();
}

}  // namespace ketwarp
