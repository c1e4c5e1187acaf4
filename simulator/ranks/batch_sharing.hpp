// Distribution::batch: each rank holds whole states, and takes some of the rows or shots.
#pragma once

#include <functional>
#include <memory>

#include <ketwarp/counts.hpp>

#include "simulator/gradients/estimator.hpp"
#include "simulator/gradients/evaluator.hpp"
#include "simulator/ranks/communicator.hpp"

namespace ketwarp::detail {

// Whether the ranks keep whole states for work that `has_several` rows or shots. If so, each has called
// `prepare` with options for itself alone, until all named the same back end. It must throw
// ErrorKind::out_of_memory if the states do not fit, and must not communicate.
[[nodiscard]] bool prepare_whole_states(const Options& options, bool has_several,
                                        const std::function<Backend(const Options&)>& prepare);

// These give each rank a run of the rows, and all ranks all results. Without `ranks` they change nothing.
[[nodiscard]] std::unique_ptr<Evaluator> share_rows(std::unique_ptr<Evaluator> evaluator,
                                                    std::shared_ptr<Communicator> ranks);
[[nodiscard]] std::unique_ptr<Estimator> share_rows(std::unique_ptr<Estimator> estimator,
                                                    std::size_t observables,
                                                    std::shared_ptr<Communicator> ranks);

[[nodiscard]] Counts sum_over(Communicator& ranks, const Counts& counts);

}  // namespace ketwarp::detail
