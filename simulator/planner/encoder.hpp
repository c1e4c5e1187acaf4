#pragma once

#include <vector>

#include <ketwarp/array.hpp>

#include "simulator/planner/givens.hpp"
#include "simulator/planner/parity_blocks.hpp"
#include "simulator/planner/schedule.hpp"
#include "simulator/planner/waiting_phases.hpp"

namespace ketwarp::detail {

// Turns scheduled operations into the steps of a program.
class Encoder {
 public:
  struct Target {
    TileShape shape;
    DType dtype = DType::complex128;
    bool backward = false;
  };

  // Appends to `derivatives` what each overlap that it adds stands for.
  Encoder(Program& program, TableWriter& table, std::vector<Angle>& derivatives, const Target& target)
      : program_(program), table_(table), derivatives_(derivatives), target_(target), phases_(table) {}

  // Applied by the next call of add_passes.
  void add_global_phase(const Turn& turn) { phases_.add({}, 0, turn); }
  // With `settle`, leaves no phase or scale waiting.
  void add_passes(std::span<const ScheduledPass> passes, std::span<const WireOperation> operations,
                  std::span<const FixedGate> matrices, bool settle);
  void add_sweep(const WireOperation& operation, const Layout& places);

 private:
  void add_stages(const ScheduledPass& pass, PassWriter& writer);
  void add_operations(std::span<const u32> indices, u64 to_settle, PassWriter& writer);
  void add_operation(const WireOperation& operation, PassWriter& writer);
  void add_rotation(const WireOperation& operation, PassWriter& writer);
  void add_overlap(Opcode opcode, const WireOperation& operation, PassWriter& writer);
  void add_matrix(const FixedGate& gate, PassWriter& writer);
  void add_blocks(const ParityBlocks& blocks, const FixedGate& gate, PassWriter& writer);
  void add_givens(const GivensChain& chain, std::span<const int> targets, PassWriter& writer);
  void add_wide_matrix(const FixedGate& gate, PassWriter& writer);
  void leave_out_cosine(Ingredient turn, PassWriter& writer);
  void restore_scale(PassWriter& writer);

  Program& program_;
  TableWriter& table_;
  std::vector<Angle>& derivatives_;
  Target target_;
  std::span<const WireOperation> operations_;
  std::span<const FixedGate> matrices_;

  WaitingPhases phases_;
  std::vector<Ingredient> cosines_;  // that scaled rotations have left out
  int growth_bits_ = 0;              // the most that amplitudes can have grown by that
};

}  // namespace ketwarp::detail
