#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <type_traits>
#include <utility>

#include "kernels/backend.hpp"
#include "kernels/body/thread.hpp"
#include "kernels/cuda/compiled_passes.hpp"
#include "kernels/cuda/interpreted_pass.hpp"
#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/queue.hpp"
#include "kernels/step_buffers.hpp"

namespace ketwarp::detail {

// Angles and overlaps lie in host memory that the kernels address directly, which saves two copies a run.
template <class Real>
class GpuProgram final : public LoadedProgram {
 public:
  GpuProgram(const Queue& queue, const DeviceInfo& gpu, std::shared_ptr<const Program> program, u32 batch)
      : queue_(queue),
        program_(std::move(program)),
        batch_(batch),
        angles_(batch * program_->angle_count * sizeof(double)),
        overlaps_(batch * program_->overlap_count * sizeof(double)),
        turns_(queue.upload(std::span(program_->turns))),
        ingredients_(queue.upload(std::span(program_->ingredients))),
        recipes_(queue.upload(std::span(program_->recipes))),
        wide_matrices_(queue.upload(std::span(program_->wide_matrices))),
        turn_values_(queue.allocate<Complex<double>>(batch * program_->turns.size())),
        table_(queue.allocate<Complex<Real>>(batch * program_->recipes.size())),
        partial_sums_(queue.allocate<double>(batch * partial_stride(*program_))),
        compiled_(program_, kDTypeOf<Real>, gpu) {}
  GpuProgram(const GpuProgram&) = delete;
  GpuProgram& operator=(const GpuProgram&) = delete;
  ~GpuProgram() override { queue_.drain(); }

  std::span<double> angles() override { return {data_of<double>(angles_), batch_ * program_->angle_count}; }
  [[nodiscard]] std::span<const double> overlaps() const override {
    return {data_of<double>(overlaps_), batch_ * program_->overlap_count};
  }

  void bind(u32 members) override {
    const DeviceScope scope = queue_.make_current();
    const TableJob<Real> job{.angles = data_of<double>(angles_),
                             .turns = data_of<Turn>(turns_),
                             .ingredients = data_of<Ingredient>(ingredients_),
                             .recipes = data_of<Recipe>(recipes_),
                             .turn_values = data_of<Complex<double>>(turn_values_),
                             .table = data_of<Complex<Real>>(table_),
                             .angle_count = program_->angle_count,
                             .turn_count = static_cast<u32>(program_->turns.size()),
                             .ingredient_count = static_cast<u32>(program_->ingredients.size()),
                             .entry_count = static_cast<u32>(program_->recipes.size())};
    launch_fill_table(job, members, queue_.stream());
  }

  void run_step(std::size_t index, const Amplitudes& state, bool from_zero) override {
    const DeviceScope scope = queue_.make_current();
    const Step& step = program_->steps[index];
    const PassBuffers<Real> buffers =
        step_buffers(*program_, step, state, from_zero, data_of<Complex<Real>>(table_),
                     data_of<Complex<double>>(wide_matrices_), data_of<double>(partial_sums_));
    const dim3 grid(static_cast<u32>(step.blocks), state.batch);
    if (const auto* sweep = std::get_if<Sweep>(&step.work)) {
      launch_sweep(*sweep, buffers, sweep_shares(step), grid, queue_.stream());
    } else if (cudaKernel_t kernel = compiled_.kernel(index)) {
      launch_compiled(kernel, std::get<Pass>(step.work), buffers, grid);
    } else {
      launch_interpreted(std::get<Pass>(step.work), buffers, grid, queue_.stream());
    }
    if (!step.finishes_sums) return;
    const SumJob job{.parts = data_of<double>(partial_sums_),
                     .totals = data_of<double>(overlaps_) + (step.first_overlap - step.overlaps_waiting),
                     .length = step.blocks,
                     .part_stride = buffers.partial_stride,
                     .total_stride = program_->overlap_count};
    launch_sums(job, step.overlaps_waiting + step.overlap_count, state.batch, queue_.stream());
  }

  void compile_now() override {
    const DeviceScope scope = queue_.make_current();
    compiled_.finish();
  }
  void compile_in_background() override { compiled_.start(); }
  bool adopt_compiled() override {
    const DeviceScope scope = queue_.make_current();
    return compiled_.adopt();
  }
  [[nodiscard]] std::vector<std::string> warnings() const override { return compiled_.warnings(); }

 private:
  void launch_compiled(cudaKernel_t kernel, const Pass& pass, PassBuffers<Real> buffers, dim3 grid) const {
    std::array<Complex<Real>, kMaxMatrixEntries> matrices;
    matrices[0] = {};  // a pass with no matrix still takes one entry
    std::ranges::transform(pass.matrices, matrices.begin(), convert<Real, double>);
    std::array<void*, 2> arguments = {&buffers, matrices.data()};
    check_cuda(cudaLaunchKernel(static_cast<const void*>(kernel), grid, 1U << pass.header.thread_bits,
                                arguments.data(), shared_bytes<Real>(pass.header, pass.register_bits),
                                queue_.stream()),
               "launching a compiled pass");
  }

  const Queue& queue_;
  std::shared_ptr<const Program> program_;
  u32 batch_;
  PinnedBuffer angles_;
  PinnedBuffer overlaps_;
  Buffer turns_;
  Buffer ingredients_;
  Buffer recipes_;
  Buffer wide_matrices_;
  Buffer turn_values_;
  Buffer table_;
  Buffer partial_sums_;
  CompiledPasses compiled_;
};

}  // namespace ketwarp::detail
