#include "simulator/planner/pass_writer.hpp"

#include <algorithm>
#include <utility>

#include "kernels/swizzle.hpp"
#include "kernels/variants.hpp"
#include "simulator/planner/bits.hpp"

namespace ketwarp::detail {
namespace {

// Shared memory serves this many bytes at once, if they lie in different banks.
constexpr std::size_t kBankBytes = 128;

}  // namespace

PassWriter::PassWriter(Program& program, TableWriter& table, const ScheduledPass& pass, int register_bits,
                       std::size_t amplitude_bytes)
    : program_(program),
      table_(table),
      tile_(pass.tile),
      zeros_(pass.zeros),
      places_(pass.before),
      register_bits_(register_bits),
      bank_bits_(std::countr_zero(kBankBytes / amplitude_bytes)) {
  int index = 0;
  for (const int wire : by_place(tile_, places_)) slot_[wire] = slot_of_bit(index++, bank_bits_);
  index -= register_bits;
  // The zeros take the top of the key, which the numbers of the remaining tiles do not reach.
  for (const u64 wires : {bits_below(places_.qubits) & ~(tile_ | zeros_), zeros_}) {
    for (const int wire : by_place(wires, places_)) key_bit_[wire] = bit(index++);
  }
}

std::vector<int> PassWriter::by_place(u64 wires, const Layout& places) {
  std::vector<int> sorted = positions_in(wires);
  std::ranges::sort(sorted, {}, [&](int wire) { return places.position[wire]; });
  return sorted;
}

PassWriter::Arrangement PassWriter::highest_in_registers(const Layout& places) const {
  const std::vector<int> wires = by_place(tile_, places);
  return {{wires.end() - register_bits_, wires.end()}, {wires.begin(), wires.end() - register_bits_}};
}

void PassWriter::begin_stage_for_state(u64 registers, const Layout& places) {
  begin_stage({positions_in(registers), by_place(tile_ & ~registers, places)});
}

void PassWriter::begin_stage_for_state(const Layout& places) { begin_stage(highest_in_registers(places)); }

void PassWriter::begin_inner_stage(u64 registers) {
  std::vector<int> threads = positions_in(tile_ & ~registers);
  const u32 banks = 1U << bank_bits_;
  u32 reached = 1;  // the banks that the thread bits chosen so far lead to, as a mask
  auto chosen = threads.begin();
  for (auto wire = threads.begin(); wire != threads.end(); ++wire) {
    const u32 step = slot_[*wire] % banks;
    if (has_bit(reached, static_cast<int>(step))) continue;
    for (u32 left = reached; left != 0; left &= left - 1) reached |= 1U << (std::countr_zero(left) ^ step);
    std::iter_swap(chosen++, wire);
  }
  begin_stage({positions_in(registers), std::move(threads)});
}

void PassWriter::begin_wide_stage(std::span<const int> targets) {
  u64 others = tile_;
  for (const int wire : targets) others &= ~bit(wire);
  const std::vector<int> rest = by_place(others, places_);
  Arrangement arrangement{{rest.end() - register_bits_, rest.end()}, {targets.begin(), targets.end()}};
  arrangement.threads.insert(arrangement.threads.end(), rest.begin(), rest.end() - register_bits_);
  begin_stage(std::move(arrangement));
}

void PassWriter::flip_slots(u64 target, u64 control) {
  slot_[std::countr_zero(control)] ^= slot_[std::countr_zero(target)];
}

void PassWriter::begin_stage(Arrangement arrangement) {
  // One stage is kept back for the store that a split needs.
  if (pass_.stages.size() + 2 > kMaxStages) split();
  append_stage(std::move(arrangement));
}

void PassWriter::append_stage(Arrangement arrangement) {
  arrangement_ = std::move(arrangement);
  const auto first = static_cast<u32>(pass_.instructions.size());
  Stage stage{.first = first, .end = first};
  for (std::size_t i = 0; i < arrangement_.registers.size(); ++i) {
    const int wire = arrangement_.registers[i];
    stage.register_slots[i] = slot_[wire];
    register_bit_[wire] = 1U << i;
    key_bit_[wire] = 0;
  }
  for (std::size_t i = 0; i < arrangement_.threads.size(); ++i) {
    const int wire = arrangement_.threads[i];
    stage.thread_slots[i] = slot_[wire];
    register_bit_[wire] = 0;
    key_bit_[wire] = u64{1} << i;
  }
  if (pass_.stages.empty()) pass_.header.load = strides(places_);
  pass_.stages.push_back(stage);
}

StateStrides PassWriter::strides(const Layout& places) const {
  StateStrides strides;
  const auto stride = [&](int wire) { return bit(places.position[wire]); };
  std::ranges::transform(arrangement_.registers, strides.of_register, stride);
  std::ranges::transform(arrangement_.threads, strides.of_thread, stride);
  return strides;
}

void PassWriter::split() {
  append_stage(highest_in_registers(places_));
  finish(places_);
  append_stage(highest_in_registers(places_));
}

void PassWriter::finish(const Layout& after) {
  pass_.register_bits = register_bits_;
  pass_.first_scalar = table_.add_entries(scalars_);
  // The first step writes the zeros that the others rely on. Its other tiles do no work, whatever their keys.
  pass_.header.gaps = places_.to_stored(program_.steps.empty() ? tile_ : tile_ | zeros_);
  pass_.header.store = strides(after);
  pass_.header.thread_bits = static_cast<u32>(arrangement_.threads.size());
  pass_.header.scalar_count = static_cast<u32>(scalars_.size());
  scalars_.clear();
  const u32 overlaps = pass_.header.overlap_count;
  const u64 tiles = bit(places_.qubits - std::popcount(pass_.header.gaps));
  program_.steps.push_back({.work = std::exchange(pass_, {}),
                            .qubits = places_.qubits,
                            .blocks = tiles,
                            .first_overlap = static_cast<u32>(program_.overlap_count),
                            .overlap_count = overlaps});
  program_.overlap_count += overlaps;
}

u64 PassWriter::to_key(u64 wires) const {
  u64 key = 0;
  for (; wires != 0; wires &= wires - 1) key |= key_bit_[std::countr_zero(wires)];
  return key;
}

u32 PassWriter::to_registers(u64 wires) const {
  u32 registers = 0;
  for (; wires != 0; wires &= wires - 1) registers |= register_bit_[std::countr_zero(wires)];
  return registers;
}

int PassWriter::register_of(u64 wire) const { return std::countr_zero(to_registers(wire)); }

Instruction PassWriter::locate(Opcode opcode, Controls controls, u64 parity) const {
  Instruction in{.opcode = opcode,
                 .mask = to_key(controls.qubits()),
                 .value = to_key(controls.ones),
                 .parity = to_key(parity)};
  const u32 mask = to_registers(controls.qubits());
  const u32 ones = to_registers(controls.ones);
  const u32 signs = to_registers(parity);
  for (u32 k = 0; k < 1U << register_bits_; ++k) {
    if ((k & mask) == ones) in.active |= 1U << k;
    if (has_odd_parity(k & signs)) in.signs |= 1U << k;
  }
  return in;
}

void PassWriter::make_room(const Room& room) {
  if (pass_.instructions.size() + room.instructions <= kMaxInstructions &&
      scalars_.size() + room.instructions + room.more_scalars <= kMaxScalars &&
      pass_.matrices.size() + room.matrix_entries <= kMaxMatrixEntries &&
      pass_.header.overlap_count + room.overlaps <= kMaxOverlaps) {
    return;
  }
  Arrangement interrupted = arrangement_;
  split();
  append_stage(std::move(interrupted));
}

u32 PassWriter::add_scalar(const Recipe& recipe) {
  scalars_.push_back(recipe);
  return static_cast<u32>(scalars_.size() - 1);
}

u32 PassWriter::add_matrix(std::span<const Complex<double>> entries) {
  pass_.matrices.insert(pass_.matrices.end(), entries.begin(), entries.end());
  return static_cast<u32>(pass_.matrices.size() - entries.size());
}

u32 PassWriter::add_overlap() { return pass_.header.overlap_count++; }

void PassWriter::add(Instruction instruction) {
  instruction.variant = choose_variant(instruction, register_bits_);
  pass_.instructions.push_back(instruction);
  ++pass_.stages.back().end;
}

}  // namespace ketwarp::detail
