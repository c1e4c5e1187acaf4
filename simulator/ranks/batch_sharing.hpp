// Distribution::batch: each rank holds whole states, and takes some of the rows or shots.
#pragma once

#include <functional>

#include <ketwarp/communicator.hpp>
#include <ketwarp/counts.hpp>

namespace ketwarp::detail {

// Whether the ranks keep whole states for work that `has_several` rows or shots. If so, each has called
// `prepare` with options for itself alone, until all named the same back end. It must throw
// ErrorKind::out_of_memory if the states do not fit, and must not communicate.
[[nodiscard]] bool prepare_whole_states(const Options& options, bool has_several,
                                        const std::function<Backend(const Options&)>& prepare);

[[nodiscard]] Counts sum_over(Communicator& ranks, const Counts& counts);

}  // namespace ketwarp::detail
