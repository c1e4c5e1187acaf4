#include "simulator/planner/encoder.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "linalg/runtime/interruption.hpp"
#include "simulator/planner/bits.hpp"

namespace ketwarp::detail {
namespace {

using Kind = WireOperation::Kind;

Complex<double> entry_of(const FixedGate& gate, std::size_t row, std::size_t column) {
  const std::complex<double> entry = gate.matrix[(row << gate.targets.size()) + column];
  return {entry.real(), entry.imag()};
}

// A variable angle may turn out to be pi, where the cosine is at its floor.
int growth_bits(const Turn& turn, DType dtype) {
  const int most = dtype == DType::complex64 ? kCosineFloorBits<float> : kCosineFloorBits<double>;
  if (!turn.is_constant() || turn.constant.re == 0) return most;
  return std::clamp(-std::ilogb(turn.constant.re), 0, most);
}

// Short of the type's largest exponent, to leave room for the size of H psi. An overlap multiplies two
// grown amplitudes.
int allowed_growth_bits(const Encoder::Target& target) {
  if (target.dtype == DType::complex64) return target.backward ? 50 : 100;
  return target.backward ? 420 : 960;
}

// For each stage, the wires whose phases must not wait past its end: those of its free flips, and its
// registers that a later free flip would find in the key, where a phase costs twice as much.
std::vector<u64> wires_to_settle(std::span<const ScheduledStage> stages,
                                 std::span<const WireOperation> operations) {
  std::vector<u64> wires(stages.size());
  u64 later = 0;
  for (std::size_t s = stages.size(); s-- > 0;) {
    for (const u32 index : stages[s].free_flips) wires[s] |= operations[index].mixes;
    wires[s] |= later & stages[s].registers;
    later = (later | wires[s]) & ~stages[s].registers;
  }
  return wires;
}

}  // namespace

void Encoder::add_passes(std::span<const ScheduledPass> passes, std::span<const WireOperation> operations,
                         std::span<const FixedGate> matrices, bool settle) {
  operations_ = operations;
  matrices_ = matrices;
  for (const ScheduledPass& pass : passes) {
    poll_progress();
    PassWriter writer(program_, table_, pass, target_.shape.register_bits, size_of(target_.dtype));
    add_stages(pass, writer);
    if (settle && &pass == &passes.back()) {
      phases_.flush_all(writer);
      restore_scale(writer);
    }
    writer.finish(pass.after);
  }
}

// The first stage is arranged for the load and the last for the store, with an empty one added if need be.
void Encoder::add_stages(const ScheduledPass& pass, PassWriter& writer) {
  const u64 low_after = low_wires(pass.after, target_.shape.low_bits);
  if (pass.stages.empty()) writer.begin_stage_for_state(pass.before);
  bool ready_to_store = false;
  bool needs_stage = false;  // before it can take another instruction
  const std::vector<u64> to_settle = wires_to_settle(pass.stages, operations_);
  for (const ScheduledStage& stage : pass.stages) {
    if (stage.registers == 0) {
      const WireOperation& wide = operations_[stage.operations.front()];
      if (needs_stage && phases_.touch(wide.mixes)) writer.begin_stage_for_state(pass.before);
      phases_.flush(wide.mixes, writer);
      add_wide_matrix(matrices_[wide.matrix], writer);
      needs_stage = true;
      ready_to_store = false;
      continue;
    }
    needs_stage = !stage.free_flips.empty();
    if (&stage == &pass.stages.front()) {
      writer.begin_stage_for_state(stage.registers, pass.before);
      ready_to_store = pass.stages.size() == 1 && pass.before == pass.after;
    } else if (&stage == &pass.stages.back() && stage.free_flips.empty() &&
               (stage.registers & low_after) == 0) {
      writer.begin_stage_for_state(stage.registers, pass.after);
      ready_to_store = true;
    } else {
      writer.begin_inner_stage(stage.registers);
    }
    add_operations(stage.operations, to_settle[&stage - pass.stages.data()], writer);
    for (const u32 index : stage.free_flips) {
      writer.flip_slots(operations_[index].mixes, operations_[index].controls.ones);
      ready_to_store = false;
    }
  }
  if (!ready_to_store) writer.begin_stage_for_state(pass.after);
}

// What would apply waiting phases lets others go first, so that the phases of several wires are applied
// together.
void Encoder::add_operations(std::span<const u32> indices, u64 to_settle, PassWriter& writer) {
  constexpr std::ptrdiff_t kMostHeld = 24;
  std::vector<u32> left(indices.begin(), indices.end());
  for (auto first = left.begin(); first != left.end();) {
    u64 mixed = 0;
    u64 read = 0;
    u64 phased = 0;
    u64 due = 0;  // the wires that get no further phase before they are mixed
    auto held = first;
    auto next = first;
    for (; next != left.end() && held - first < kMostHeld; ++next) {
      const WireOperation& operation = operations_[*next];
      if (!phases_.touch(operation.mixes) && (operation.mixes & (mixed | read)) == 0 &&
          (operation.reads() & mixed) == 0) {
        add_operation(operation, writer);
        continue;
      }
      due |= operation.mixes & ~(mixed | phased);
      phased |= operation.kind == Kind::phase ? operation.reads() : 0;
      mixed |= operation.mixes;
      read |= operation.reads();
      *held++ = *next;
    }
    phases_.flush(next == left.end() ? due | (to_settle & ~(mixed | phased)) : due, writer);
    first = held == next ? first : std::move_backward(first, held, next);
  }
  phases_.flush(to_settle, writer);
}

void Encoder::add_operation(const WireOperation& operation, PassWriter& writer) {
  if (operation.kind == Kind::phase) {
    phases_.add(operation.controls, operation.parity, operation.turn);
  } else if (operation.kind == Kind::phase_overlap) {
    add_overlap(Opcode::overlap_z, operation, writer);
  } else if (operation.kind == Kind::rotation) {
    add_rotation(operation, writer);
  } else if (operation.kind == Kind::matrix) {
    add_matrix(matrices_[operation.matrix], writer);
  } else {
    writer.make_room({});
    Instruction flip = writer.locate(Opcode::flip, operation.controls);
    flip.target = static_cast<u8>(writer.register_of(operation.mixes));
    writer.add(flip);
  }
}

void Encoder::add_rotation(const WireOperation& operation, PassWriter& writer) {
  if (!operation.derivative.is_constant()) {
    add_overlap(operation.about_y ? Opcode::overlap_y : Opcode::overlap_x, operation, writer);
  }
  // A scale must be the same for every amplitude, which a control would prevent.
  const bool scaled = operation.reads() == 0;
  const Ingredient turn{table_.add_turn(operation.turn)};
  if (scaled) leave_out_cosine(turn, writer);
  const Opcode about_x = scaled ? Opcode::scaled_x : Opcode::rotate_x;
  const Opcode about_y = scaled ? Opcode::scaled_y : Opcode::rotate_y;
  writer.make_room({});
  Instruction in = writer.locate(operation.about_y ? about_y : about_x, operation.controls, operation.parity);
  in.target = static_cast<u8>(writer.register_of(operation.mixes));
  in.number = writer.add_scalar(
      table_.recipe(scaled ? Combination::tangent : Combination::product, std::span(&turn, 1)));
  writer.add(in);
}

// Waiting phases on other wires are the same in psi and lambda, and cancel. The waiting scale does not.
void Encoder::add_overlap(Opcode opcode, const WireOperation& operation, PassWriter& writer) {
  writer.make_room({.overlaps = 1});
  Instruction in = writer.locate(opcode, operation.controls, operation.parity);
  if (operation.mixes != 0) in.target = static_cast<u8>(writer.register_of(operation.mixes));
  in.number = writer.add_scalar(table_.recipe(Combination::squared_cosines, cosines_));
  in.count = writer.add_overlap();
  writer.add(in);
  derivatives_.push_back(operation.derivative);
}

void Encoder::add_matrix(const FixedGate& gate, PassWriter& writer) {
  const std::size_t order = std::size_t{1} << gate.targets.size();
  if (order == 4 && gate.controls.qubits() == 0) {
    if (const auto blocks = ParityBlocks::of(entries_of(gate))) return add_blocks(*blocks, gate, writer);
    if (const auto chain = gate.unitary ? as_givens_chain(entries_of(gate)) : std::nullopt)
      return add_givens(*chain, gate.targets, writer);
  }
  writer.make_room({.matrix_entries = order * order});
  Instruction in = writer.locate(order == 2 ? Opcode::matrix1 : Opcode::matrix2, gate.controls);
  const int first = writer.register_of(bit(gate.targets.front()));
  const int last = writer.register_of(bit(gate.targets.back()));
  in.target = static_cast<u8>(std::min(first, last));
  if (order == 4) in.other = static_cast<u8>(std::max(first, last));

  constexpr std::array<std::size_t, 4> kBitsExchanged = {0, 2, 1, 3};
  const auto index = [&](std::size_t i) { return first > last ? kBitsExchanged[i] : i; };
  std::vector<Complex<double>> entries(order * order);
  for (std::size_t i = 0; i < entries.size(); ++i)
    entries[i] = entry_of(gate, index(i / order), index(i % order));
  in.number = writer.add_matrix(entries);
  writer.add(in);
}

void Encoder::add_blocks(const ParityBlocks& blocks, const FixedGate& gate, PassWriter& writer) {
  const u64 first = bit(gate.targets.front());
  const u64 last = bit(gate.targets.back());
  const auto add_block = [&](Opcode opcode, Matrix2 block, Controls second_state) {
    if (ParityBlocks::is_phase(block) && (gate.unitary || block[3] == 1.0)) {
      phases_.add(second_state, 0, constant_turn(block[3]));
      return phases_.flush(first | last, writer);
    }
    const auto [low, high] = std::minmax({writer.register_of(first), writer.register_of(last)});
    if (opcode == Opcode::odd_block && low != writer.register_of(first)) std::ranges::reverse(block);
    std::array<Complex<double>, 4> entries{};
    std::ranges::transform(block, entries.begin(),
                           [](std::complex<double> z) { return Complex<double>{z.real(), z.imag()}; });
    writer.make_room({.matrix_entries = entries.size()});
    Instruction in = writer.locate(opcode);
    in.target = static_cast<u8>(low);
    in.other = static_cast<u8>(high);
    in.number = writer.add_matrix(entries);
    writer.add(in);
  };
  add_block(Opcode::odd_block, blocks.odd, {.ones = last, .zeros = first});
  add_block(Opcode::even_block, blocks.even, {.ones = first | last});
}

void Encoder::add_givens(const GivensChain& chain, std::span<const int> targets, PassWriter& writer) {
  leave_out_cosine({table_.add_turn(constant_turn(chain.scale))}, writer);
  writer.make_room({.matrix_entries = chain.entries.size()});
  Instruction in = writer.locate(Opcode::givens);
  in.target = static_cast<u8>(writer.register_of(bit(targets.front())));
  in.other = static_cast<u8>(writer.register_of(bit(targets.back())));
  in.number = writer.add_matrix(chain.entries);
  writer.add(in);
}

void Encoder::add_wide_matrix(const FixedGate& gate, PassWriter& writer) {
  writer.begin_wide_stage(gate.targets);
  writer.make_room({});
  Instruction in = writer.locate(Opcode::wide_matrix, gate.controls);
  in.target = static_cast<u8>(gate.targets.size());
  in.number = static_cast<u32>(program_.wide_matrices.size());
  const std::size_t order = std::size_t{1} << gate.targets.size();
  for (std::size_t i = 0; i < order * order; ++i)
    program_.wide_matrices.push_back(entry_of(gate, i % order, i / order));
  writer.add(in);
}

void Encoder::leave_out_cosine(Ingredient turn, PassWriter& writer) {
  constexpr std::size_t kMostCosines = 64;  // one thread multiplies them all
  const int growth = growth_bits(program_.turns[turn.turn], target_.dtype);
  if (growth_bits_ + growth > allowed_growth_bits(target_) || cosines_.size() == kMostCosines)
    restore_scale(writer);
  growth_bits_ += growth;
  cosines_.push_back(turn);
}

void Encoder::restore_scale(PassWriter& writer) {
  if (cosines_.empty()) return;
  writer.make_room({});
  Instruction in = writer.locate(Opcode::scale);
  in.number = writer.add_scalar(table_.recipe(Combination::cosines, cosines_));
  writer.add(in);
  cosines_.clear();
  growth_bits_ = 0;
}

void Encoder::add_sweep(const WireOperation& operation, const Layout& places) {
  const bool takes_overlap = !operation.derivative.is_constant();
  const Recipe turn = table_.recipe(Combination::product, operation.turn);
  const u64 flips = places.to_stored(operation.mixes);
  const u64 controls = places.to_stored(operation.controls.qubits());
  const Sweep sweep{.x = flips,
                    .z = places.to_stored(operation.parity),
                    .mask = controls | lowest_bit(flips),
                    .value = places.to_stored(operation.controls.ones),
                    .y_count = static_cast<u32>(std::popcount(operation.mixes & operation.parity)),
                    .number = table_.add_entries(std::span(&turn, 1)),
                    .lambda_offset = takes_overlap ? bit(places.qubits - 1) : 0};
  program_.steps.push_back({.work = sweep,
                            .qubits = places.qubits,
                            .blocks = bit(places.qubits - target_.shape.tile_bits),
                            .first_overlap = static_cast<u32>(program_.overlap_count),
                            .overlap_count = takes_overlap ? 1U : 0U});
  if (!takes_overlap) return;
  ++program_.overlap_count;
  derivatives_.push_back(operation.derivative);
}

}  // namespace ketwarp::detail
