#pragma once

#include <ketwarp/vqe.hpp>

namespace ketwarp::detail {

// Checks that the final state is of the kind that was meant and, if asked, finds the exact energy.
void examine(VqeResult& found, const VqeProblem& problem, const VqeOptions& settings, const Options& options);

}  // namespace ketwarp::detail
