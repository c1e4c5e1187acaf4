// What a leg comes to on one rank. There the rank bits are constants: a control on one either drops the
// operation or falls away, and a Z on one is a sign. So the kernels never hear of ranks.
#pragma once

#include <span>
#include <vector>

#include "simulator/planner/legs.hpp"
#include "simulator/planner/schedule.hpp"

namespace ketwarp::detail {

// With each wire renamed after its place. The rank bits are still there, but for those in `matrices`.
[[nodiscard]] OperationList operations_of(const Leg& leg, const OperationList& list, const Layout& places,
                                          int local_bits);

// Appends none, one or two operations on local bits. A sweep gives at most one.
void add_own_operations(WireOperation operation, int local_bits, u64 rank, std::vector<WireOperation>& own);

// The same for all that `passes` refer to, which then refer to the result. Tiles and places stay as they are.
[[nodiscard]] std::vector<WireOperation> own_operations(std::span<ScheduledPass> passes,
                                                        std::span<const WireOperation> operations,
                                                        int local_bits, u64 rank);

}  // namespace ketwarp::detail
