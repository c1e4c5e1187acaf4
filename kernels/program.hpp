// A plan as a back end sees it: plain data, with bit positions and shapes but no gate names or angles.
#pragma once

#include <cstddef>
#include <variant>
#include <vector>

#include "kernels/body/pass_data.hpp"
#include "kernels/numbers.hpp"
#include "kernels/sweep.hpp"

namespace ketwarp::detail {

struct TileShape {
  int tile_bits = 0;
  int register_bits = 0;  // 3 or 4, leaving at most kMaxThreadBits, and on a GPU at least kMinThreadBits
  int low_bits = 0;       // the lowest index bits are in every tile, so that accesses coalesce
};

// A smaller state is padded with idle qubits, to fill the smallest tile.
inline constexpr int kMinStoredQubits = 3 + kMinThreadBits;

// Reads and writes each amplitude once.
struct Pass {
  PassHeader header;
  int register_bits = 0;
  u32 first_scalar = 0;
  std::vector<Stage> stages;
  std::vector<Instruction> instructions;
  std::vector<Complex<double>> matrices;  // constants, so they can travel as kernel arguments

  [[nodiscard]] int tile_bits() const { return register_bits + static_cast<int>(header.thread_bits); }
};

struct Step {
  std::variant<Pass, Sweep> work;
  int qubits = 0;  // in a backward step, this includes the one that tells lambda from psi
  u64 blocks = 1;  // equal shares of the work: in a pass, the tiles that can hold anything
  u32 first_overlap = 0;
  u32 overlap_count = 0;
  u32 overlaps_waiting = 0;    // earlier overlaps whose partial sums lie before this step's
  bool finishes_sums = false;  // those and its own are added up after this step
};

struct Program {
  std::vector<Step> steps;
  std::vector<Complex<double>> wide_matrices;

  std::size_t angle_count = 0;
  std::vector<Turn> turns;
  std::vector<Ingredient> ingredients;
  std::vector<Recipe> recipes;  // one for each entry of the table

  std::size_t overlap_count = 0;
  u64 sums_per_overlap = 1;       // at most: each tile of a backward step adds up its own part
  std::size_t overlaps_held = 0;  // the most whose partial sums wait at once
};

// Whether a stage of `instructions` is a wide matrix, which is applied as the tile is loaded.
KW_INLINE bool is_wide(const Stage& stage, const Instruction* instructions) {
  return stage.first < stage.end && instructions[stage.first].opcode == Opcode::wide_matrix;
}

// Memory that a back end needs for `program`, beside the state.
[[nodiscard]] u64 table_bytes(const Program& program);

// Decides after which steps partial sums are added up: seldom, to save launches, within a bound on memory.
void schedule_sums(Program& program);

}  // namespace ketwarp::detail
