#include <algorithm>
#include <atomic>
#include <cstring>
#include <vector>

#include "kernels/cpu/parallel.hpp"
#include "kernels/sector/cpu/simd.hpp"
#include "linalg/runtime/interruption.hpp"
#include "linalg/runtime/memory.hpp"

namespace ketwarp::detail {
namespace {

constexpr u64 ceiling(u64 count, u64 each) { return (count + each - 1) / each; }

class CpuSectorKernels final : public SectorKernels {
 public:
  explicit CpuSectorKernels(int threads) : threads_(threads) {}

  // Eight tiles at a time stay in the second cache, and a small sector still has enough to fill the lanes.
  [[nodiscard]] SectorTileShape tile_shape(u64 size, const SectorVectors& /*like*/,
                                           bool /*is_backward*/) const override {
    const auto most = static_cast<u32>(std::clamp<u64>(size / 128, 64, 2560));
    return {
        .most_slots = most, .useful_slots = std::min(most, 512U), .most_gates = 256, .cost_of_pass = 2000};
  }

  [[nodiscard]] u32 prepare(const TilePassJob& job) const override {
    constexpr u64 kMostWorkers = 128;
    constexpr u64 kAmplitudesForWorker = 4096;
    return static_cast<u32>(
        std::clamp<u64>(job.basis.size() / kAmplitudesForWorker, 1, std::min(job.pass.tiles, kMostWorkers)));
  }

  [[nodiscard]] ScratchNeed scratch_for(const IntegralProductJob& /*job*/) const override { return {}; }

  void copy(void* to, const void* from, std::size_t bytes) override {
    if (bytes != 0) std::memcpy(to, from, bytes);
  }

  void run(const TilePassJob& job) override {
    const std::size_t overlaps = job.is_backward ? job.pass.gates * overlaps_of_gate(job.psi.is_complex) : 0;
    const std::size_t for_tiles = tile_piece_scratch(job.pass);
    const double cost = static_cast<double>(job.basis.size()) / job.workers * (2 + (job.pass.gates / 16.0));
    share_out(u64{job.psi.members} * job.workers, cost, for_tiles + overlaps, [&](u64 item, double* scratch) {
      const auto member = static_cast<u32>(item / job.workers);
      const u64 worker = item % job.workers;
      const std::span sums(scratch + for_tiles, overlaps);
      std::ranges::fill(sums, 0.0);
      u64 piece = worker;
      for (const TileClass& kind : std::span(job.classes + job.pass.first_class, job.pass.classes)) {
        for (; piece < tile_pieces(kind); piece += job.workers)
          run_tile_piece(job, member, kind, piece, scratch, sums);
        piece -= tile_pieces(kind);
      }
      for (std::size_t k = 0; k < overlaps; ++k)
        job.sums[(member * job.sums_stride) + (k * job.sums_pitch) + worker] = sums[k];
    });
  }

  void run(const PauliProductJob& job) override {
    const u64 in_row = ceiling(job.basis.columns.count, kPauliPiece);
    const u64 pieces = in_row * job.basis.rows.count;
    const u64 terms = job.group_count == 0 ? 0 : job.groups[job.group_count - 1].end;
    const u64 for_each_element = 2 + job.group_count + (terms / 4);
    const auto cost = static_cast<double>(std::min(kPauliPiece, job.basis.columns.count) * for_each_element);
    share_out(job.in.members * pieces, cost, 0, [&](u64 item, double* /*scratch*/) {
      multiply_pauli_piece(job, static_cast<u32>(item / pieces), item % pieces / in_row,
                           item % in_row * kPauliPiece);
    });
  }

  void run(const IntegralProductJob& job) override {
    constexpr double kProductsInNanosecond = 30;
    const u64 parts = job.in.parts();
    const u64 in_row = parts * job.columns * job.opposite.outputs * job.opposite.products.length;
    share_out(job.in.members * job.rows, static_cast<double>(in_row) / kProductsInNanosecond,
              opposite_spin_scratch(job), [&](u64 item, double* scratch) {
                multiply_opposite_spins(job, static_cast<u32>(item / job.rows), item % job.rows, scratch);
              });
    for (const bool in_columns : {false, true}) {
      const LinkedProducts& products = (in_columns ? job.in_columns : job.in_rows).products;
      if (products.lists == 0) continue;
      const u64 panels = ceiling(parts * (in_columns ? job.rows : job.columns), kPanel);
      const u64 in_panel = kPanel * products.lists * products.length * products.length;
      share_out(job.in.members * panels, static_cast<double>(in_panel) / kProductsInNanosecond,
                same_spin_scratch(in_columns ? job.columns : job.rows), [&](u64 item, double* scratch) {
                  multiply_same_spin(job, in_columns, static_cast<u32>(item / panels), item % panels,
                                     scratch);
                });
    }
  }

  void run(const RowSumsJob& job) override {
    for (u64 member = 0; member < job.members; ++member) {
      for (u64 row = 0; row < job.rows; ++row) {
        job.sums[(member * job.sums_stride) + row] =
            pairwise_sum({job.parts + (member * job.parts_stride) + (row * job.length), job.length});
      }
    }
  }

  void run(const OverlapsJob& job) override {
    const u64 reals = job.a.length * job.a.parts();
    const u64 each = ceiling(reals, job.part_count);
    share_out(
        job.part_count, static_cast<double>(each * job.a.members) / 2, 0, [&](u64 part, double* /*scratch*/) {
          for (u32 member = 0; member < job.a.members; ++member) {
            job.parts[(u64{member} * job.part_count) + part] =
                overlap_piece(job, member, std::min(part * each, reals), std::min((part + 1) * each, reals));
          }
        });
  }

  void run(const CombineJob& job) override {
    const u64 reals = job.in.length * job.in.parts();
    const u64 parts = job.part_count != 0 ? job.part_count : ceiling(reals, kStretch);
    const u64 each = job.part_count != 0 ? ceiling(reals, parts) : kStretch;
    share_out(parts, static_cast<double>(each * job.in.members) / 2, 0, [&](u64 part, double* /*scratch*/) {
      const u64 end = std::min((part + 1) * each, reals);
      double norm = 0;
      for (u64 first = part * each; first < end; first += kStretch) {
        combine_piece(job, first, std::min(first + kStretch, end));
        if (job.part_count != 0)
          norm += overlap_piece({job.out, job.out}, 0, first, std::min(first + kStretch, end));
      }
      if (job.part_count != 0) job.parts[part] = norm;
    });
  }

  void run_elements(const ElementJob& job) override {
    const auto run_all = [this](const auto& work) {
      constexpr u64 kAmplitudesInItem = 1024;
      u64 amplitudes = 1;  // in an element
      if constexpr (requires { work.run_length; }) amplitudes = work.run_length;
      const u64 elements = ceiling(kAmplitudesInItem, amplitudes);
      const u64 count = work.count();
      share_out(ceiling(count, elements), 4.0 * static_cast<double>(elements * amplitudes), 0,
                [&](u64 item, double* /*scratch*/) {
                  const auto own = work;  // so that no store can change it
                  for (u64 i = item * elements; i < std::min((item + 1) * elements, count); ++i) own(i);
                });
    };
    std::visit(run_all, job);
  }

 private:
  static constexpr u64 kStretch = 8192;

  // Calls `work(item, scratch)`, which takes about `cost` nanoseconds and must not throw, for each item.
  template <class Work>
  void share_out(u64 items, double cost, std::size_t scratch_size, const Work& work) {
    constexpr double kWorthAThread = 2e4;
    constexpr double kBetweenPolls = 5e7;
    const auto threads = static_cast<int>(
        std::clamp<double>(std::min(1.0, cost / kWorthAThread) * static_cast<double>(items), 1, threads_));
    const std::size_t each = ceiling(scratch_size, kMaxTileLanes) * kMaxTileLanes;
    if (const std::size_t bytes = each * threads * sizeof(double); scratch_.size() < bytes)
      scratch_ = Buffer({}, bytes);
    auto* const scratch = static_cast<double*>(scratch_.data());
    const u64 slice = threads * static_cast<u64>(std::max(4.0, kBetweenPolls / (cost + 1)));
    const auto at_once = static_cast<u64>(std::max(1.0, kWorthAThread / (cost + 1)));
    for (u64 first = 0; first < items; first += slice) {
      if (first != 0) poll_progress();
      const u64 end = std::min(first + slice, items);
      if (threads == 1) {
        for (u64 item = first; item < end; ++item) work(item, scratch);
        continue;
      }
      // OpenMP's own dynamic schedule needs a runtime as new as the compiler.
      std::atomic<u64> next = first;
#pragma omp parallel num_threads(threads)
      for (u64 taken = 0; (taken = next.fetch_add(at_once, std::memory_order_relaxed)) < end;) {
        for (u64 item = taken; item < std::min(taken + at_once, end); ++item)
          work(item, scratch + (omp_get_thread_num() * each));
      }
    }
  }

  int threads_;
  Buffer scratch_;
};

}  // namespace

std::unique_ptr<SectorKernels> make_cpu_sector_kernels(int threads) {
  return std::make_unique<CpuSectorKernels>(threads);
}

}  // namespace ketwarp::detail
