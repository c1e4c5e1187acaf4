// Gathers the steps of a row's program into trips, and lists the slots of each.
#pragma once

#include <map>
#include <vector>

#include "simulator/rows/slot_map.hpp"

namespace ketwarp::detail {

class TripWriter {
 public:
  using Factors = std::vector<RowFactor>;

  // The program has its qubits, and what it takes.
  explicit TripWriter(RowProgram& program);

  // It moves back to the trip of other such steps, unless something in between acts on its qubit.
  void turn(int qubit, Factors factors);
  // `where` is as for SlotMap.
  void turn(const Sweep& where, Factors factors);
  void exchange(const Sweep& where);
  void negate(const Sweep& where);
  // Gives the slot of each basis state.
  [[nodiscard]] std::vector<Slot> finish();

 private:
  struct Move {
    enum class Kind : u8 { turn, exchange, negate } kind;
    Sweep where;
    std::vector<int> qubits = {};  // of one-qubit steps
    std::vector<Factors> steps = {};
  };

  void add(Move move);
  void write_pairs(const Move& move);
  void write_cells(const Move& move);
  void write_factors(const Factors& factors);

  RowProgram& program_;
  SlotMap slots_;
  std::size_t cell_bits_;
  std::vector<Move> moves_;
  std::vector<std::size_t> with_room_;              // the moves of one-qubit steps that can take more
  std::vector<std::size_t> free_from_;              // for each qubit, the move after its last
  std::map<std::vector<RowPair>, u32> pair_lists_;  // where each starts
  std::map<std::vector<SlotCell>, u32> cell_lists_;
};

}  // namespace ketwarp::detail
