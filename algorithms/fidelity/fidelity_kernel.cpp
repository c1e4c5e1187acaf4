#include <ketwarp/fidelity_kernel.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include <fmt/format.h>
#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "algorithms/fidelity/fidelity_blocks.hpp"
#include "linalg/runtime/memory.hpp"
#include "linalg/runtime/thread_limit.hpp"
#include "simulator/prepare/prepare.hpp"

namespace ketwarp {
namespace {

using namespace detail;

// The states of some rows and of some columns, and the conjugates of the latter.
constexpr int kBlocksHeld = 3;

// Overlaps take six times the room of their fidelities, so only a square of this order is held at a time.
// Beside long states it may be larger, which occupies more threads.
std::int64_t tile_order(double amplitudes) {
  return static_cast<std::int64_t>(std::clamp(amplitudes / 4, 512.0, 4096.0));
}

std::int64_t count_rows(std::span<const double> points, std::size_t parameters) {
  if (points.size() % parameters == 0) return static_cast<std::int64_t>(points.size() / parameters);
  throw Error(ErrorKind::invalid_input, fmt::format("the points must hold whole rows of {} numbers, not {}",
                                                    parameters, points.size()));
}

class FeatureStates {
 public:
  FeatureStates(const PreparedCircuit& circuit, std::size_t rows, int block)
      : space_(circuit.space), width_(circuit.lowered.angles.parameter_count()) {
    LoadRequest request = {
        .from_zero = true, .global_phase = false, .rows = rows, .other_vectors = (kBlocksHeld * block) - 1};
    // The padding of a small state is cut off, so it must come last.
    if (space_->qubits() < kMinStoredQubits) request.exit = space_->natural_layout();
    runner_ = space_->load_circuit(circuit.lowered, request);
  }

  [[nodiscard]] std::vector<std::string> warnings() const { return runner_->warnings(); }

  // [row][amplitude], for the rows from `begin` to `end`.
  Array prepare(std::span<const double> points, std::int64_t begin, std::int64_t end) {
    const Array states = space_->allocate({end - begin});
    runner_->in_turns(end - begin, [&](std::size_t first, u32 members) {
      for (u32 member = 0; member < members; ++member)
        runner_->set_parameters(points.subspan((begin + first + member) * width_, width_), member);
      runner_->run(members_of(states, first, members), true);
      space_->backend().synchronize();
    });
    return states.slice(1, 0, std::int64_t{1} << space_->qubits());
  }

 private:
  SharedSpace space_;
  std::size_t width_;
  std::unique_ptr<CircuitRunner> runner_;
};

// As many states as half the free memory holds, and so all of them where it can.
int block_rows(const Options& options, int qubits, std::int64_t wanted) {
  const Demand smallest{.qubits = qubits, .vectors = kBlocksHeld, .purpose = "a kernel matrix"};
  require_memory(options, smallest);
  const double room = free_bytes_for(options) / 2;
  constexpr double kBytesPerProduct = 48;  // itself, its conjugate, and their product
  const auto tile = static_cast<double>(tile_order(std::ldexp(1, qubits)));
  const auto bytes_for = [&](double rows) {
    return (rows * state_bytes(options, smallest)) + (std::pow(std::min(rows, tile), 2) * kBytesPerProduct);
  };
  auto rows = static_cast<double>(wanted);
  while (rows > 1 && bytes_for(rows) > room) rows = std::ceil(rows / 2);
  return static_cast<int>(rows);
}

// Writes the fidelities of `left` with `right` to `out`, and to `mirror` transposed, if there is one. With
// `is_diagonal` the two are the same states, and only half need be computed.
void fill_block(const Array& left, const Array& right, bool is_diagonal, const Array& out,
                const std::optional<Array>& mirror) {
  const std::int64_t order = tile_order(static_cast<double>(left.extent(1)));
  const auto tile = [order](const Array& array, int axis, std::int64_t first) {
    return array.slice(axis, first, std::min(first + order, array.extent(axis)));
  };
  for (std::int64_t column = 0; column < right.extent(0); column += order) {
    std::optional<Array> conjugates;
    for (std::int64_t row = 0; row < (is_diagonal ? column + 1 : left.extent(0)); row += order) {
      const bool is_gram = is_diagonal && row == column;
      if (!is_gram && !conjugates) conjugates = linalg::conjugate(tile(right, 0, column)).transposed();
      const Array overlaps =
          is_gram ? linalg::gram(tile(left, 0, row)) : linalg::matmul(tile(left, 0, row), conjugates.value());
      const Array part = tile(tile(out, 0, row), 1, column);
      part.assign(linalg::hadamard_product(overlaps, linalg::conjugate(overlaps)));
      if (mirror && !is_gram) tile(tile(*mirror, 0, column), 1, row).assign(part.transposed());
    }
  }
}

}  // namespace

FidelityKernel fidelity_kernel(const Circuit& feature_map, std::span<const double> points,
                               std::span<const double> other_points, const Options& options) {
  return fidelity_in_blocks(feature_map, points, other_points, options,
                            std::numeric_limits<int>::max() / kBlocksHeld);
}

FidelityKernel detail::fidelity_in_blocks(const Circuit& feature_map, std::span<const double> points,
                                          std::span<const double> other_points, const Options& options,
                                          std::int64_t most_rows) {
  const std::size_t parameters = feature_map.parameter_names().size();
  if (parameters == 0) throw Error(ErrorKind::invalid_input, "a feature map needs at least one parameter");
  const bool symmetric = other_points.empty();
  if (symmetric) other_points = points;
  const std::int64_t rows = count_rows(points, parameters);
  const std::int64_t columns = count_rows(other_points, parameters);
  require_host_memory(sizeof(double) * static_cast<double>(rows) * static_cast<double>(columns),
                      fmt::format("{} x {} fidelities", rows, columns));

  const auto longer = std::max<std::int64_t>({rows, columns, 1});
  const double overlaps = static_cast<double>(rows) * static_cast<double>(columns) / (symmetric ? 2 : 1);
  const auto demand = [&](const ReducedCircuit& /*reduced*/, Demand run) {
    run.rows = static_cast<std::size_t>(symmetric ? longer : rows + columns);
    run.more.in_products = std::ldexp(overlaps, run.qubits);
    return run;
  };
  const PreparedCircuit prepared = prepare(feature_map, {.vectors = kBlocksHeld, .demand = demand},
                                           with_whole_states(options, "a fidelity kernel"));
  const Options& chosen = prepared.space->options();
  const ThreadLimit limit(chosen.threads);
  // First, so that the states get the room that it leaves.
  const Array matrix = Array::empty({rows, columns}, DType::float64);
  const int block = block_rows(chosen, prepared.lowered.qubits, std::min(longer, most_rows));
  FeatureStates states(prepared, longer, block);

  for (std::int64_t top = 0; top < rows; top += block) {
    const std::int64_t bottom = std::min(rows, top + block);
    const Array left = states.prepare(points, top, bottom);
    for (std::int64_t begin = symmetric ? top : 0; begin < columns; begin += block) {
      const std::int64_t end = std::min(columns, begin + block);
      const bool is_diagonal = symmetric && begin == top;
      fill_block(left, is_diagonal ? left : states.prepare(other_points, begin, end), is_diagonal,
                 matrix.slice(0, top, bottom).slice(1, begin, end),
                 symmetric ? std::optional(matrix.slice(0, begin, end).slice(1, top, bottom)) : std::nullopt);
    }
  }
  return {matrix, chosen.backend, states.warnings()};
}

}  // namespace ketwarp
