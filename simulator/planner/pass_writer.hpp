#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "kernels/layout.hpp"
#include "kernels/program.hpp"
#include "simulator/lowering/segment.hpp"
#include "simulator/planner/schedule.hpp"
#include "simulator/planner/table_writer.hpp"

namespace ketwarp::detail {

// Writes the work of one tile: turns wires into register bits, key bits, slots and strides. Work that
// outgrows a kernel's arguments continues in a further pass on the same tile.
class PassWriter {
 public:
  struct Room {
    std::size_t instructions = 1;  // each may have one scalar
    std::size_t matrix_entries = 0;
    std::size_t overlaps = 0;
    std::size_t more_scalars = 0;
  };

  PassWriter(Program& program, TableWriter& table, const ScheduledPass& pass, int register_bits,
             std::size_t amplitude_bytes);

  // The threads' bits are ordered for a coalesced load or store under `places`.
  void begin_stage_for_state(u64 registers, const Layout& places);
  // The same, with the highest wires in registers.
  void begin_stage_for_state(const Layout& places);
  // Ordered so that neighbouring threads meet different banks of shared memory.
  void begin_inner_stage(u64 registers);
  void begin_wide_stage(std::span<const int> targets);
  // Flips `target` where `control` is 1, as the present stage ends. Another stage must begin next.
  void flip_slots(u64 target, u64 control);
  // Stores the tile with its wires in the places `after`.
  void finish(const Layout& after);

  [[nodiscard]] int register_bits() const { return register_bits_; }
  [[nodiscard]] int register_of(u64 wire) const;
  // An instruction with its condition and signs filled in, for the present stage.
  [[nodiscard]] Instruction locate(Opcode opcode, Controls controls = {}, u64 parity = 0) const;

  // Call before adding an instruction and what it refers to.
  void make_room(const Room& room);
  [[nodiscard]] u32 add_scalar(const Recipe& recipe);
  [[nodiscard]] u32 add_matrix(std::span<const Complex<double>> entries);
  [[nodiscard]] u32 add_overlap();
  void add(Instruction instruction);

 private:
  struct Arrangement {
    std::vector<int> registers;  // wires, by bit
    std::vector<int> threads;
  };

  [[nodiscard]] static std::vector<int> by_place(u64 wires, const Layout& places);
  [[nodiscard]] Arrangement highest_in_registers(const Layout& places) const;
  [[nodiscard]] StateStrides strides(const Layout& places) const;
  [[nodiscard]] u64 to_key(u64 wires) const;
  [[nodiscard]] u32 to_registers(u64 wires) const;
  void begin_stage(Arrangement arrangement);
  void append_stage(Arrangement arrangement);
  void split();

  Program& program_;
  TableWriter& table_;
  u64 tile_;
  u64 zeros_;
  Layout places_;
  int register_bits_;
  int bank_bits_;
  std::array<u32, Layout::kCapacity> slot_{};  // of each wire in the tile
  std::array<u64, Layout::kCapacity> key_bit_{};
  std::array<u32, Layout::kCapacity> register_bit_{};

  Arrangement arrangement_;
  Pass pass_;
  std::vector<Recipe> scalars_;
};

}  // namespace ketwarp::detail
