#pragma once

#include <cuda_runtime_api.h>

#include "kernels/shots/body.hpp"

namespace ketwarp::detail {

// A StateJob whose lists are ranges of those in a JobBatch.
struct DeviceJob {
  void* state = nullptr;
  const void* copy_from = nullptr;
  void* copy_to = nullptr;
  u64 first_gate = 0;
  u64 end_gate = 0;
  u64 first_draw = 0;
  u64 end_draw = 0;
  BitPair weighed;
  bool weighs = false;
  void* lambda = nullptr;
  u64 end_lambda_gate = 0;  // They start at `end_gate`.
  Sweep crossed;
};

struct JobBatch {
  const DeviceJob* jobs;
  const SmallGate* gates;
  const double* randoms;
  u64* drawn;
  double* densities;  // [job][block][entry]
  u64 size;           // of a state
};

// Gates and draws need `blocks`, the number for each job, to be 1.
template <class Real>
void launch_jobs(const JobBatch& batch, u32 jobs, u32 blocks, cudaStream_t stream);

}  // namespace ketwarp::detail
