#include <algorithm>
#include <atomic>
#include <utility>

#include "kernels/cpu/parallel.hpp"
#include "kernels/rows/kept_states.hpp"
#include "kernels/rows/simd_rows.hpp"
#include "linalg/runtime/interruption.hpp"
#include "linalg/runtime/memory.hpp"
#include "linalg/runtime/thread_limit.hpp"

namespace ketwarp::detail {
namespace {

// In pairs of vectors: what repays the start of threads, and what a thread does between two polls.
constexpr u64 kWorthThreads = 1 << 14;
constexpr u64 kBetweenPolls = 1 << 22;

class CpuRowKernels final : public RowKernels {
 public:
  CpuRowKernels(std::shared_ptr<const RowProgram> program, DType dtype, int threads)
      : program_(std::move(program)),
        view_(view_of(*program_, [](const auto& list) { return list.data(); })),
        real_bytes_(size_of(dtype) / 2),
        threads_(threads == 0 ? default_cpu_threads() : threads),
        work_of_team_((program_->terms.size() + 1) * view_.size()) {
    constexpr u64 kForFactor = 8;
    work_of_team_ += kForFactor * program_->factors.size();
    if (program_->gives == RowOutputs::angles)
      work_of_team_ += program_->angles.size() + program_->operations.size();
    for (const RowTrip& trip : program_->trips)
      work_of_team_ += u64{trip.end - trip.first} * std::max(1U, (trip.bits << trip.bits) / 2);
  }

  bool run(const RowCall& call, void* /*stream*/) override {
    const u64 lanes = row_lanes(real_bytes_);
    const u64 teams = (call.rows + lanes - 1) / lanes;
    const int threads =
        teams * work_of_team_ < kWorthThreads ? 1 : static_cast<int>(std::min<u64>(threads_, teams));
    const RowWorkspace layout(view_, real_bytes_, lanes, 1);
    const u64 own_bytes = layout.bytes + (4 * kRowVectorBytes * view_.size());
    make_room(scratch_, Device::cpu(), threads * own_bytes);
    if (call.goes_back) make_room(by_weight_, Device::cpu(), sizeof(double) * view_.weights * call.rows);
    const RowWork work = {view_, layout, call, static_cast<double*>(by_weight_.data()),
                          kept_.begin(view_, call, Device::cpu(), real_bytes_, lanes)};

    std::atomic<bool> is_finite = true;
    const u64 in_turn = threads * ((kBetweenPolls / work_of_team_) + 1);
    for (u64 first = 0; first < teams; first += in_turn) {
      poll_progress();
      parallel_for(std::min(in_turn, teams - first), threads, [&](u64 team, int worker) {
        u8* const own = static_cast<u8*>(scratch_.data()) + (worker * own_bytes);
        if (!run_row_lanes(real_bytes_, work, own, own + layout.bytes, (first + team) * lanes))
          is_finite = false;
      });
    }
    kept_.end(work);
    return is_finite && (!call.goes_back || sum_over_rows(work));
  }

 private:
  static bool sum_over_rows(const RowWork& work) {
    const RowArguments& sums = work.call.derivatives;
    bool is_finite = true;
    const double* next = work.by_weight;
    for (u32 weight = 0; weight < work.program.weights; ++weight) {
      for (u64 group = 0; group < work.call.rows / sums.rows_in_group; ++group, next += sums.rows_in_group) {
        const double sum = pairwise_sum({next, sums.rows_in_group});
        is_finite &= std::isfinite(sum);
        sums.weights.set(group, weight, 0, sum);
      }
    }
    return is_finite;
  }

  std::shared_ptr<const RowProgram> program_;
  RowView view_;
  u64 real_bytes_;
  int threads_;
  u64 work_of_team_;
  Buffer scratch_;
  Buffer by_weight_;
  KeptStates kept_;
};

}  // namespace

std::unique_ptr<RowKernels> make_cpu_row_kernels(std::shared_ptr<const RowProgram> program, DType dtype,
                                                 int threads) {
  return std::make_unique<CpuRowKernels>(std::move(program), dtype, threads);
}

}  // namespace ketwarp::detail
