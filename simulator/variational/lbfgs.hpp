#pragma once

#include <functional>
#include <span>

#include <ketwarp/minimize.hpp>

namespace ketwarp::detail {

// Returns the value at the parameters, and writes the gradient. Outside its domain it returns a value that is
// not finite, or throws ErrorKind::invalid_input.
using Differentiable = std::function<double(std::span<const double>, std::span<double>)>;

[[nodiscard]] MinimizeResult minimize_lbfgs(const Differentiable& function, std::span<const double> start,
                                            const MinimizeOptions& options);

}  // namespace ketwarp::detail
