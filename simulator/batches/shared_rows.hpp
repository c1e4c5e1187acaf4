#pragma once

#include <memory>

#include <ketwarp/communicator.hpp>

#include "simulator/spaces/evaluator.hpp"

namespace ketwarp::detail {

// Gives each rank a run of the rows, and all ranks all results. Without `ranks` it changes nothing.
[[nodiscard]] std::unique_ptr<Evaluator> share_rows(std::unique_ptr<Evaluator> evaluator,
                                                    std::shared_ptr<Communicator> ranks);

}  // namespace ketwarp::detail
