/// Shares ketwarp's work among the ranks of an MPI communicator. Link ketwarp::mpi.
#pragma once

#include <mpi.h>

#include <ketwarp/options.hpp>

namespace ketwarp {

/// `options` for work that all ranks of `communicator` do together. All of them call this, and then make the
/// same calls with the same arguments, on the thread that started MPI. The caller starts MPI, with at least
/// MPI_THREAD_FUNNELED, and ends it. ketwarp's messages travel on a duplicate of `communicator`.
///
/// The ranks of a node take its GPUs in turn, from `options.device` on. With `options.threads` of 0 and no
/// OMP_NUM_THREADS, they divide its processors.
///
/// Bad input, and too little memory for the states, throw on every rank. Other errors, such as a device
/// fault, may throw on one while the others wait for it: answer those with MPI_Abort.
[[nodiscard]] Options with_ranks(MPI_Comm communicator, Options options = {});

}  // namespace ketwarp
