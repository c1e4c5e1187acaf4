#include "kernels/program.hpp"

#include <algorithm>

namespace ketwarp::detail {

u64 table_bytes(const Program& program) {
  constexpr u64 kComplex = sizeof(Complex<double>);
  return (program.wide_matrices.size() * kComplex) + (program.turns.size() * (sizeof(Turn) + kComplex)) +
         (program.ingredients.size() * sizeof(Ingredient)) +
         (program.recipes.size() * (sizeof(Recipe) + kComplex)) +
         (program.overlaps_held * program.sums_per_overlap * sizeof(double));
}

void schedule_sums(Program& program) {
  constexpr u64 kSumsHeld = u64{1} << 22;
  Step* previous = nullptr;
  for (Step& step : program.steps) {
    if (step.overlap_count == 0) continue;
    if (previous != nullptr) {
      const u32 waiting = previous->overlaps_waiting + previous->overlap_count;
      previous->finishes_sums = previous->blocks != step.blocks ||
                                waiting + step.overlap_count > kSumsHeld / program.sums_per_overlap;
      step.overlaps_waiting = previous->finishes_sums ? 0 : waiting;
    }
    step.finishes_sums = true;
    program.overlaps_held =
        std::max<std::size_t>(program.overlaps_held, step.overlaps_waiting + step.overlap_count);
    previous = &step;
  }
}

}  // namespace ketwarp::detail
