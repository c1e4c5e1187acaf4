#include "simulator/planner/own_operations.hpp"

#include <numeric>
#include <utility>

#include "simulator/planner/bits.hpp"

namespace ketwarp::detail {
namespace {

using Kind = WireOperation::Kind;

Controls within(Controls controls, u64 wires) { return {controls.ones & wires, controls.zeros & wires}; }

}  // namespace

OperationList operations_of(const Leg& leg, const OperationList& list, const Layout& places, int local_bits) {
  OperationList placed;
  for (const u32 index : leg.operations) {
    WireOperation& operation = placed.operations.emplace_back(list.operations[index]);
    for (u64* wires :
         {&operation.mixes, &operation.parity, &operation.controls.ones, &operation.controls.zeros})
      *wires = places.to_stored(*wires);
    if (operation.kind != Kind::matrix) continue;
    FixedGate& gate = placed.matrices.emplace_back(list.matrices[operation.matrix]);
    operation.matrix = static_cast<u32>(placed.matrices.size() - 1);
    gate.controls = within(operation.controls, bits_below(local_bits));
    for (int& target : gate.targets) target = places.position[target];
  }
  return placed;
}

void add_own_operations(WireOperation operation, int local_bits, u64 rank, std::vector<WireOperation>& own) {
  const u64 local = bits_below(local_bits);
  const u64 ones = rank << local_bits;
  if ((operation.controls.qubits() & ones) != (operation.controls.ones & ~local)) return;
  operation.controls = within(operation.controls, local);

  const bool is_odd = has_odd_parity(operation.parity & ones);
  const bool is_decided = operation.parity != 0 && (operation.parity & local) == 0;
  operation.parity &= local;
  if (operation.kind == Kind::phase && is_decided) {
    if (is_odd) own.push_back(operation);
    return;
  }
  if (is_odd) {
    // A phase where the local parity is even: one everywhere, undone where it is odd.
    if (operation.kind == Kind::phase) own.emplace_back(operation).parity = 0;
    operation.turn.constant.im = -operation.turn.constant.im;
    operation.turn.factor = -operation.turn.factor;
    operation.derivative.factor = -operation.derivative.factor;
  }
  own.push_back(operation);
}

std::vector<WireOperation> own_operations(std::span<ScheduledPass> passes,
                                          std::span<const WireOperation> operations, int local_bits,
                                          u64 rank) {
  std::vector<WireOperation> own;
  const auto renumber = [&](std::vector<u32>& indices) {
    const auto first = static_cast<u32>(own.size());
    for (const u32 index : indices) add_own_operations(operations[index], local_bits, rank, own);
    indices.resize(own.size() - first);
    std::iota(indices.begin(), indices.end(), first);
  };
  for (ScheduledPass& pass : passes) {
    for (ScheduledStage& stage : pass.stages) {
      renumber(stage.operations);
      renumber(stage.free_flips);
    }
    std::erase_if(pass.stages, [](const ScheduledStage& stage) {
      return stage.registers == 0 && stage.operations.empty();
    });
  }
  return own;
}

}  // namespace ketwarp::detail
