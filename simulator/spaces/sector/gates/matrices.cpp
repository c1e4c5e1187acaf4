#include "simulator/spaces/sector/gates/matrices.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "linalg/runtime/bits.hpp"
#include "simulator/spaces/sector/gates/moves.hpp"

namespace ketwarp::detail {
namespace {

u64 spread(std::size_t index, std::span<const int> qubits) {
  u64 state = 0;
  for (std::size_t k = 0; k < qubits.size(); ++k) state |= ((index >> k) & 1) << qubits[k];
  return state;
}

std::size_t gather(u64 state, std::span<const int> qubits) {
  std::size_t index = 0;
  for (std::size_t k = 0; k < qubits.size(); ++k) index |= ((state >> qubits[k]) & 1) << k;
  return index;
}

bool conserves(const FixedGate& gate) {
  const std::size_t targets = gate.targets.size();
  for (std::size_t entry = 0; entry < gate.matrix.size(); ++entry) {
    if (std::popcount(entry >> targets) != std::popcount(entry % bit(static_cast<int>(targets))) &&
        std::abs(gate.matrix[entry]) > kGateRounding) {
      return false;
    }
  }
  return true;
}

// Clears the entries below the diagonal by turning pairs of rows. The matrix was those turns, from the last
// to the first, after what is left of it.
std::vector<SectorGate> factor_out_turns(Matrix& matrix, const FixedGate& gate) {
  std::vector<SectorGate> turns;
  for (std::size_t upper = 0; upper < matrix.order; ++upper) {
    for (std::size_t lower = upper + 1; lower < matrix.order; ++lower) {
      const HostComplex kept = matrix(upper, upper);
      const HostComplex cleared = matrix(lower, upper);
      if (std::popcount(upper) != std::popcount(lower) || std::abs(cleared) <= kGateRounding) continue;
      const double length = std::hypot(std::abs(kept), std::abs(cleared));
      const double cosine = std::abs(kept) / length;
      const HostComplex sine = cleared / length * (cosine == 0 ? 1 : std::conj(kept) / std::abs(kept));
      for (std::size_t column = 0; column < matrix.order; ++column) {
        const HostComplex x = matrix(upper, column);
        matrix(upper, column) = (cosine * x) + (std::conj(sine) * matrix(lower, column));
        matrix(lower, column) = (cosine * matrix(lower, column)) - (sine * x);
      }
      const double size = std::abs(sine);
      turns.push_back({.flips = spread(upper ^ lower, gate.targets),
                       .mask = spread(matrix.order - 1, gate.targets) | gate.controls.qubits(),
                       .value = spread(upper, gate.targets) | gate.controls.ones,
                       .turns = {{{-sine.imag() / size, sine.real() / size, 0},
                                  {.factor = 2 * std::atan2(size, cosine)}}}});
    }
  }
  return turns;
}

}  // namespace

u64 qubits_of(const Primitive& gate) {
  if (const auto* fixed = std::get_if<FixedGate>(&gate))
    return spread(~std::size_t{0}, fixed->targets) | fixed->controls.qubits();
  const auto& rotation = std::get<PauliRotation>(gate);
  return rotation.x | rotation.z | rotation.controls.qubits();
}

bool is_constant(const Primitive& gate) {
  const auto* rotation = std::get_if<PauliRotation>(&gate);
  return rotation == nullptr || rotation->angle.is_constant();
}

void append_image(const Primitive& gate, const Amplitude& amplitude, std::vector<Amplitude>& image) {
  const auto [state, value] = amplitude;
  const Controls controls = std::visit([](const auto& each) { return each.controls; }, gate);
  if ((state & controls.qubits()) != controls.ones) return image.push_back(amplitude);
  if (const auto* fixed = std::get_if<FixedGate>(&gate)) {
    const std::size_t order = bit(static_cast<int>(fixed->targets.size()));
    const std::size_t column = gather(state, fixed->targets);
    for (std::size_t row = 0; row < order; ++row) {
      if (const HostComplex entry = fixed->matrix[(row * order) + column]; entry != 0.0)
        image.push_back({state ^ spread(row ^ column, fixed->targets), entry * value});
    }
    return;
  }
  const auto& rotation = std::get<PauliRotation>(gate);
  const HostComplex half = unit_complex(rotation.angle.factor / 2);
  const int power = 3 + count_ones(rotation.x & rotation.z) + (2 * count_ones(state & rotation.z));
  image.insert(image.end(),
               {{state, half.real() * value}, {state ^ rotation.x, half.imag() * i_to_the(power) * value}});
}

FixedGate product_of(std::span<const Primitive* const> gates, u64 qubits) {
  FixedGate product = {.targets = positions_in(qubits)};
  const std::size_t order = bit(count_ones(qubits));
  product.matrix = Matrix::identity(order).entries;
  std::vector<Amplitude> image;
  for (const Primitive* gate : gates) {
    std::vector<HostComplex> next(product.matrix.size());
    for (std::size_t row = 0; row < order; ++row) {
      image.clear();
      append_image(*gate, {spread(row, product.targets), 1}, image);
      for (const auto& [state, value] : image) {
        HostComplex* const to = &next[gather(state, product.targets) * order];
        for (std::size_t column = 0; column < order; ++column)
          to[column] += value * product.matrix[(row * order) + column];
      }
    }
    product.matrix = std::move(next);
  }
  return product;
}

bool add_if_conserving(const FixedGate& gate, GateCollector& collector) {
  constexpr double kFromUnitary = 10 * kGateRounding;
  if (!conserves(gate)) return false;
  Matrix matrix = {bit(static_cast<int>(gate.targets.size())), gate.matrix};
  if (!(distance_from_unitary(matrix) <= kFromUnitary)) return false;
  std::vector<SectorGate> turns = factor_out_turns(matrix, gate);

  // The diagonal, as a factor for each set of targets that are all 1. Most of those are 1, or of one qubit.
  std::vector<HostComplex> factors(matrix.order);
  for (std::size_t set = 0; set < matrix.order; ++set) factors[set] = matrix(set, set);
  for (std::size_t target = 1; target < matrix.order; target *= 2) {
    for (std::size_t set = 0; set < matrix.order; ++set)
      factors[set] /= (set & target) != 0 ? factors[set ^ target] : 1;
  }
  for (std::size_t set = 0; set < matrix.order; ++set) {
    const u64 ones = spread(set, gate.targets);
    collector.add_phase(ones | gate.controls.qubits(), ones | gate.controls.ones, factors[set]);
  }
  for (auto turn = turns.rbegin(); turn != turns.rend(); ++turn) collector.add(std::move(*turn));
  return true;
}

}  // namespace ketwarp::detail
