#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/parallel.hpp"
#include "kernels/cpu/simd.hpp"
#include "kernels/step_buffers.hpp"
#include "linalg/runtime/memory.hpp"

namespace ketwarp::detail {

template <class Real>
class CpuProgram final : public LoadedProgram {
 public:
  // Without a `runner`, passes run on SIMD lanes.
  CpuProgram(std::shared_ptr<const Program> program, u32 batch, int threads, PassRunner<Real> runner)
      : program_(std::move(program)),
        threads_(threads),
        runner_(std::move(runner)),
        angles_(batch * program_->angle_count),
        overlaps_(batch * program_->overlap_count),
        turn_values_(threads * program_->turns.size()),
        table_(batch * program_->recipes.size()),
        partial_sums_(batch * partial_stride(*program_)) {
    for (const Step& step : program_->steps) {
      if (const auto* pass = std::get_if<Pass>(&step.work)) {
        scratch_size_ = std::max(scratch_size_, tile_scratch_size(pass->tile_bits()));
      }
    }
    scratch_ = Buffer(Device::cpu(), threads * scratch_size_ * sizeof(Real));
  }

  std::span<double> angles() override { return angles_; }
  [[nodiscard]] std::span<const double> overlaps() const override { return overlaps_; }

  void bind(u32 members) override {
    parallel_for(members, threads_, [&](u64 member, int worker) {
      const double* angles = angles_.data() + (member * program_->angle_count);
      Complex<double>* turns = turn_values_.data() + (worker * program_->turns.size());
      std::ranges::transform(program_->turns, turns,
                             [angles](const Turn& turn) { return evaluate_turn(turn, angles); });
      Complex<Real>* entry = table_.data() + (member * program_->recipes.size());
      for (const Recipe& recipe : program_->recipes) {
        *entry++ = evaluate_recipe<Real>(recipe, program_->ingredients.data(), turns);
      }
    });
  }

  void run_step(std::size_t index, const Amplitudes& state, bool from_zero) override {
    const Step& step = program_->steps[index];
    const PassBuffers<Real> buffers = step_buffers(*program_, step, state, from_zero, table_.data(),
                                                   program_->wide_matrices.data(), partial_sums_.data());
    if (const auto* pass = std::get_if<Pass>(&step.work)) {
      run_pass(*pass, buffers, step.blocks, state.batch);
    } else {
      run_sweep(step, buffers, state.batch);
    }
    for (u32 member = 0; step.finishes_sums && member < state.batch; ++member) finish_sums(step, member);
  }

 private:
  static PassBuffers<Real> of_member(PassBuffers<Real> buffers, u64 member) {
    buffers.state += member * buffers.state_stride;
    buffers.table += member * buffers.table_stride;
    buffers.partial_sums += member * buffers.partial_stride;
    return buffers;
  }

  void run_pass(const Pass& pass, const PassBuffers<Real>& buffers, u64 tiles, u32 members) const {
    if (runner_) {
      for (u32 member = 0; member < members; ++member) runner_(pass, of_member(buffers, member), tiles);
      return;
    }
    const u64 lanes = tile_lanes(sizeof(Real));
    const u64 groups = (tiles + lanes - 1) / lanes;
    parallel_for(members * groups, threads_, [&](u64 job, int worker) {
      Real* scratch = static_cast<Real*>(scratch_.data()) + (worker * scratch_size_);
      run_tiles(
          TileJob<Real>{&pass, of_member(buffers, job / groups), tiles, (job % groups) * lanes, scratch});
    });
  }

  void run_sweep(const Step& step, const PassBuffers<Real>& all, u32 members) const {
    const auto& sweep = std::get<Sweep>(step.work);
    const SweepShares shares = sweep_shares(step);
    constexpr u64 kPairsWorthThreads = 4096;
    const int threads = members * shares.blocks * shares.pairs_each >= kPairsWorthThreads ? threads_ : 1;
    parallel_for(members * step.blocks, threads, [&](u64 job, int /*worker*/) {
      const PassBuffers<Real> buffers = of_member(all, job / step.blocks);
      const u64 block = job % step.blocks;
      const u64 count = block < shares.blocks ? shares.pairs_each : 0;
      const Complex<Real> turn = buffers.table[sweep.number];
      double overlap = 0;
      u64 index = sweep_index(sweep, block * count);
      for (u64 pair = 0; pair < count; ++pair, index = next_sweep_index(sweep, index)) {
        overlap += sweep_pair(sweep, turn, buffers.state, index);
      }
      if (step.overlap_count != 0) buffers.partial_sums[block] = overlap;
    });
  }

  void finish_sums(const Step& step, u32 member) {
    const std::span<const double> parts =
        std::span(partial_sums_).subspan(member * partial_stride(*program_));
    const std::size_t first = (member * program_->overlap_count) + step.first_overlap - step.overlaps_waiting;
    for (u32 row = 0; row < step.overlaps_waiting + step.overlap_count; ++row) {
      overlaps_[first + row] = pairwise_sum(parts.subspan(row * step.blocks, step.blocks));
    }
  }

  std::shared_ptr<const Program> program_;
  int threads_;
  PassRunner<Real> runner_;
  std::vector<double> angles_;
  std::vector<double> overlaps_;
  std::vector<Complex<double>> turn_values_;  // for each thread
  std::vector<Complex<Real>> table_;
  std::vector<double> partial_sums_;
  std::size_t scratch_size_ = 0;  // for one thread
  Buffer scratch_;
};

}  // namespace ketwarp::detail
