#include "simulator/spaces/sector/gates/clifford_frame.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "linalg/runtime/bits.hpp"
#include "simulator/spaces/sector/gates/matrices.hpp"
#include "simulator/spaces/sector/gates/moves.hpp"

namespace ketwarp::detail {
namespace {

// Those of an excitation of four electrons, twice.
constexpr std::size_t kMostRotations = 256;
constexpr int kMostControls = 4;

bool commute(const PauliRotation& a, const PauliRotation& b) {
  return !has_odd_parity((a.x & b.z) ^ (a.z & b.x));
}

Matrix pauli_matrix(std::size_t order, u64 x, u64 z, int power) {
  Matrix matrix = {order, std::vector<HostComplex>(order * order)};
  for (u64 column = 0; column < order; ++column)
    matrix(column ^ x, column) = i_to_the(power + (2 * count_ones(column & z)));
  return matrix;
}

bool are_close(HostComplex a, HostComplex b) { return std::norm(a - b) <= kGateRounding * kGateRounding; }

// Takes out of `rotations` the first, and those of its kind that can move next to it.
std::vector<MaskedTerm> take_group(std::vector<PauliRotation>& rotations) {
  const PauliRotation first = rotations.front();
  std::vector<MaskedTerm> group;
  std::vector<PauliRotation> others;
  for (const PauliRotation& each : rotations) {
    const bool belongs =
        each.x == first.x && ((each.z ^ first.z) & ~first.x) == 0 && each.angle.slot == first.angle.slot &&
        commute(each, first) &&
        std::ranges::all_of(others, [&](const PauliRotation& passed) { return commute(each, passed); });
    belongs ? group.push_back({each.x, each.z, each.angle.factor}) : others.push_back(each);
  }
  rotations = std::move(others);
  return group;
}

}  // namespace

CliffordFrame::Pauli CliffordFrame::Pauli::operator*(const Pauli& right) const {
  return {x ^ right.x, z ^ right.z, (power + right.power + (2 * count_ones(z & right.x))) % 4};
}

CliffordFrame::CliffordFrame() {
  for (int qubit = 0; qubit < std::ssize(x_images_); ++qubit) {
    x_images_[qubit].x = bit(qubit);
    z_images_[qubit].z = bit(qubit);
  }
}

CliffordFrame::Pauli CliffordFrame::pulled_back(const Pauli& pauli) const {
  Pauli image = {.power = pauli.power};
  for (u64 rest = pauli.x; rest != 0; rest &= rest - 1) image = image * x_images_[std::countr_zero(rest)];
  for (u64 rest = pauli.z; rest != 0; rest &= rest - 1) image = image * z_images_[std::countr_zero(rest)];
  return image;
}

bool CliffordFrame::add(const Primitive& gate) {
  const auto* rotation = std::get_if<PauliRotation>(&gate);
  if (rotation == nullptr) return add_clifford(gate) || add_as_rotation(std::get<FixedGate>(gate));
  const bool may_change_basis = is_constant(gate) && std::has_single_bit(qubits_of(gate));
  return !rotation->is_excitation() && ((may_change_basis && add_clifford(gate)) || add_rotation(*rotation));
}

bool CliffordFrame::add_clifford(const Primitive& gate) {
  const u64 qubits = qubits_of(gate);
  if (count_ones(qubits) > 2) return false;
  const Primitive* const alone = &gate;
  const FixedGate fixed = product_of({&alone, 1}, qubits);
  const Matrix matrix = {bit(count_ones(qubits)), fixed.matrix};
  const auto on_qubits = [&](u64 index) {
    return ((index & 1) != 0 ? lowest_bit(qubits) : 0) | ((index & 2) != 0 ? highest_bit(qubits) : 0);
  };
  std::vector<Pauli> images;
  for (u64 local = 1; local < matrix.order; local *= 2) {
    for (const u64 flipped : {local, u64{0}}) {
      // If this is a Pauli string, its first column shows the flips and the power, and two others the signs.
      const Matrix moved = adjoint(matrix) * pauli_matrix(matrix.order, flipped, local ^ flipped, 0) * matrix;
      Pauli found;
      while (found.x + 1 < matrix.order && std::norm(moved(found.x, 0)) < 0.5) ++found.x;
      while (found.power < 3 && !are_close(moved(found.x, 0), i_to_the(found.power))) ++found.power;
      for (u64 column = 1; column < matrix.order; column *= 2)
        found.z |= are_close(moved(found.x ^ column, column), moved(found.x, 0)) ? 0 : column;
      if (!std::ranges::equal(moved.entries,
                              pauli_matrix(matrix.order, found.x, found.z, found.power).entries, are_close))
        return false;
      images.push_back(pulled_back({on_qubits(found.x), on_qubits(found.z), found.power}));
    }
  }
  for (std::size_t k = 0; k < fixed.targets.size(); ++k) {
    x_images_[fixed.targets[k]] = images[2 * k];
    z_images_[fixed.targets[k]] = images[(2 * k) + 1];
  }
  qubits_ |= qubits;
  cliffords_.push_back(&gate);
  return true;
}

// A matrix on one target that is a phase times a turn about x, y or z; or a phase alone.
bool CliffordFrame::add_as_rotation(const FixedGate& gate) {
  const std::vector<HostComplex>& m = gate.matrix;
  if (gate.targets.size() > 1 || !(distance_from_unitary({gate.targets.size() + 1, m}) <= kGateRounding))
    return false;
  const double phase = gate.targets.empty() ? std::arg(m[0]) : std::arg((m[0] * m[3]) - (m[1] * m[2])) / 2;
  PauliRotation rotation = {.angle = {.factor = -2 * phase}, .controls = gate.controls};
  if (!add_rotation(rotation)) return false;
  if (gate.targets.empty()) return true;
  const HostComplex a = m[0] * std::polar(1.0, -phase);
  const HostComplex b = m[2] * std::polar(1.0, -phase);
  const std::array sines = {-b.imag(), b.real(), -a.imag()};
  const auto axis =
      std::ranges::max_element(sines, {}, [](double sine) { return std::abs(sine); }) - sines.begin();
  if (std::hypot(sines[(axis + 1) % 3], sines[(axis + 2) % 3]) > kGateRounding) return false;
  rotation.x = axis != 2 ? bit(gate.targets[0]) : 0;
  rotation.z = axis != 0 ? bit(gate.targets[0]) : 0;
  rotation.angle.factor = 2 * std::atan2(sines[axis], a.real());
  return add_rotation(rotation);
}

// A control is (1 - Z) / 2, so controls make one rotation of each of their subsets.
bool CliffordFrame::add_rotation(const PauliRotation& rotation) {
  const u64 controls = rotation.controls.qubits();
  if (count_ones(controls) > kMostControls) return false;
  u64 subset = 0;
  do {
    const Pauli image =
        pulled_back({rotation.x, rotation.z ^ subset, count_ones(rotation.x & rotation.z) % 4});
    const bool is_negated = ((image.power - count_ones(image.x & image.z)) % 4 != 0) !=
                            has_odd_parity(subset & rotation.controls.ones);
    const double factor =
        std::ldexp(is_negated ? -rotation.angle.factor : rotation.angle.factor, -count_ones(controls));
    rotations_.push_back({image.x, image.z, {rotation.angle.slot, factor}});
    subset = (subset - controls) & controls;
  } while (subset != 0);
  return rotations_.size() <= kMostRotations;
}

void CliffordFrame::join(const CliffordFrame& other) {
  for (const int qubit : positions_in(other.qubits_)) {
    x_images_[qubit] = other.x_images_[qubit];
    z_images_[qubit] = other.z_images_[qubit];
  }
  qubits_ |= other.qubits_;
  cliffords_.insert(cliffords_.end(), other.cliffords_.begin(), other.cliffords_.end());
  rotations_.insert(rotations_.end(), other.rotations_.begin(), other.rotations_.end());
}

std::optional<std::vector<SectorGate>> CliffordFrame::grouped_rotations() const {
  std::vector<SectorGate> gates;
  for (std::vector<PauliRotation> rest = rotations_; !rest.empty();) {
    const PauliRotation first = rest.front();
    if (first.x == 0) {
      gates.push_back({.signs = first.z, .turns = {{.angle = first.angle}}});
      rest.erase(rest.begin());
      continue;
    }
    const std::optional moves =
        conserving_moves(take_group(rest), kGateRounding * std::min(1.0, std::abs(first.angle.factor)));
    if (!moves) return std::nullopt;
    for (const auto& [flips, value, weight] : *moves) {
      const double size = std::abs(weight);
      gates.push_back({flips,
                       flips,
                       value,
                       first.z & ~flips,
                       {{{weight.real() / size, weight.imag() / size, 0}, {first.angle.slot, size}}}});
    }
  }
  return gates;
}

// The images leave the global phase open, so this follows |0...0> through the gates.
std::optional<std::complex<double>> CliffordFrame::amplitude_of_zero() const {
  constexpr std::size_t kMostAmplitudes = 4096;
  std::vector<Amplitude> state = {{0, 1}};
  std::vector<Amplitude> image;
  for (const Primitive* gate : cliffords_) {
    image.clear();
    for (const Amplitude& amplitude : state) append_image(*gate, amplitude, image);
    std::ranges::sort(image, {}, &Amplitude::state);
    state.clear();
    for (const Amplitude& amplitude : image) {
      !state.empty() && state.back().state == amplitude.state ? void(state.back().value += amplitude.value)
                                                              : state.push_back(amplitude);
    }
    std::erase_if(
        state, [](const Amplitude& amplitude) { return std::norm(amplitude.value) < 0.1 / kMostAmplitudes; });
    if (state.empty() || state.size() > kMostAmplitudes) return std::nullopt;
  }
  return state.front().value;
}

bool CliffordFrame::add_if_conserving(GateCollector& collector) const {
  for (u64 rest = qubits_; rest != 0; rest &= rest - 1) {
    const Pauli& x = x_images_[std::countr_zero(rest)];
    const Pauli& z = z_images_[std::countr_zero(rest)];
    if (z.x != 0 || z.z != lowest_bit(rest) || z.power != 0 || x.x != z.z || (x.z & ~z.z) != 0) return false;
  }
  std::optional gates = grouped_rotations();
  const std::optional phase = gates ? amplitude_of_zero() : std::nullopt;
  if (!phase) return false;
  for (SectorGate& gate : *gates) collector.add(std::move(gate));
  collector.add_phase(0, 0, *phase);
  for (const int qubit : positions_in(qubits_))
    collector.add_phase(bit(qubit), bit(qubit), i_to_the(4 - x_images_[qubit].power));
  return true;
}

}  // namespace ketwarp::detail
