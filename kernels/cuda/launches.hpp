// The small kernels around the passes. Each function queues its work and returns.
#pragma once

#include <cuda_runtime_api.h>

#include "kernels/pauli_trips.hpp"
#include "kernels/sector_filter.hpp"
#include "kernels/step_buffers.hpp"

namespace ketwarp::detail {

// Each of `angles`, `turn_values` and `table` has a row for each member of the batch.
template <class Real>
struct TableJob {
  const double* angles;
  const Turn* turns;
  const Ingredient* ingredients;
  const Recipe* recipes;
  Complex<double>* turn_values;
  Complex<Real>* table;
  u64 angle_count;
  u32 turn_count;
  u32 ingredient_count;
  u32 entry_count;
};

template <class Real>
void launch_fill_table(const TableJob<Real>& job, u32 batch, cudaStream_t stream);

// Writes `blocks` partial sums if the sweep takes an overlap.
template <class Real>
void launch_sweep(const Sweep& sweep, const PassBuffers<Real>& buffers, SweepShares shares, dim3 blocks,
                  cudaStream_t stream);

// totals[member][row] = the sum of parts[member][row][0 .. length)
struct SumJob {
  const double* parts;
  double* totals;
  u64 length;
  u64 part_stride;
  u64 total_stride;
};

void launch_sums(const SumJob& job, u32 rows, u32 batch, cudaStream_t stream);

template <class Real>
void launch_set_zero(const Amplitudes& state, cudaStream_t stream);
template <class Real>
void launch_fill_random(const Amplitudes& state, int qubits, u64 seed, cudaStream_t stream);
template <class Real>
void launch_keep_sector(const Amplitudes& state, const SectorFilter& filter, cudaStream_t stream);

struct PauliJob {
  const SignedTerm* terms;
  u64 term_stride;        // from one member's terms to the next's; 0 if they share them
  const double* weights;  // of each member's product; null for 1
  double* parts;          // [member][block], which add up to the expectation value
  u64 blocks;
  ProductUse product;
  u32 term_count;
};

[[nodiscard]] u64 pauli_blocks(int qubits, u32 batch);

template <class Real>
void launch_pauli_sum(const PauliJob& job, const FlipGroup* groups, u32 group_count, const Amplitudes& state,
                      cudaStream_t stream);

// Has a block for each tile. The trip of group 0 writes the parts, and later ones add to them.
template <class Real>
void launch_pauli_trip(const PauliJob& job, const TripGroup* groups, const PauliTrip& trip,
                       const Amplitudes& state, cudaStream_t stream);
// Once on each GPU, before the first trip.
template <class Real>
void allow_trip_shared_bytes();

}  // namespace ketwarp::detail
