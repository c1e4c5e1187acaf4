#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/parallel.hpp"
#include "kernels/cpu/simd.hpp"
#include "kernels/step_buffers.hpp"
#include "linalg/memory.hpp"

namespace ketwarp::detail {

template <class Real>
class CpuProgram final : public LoadedProgram {
 public:
  // Without a `runner`, passes run on SIMD lanes.
  CpuProgram(std::shared_ptr<const Program> program, u32 batch, int threads, PassRunner<Real> runner)
      : program_(std::move(program)),
        batch_(batch),
        threads_(threads),
        runner_(std::move(runner)),
        angles_(batch * program_->angle_count),
        overlaps_(batch * program_->overlap_count),
        turn_values_(program_->turns.size()),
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

  void bind() override {
    auto entry = table_.begin();
    for (u32 member = 0; member < batch_; ++member) {
      const double* angles = angles_.data() + (member * program_->angle_count);
      std::ranges::transform(program_->turns, turn_values_.begin(),
                             [angles](const Turn& turn) { return evaluate_turn(turn, angles); });
      for (const Recipe& recipe : program_->recipes) {
        *entry++ = evaluate_recipe<Real>(recipe, program_->ingredients.data(), turn_values_.data());
      }
    }
  }

  void run_step(std::size_t index, const Amplitudes& state, bool from_zero) override {
    const Step& step = program_->steps[index];
    PassBuffers<Real> buffers = step_buffers(*program_, step, state, from_zero, table_.data(),
                                             program_->wide_matrices.data(), partial_sums_.data());
    for (u32 member = 0; member < batch_; ++member) {
      if (member != 0) {
        buffers.state += buffers.state_stride;
        buffers.table += buffers.table_stride;
        buffers.partial_sums += buffers.partial_stride;
      }
      if (const auto* pass = std::get_if<Pass>(&step.work)) {
        run_pass(*pass, buffers, step.blocks);
      } else {
        run_sweep(step, buffers);
      }
      if (step.finishes_sums) finish_sums(step, member);
    }
  }

 private:
  void run_pass(const Pass& pass, const PassBuffers<Real>& buffers, u64 tiles) const {
    if (runner_) return runner_(pass, buffers, tiles);
    const u64 lanes = tile_lanes(sizeof(Real));
    parallel_for((tiles + lanes - 1) / lanes, threads_, [&](u64 group, int worker) {
      Real* scratch = static_cast<Real*>(scratch_.data()) + (worker * scratch_size_);
      run_tiles(TileJob<Real>{&pass, buffers, tiles, group * lanes, scratch});
    });
  }

  void run_sweep(const Step& step, const PassBuffers<Real>& buffers) const {
    const auto& sweep = std::get<Sweep>(step.work);
    const u64 share = sweep_pairs(step) / step.blocks;
    parallel_for(step.blocks, threads_, [&](u64 block, int /*worker*/) {
      double overlap = 0;
      for (u64 pair = block * share; pair < (block + 1) * share; ++pair) {
        overlap += sweep_pair(sweep, buffers.table[sweep.number], buffers.state, pair);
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
  u32 batch_;
  int threads_;
  PassRunner<Real> runner_;
  std::vector<double> angles_;
  std::vector<double> overlaps_;
  std::vector<Complex<double>> turn_values_;
  std::vector<Complex<Real>> table_;
  std::vector<double> partial_sums_;
  std::size_t scratch_size_ = 0;  // for one thread
  Buffer scratch_;
};

}  // namespace ketwarp::detail
