#include "simulator/spaces/sector/gates/recognise.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <list>

#include "linalg/runtime/bits.hpp"
#include "simulator/spaces/sector/gates/clifford_frame.hpp"
#include "simulator/spaces/sector/gates/matrices.hpp"
#include "simulator/spaces/sector/gates/moves.hpp"

namespace ketwarp::detail {
namespace {

constexpr std::size_t kMostInBlock = 4096;
// Of a block whose matrix is multiplied out after each gate.
constexpr int kMostDenseQubits = 4;
constexpr std::size_t kMostInDenseBlock = 256;

// Neighbouring gates, the first of which changes the number, that wait for those that undo this.
class OpenBlock {
 public:
  explicit OpenBlock(std::size_t first) : first_(first) {}

  [[nodiscard]] std::size_t first() const { return first_; }
  [[nodiscard]] u64 qubits() const { return qubits_; }
  [[nodiscard]] bool can_close() const { return (frame_ && gates_.size() <= kMostInBlock) || is_dense(); }

  void join(const OpenBlock& other) {
    first_ = std::min(first_, other.first_);
    qubits_ |= other.qubits_;
    has_matrix_ = has_matrix_ && other.has_matrix_;
    gates_.insert(gates_.end(), other.gates_.begin(), other.gates_.end());
    frame_&& other.frame_ ? frame_->join(*other.frame_) : frame_.reset();
  }

  void add(const Primitive& gate) {
    const auto* rotation = std::get_if<PauliRotation>(&gate);
    qubits_ |= qubits_of(gate);
    has_matrix_ = has_matrix_ && is_constant(gate) && (rotation == nullptr || !rotation->is_excitation());
    gates_.push_back(&gate);
    if (frame_ && !frame_->add(gate)) frame_.reset();
  }

  // The frame goes first: it keeps a rotation whole that a matrix would split by its other qubits.
  bool close(GateCollector& collector) {
    if (frame_ && frame_->add_if_conserving(collector)) return true;
    if (!is_dense()) return false;
    const Primitive so_far = std::move(product_);
    std::vector<const Primitive*> factors = {&so_far};
    factors.insert(factors.end(), gates_.begin() + static_cast<std::ptrdiff_t>(multiplied_), gates_.end());
    product_ = product_of(factors, qubits_);
    multiplied_ = gates_.size();
    return add_if_conserving(product_, collector);
  }

 private:
  [[nodiscard]] bool is_dense() const {
    return has_matrix_ && count_ones(qubits_) <= kMostDenseQubits && gates_.size() <= kMostInDenseBlock;
  }

  std::size_t first_;
  u64 qubits_ = 0;
  std::vector<const Primitive*> gates_;
  std::optional<CliffordFrame> frame_ = CliffordFrame();
  bool has_matrix_ = true;
  FixedGate product_ = {.matrix = {1}};  // of the first so many gates
  std::size_t multiplied_ = 0;
};

bool add_if_conserving(const PauliRotation& rotation, GateCollector& collector) {
  SectorGate gate = {rotation.x,
                     rotation.controls.qubits(),
                     rotation.controls.ones,
                     rotation.z,
                     {{.angle = rotation.angle}}};
  if (rotation.x != 0) {
    if (!rotation.is_excitation() || !Move{gate.flips, gate.value}.conserves(gate.flips)) return false;
    const std::complex<double> weight = i_to_the(count_ones(rotation.x & rotation.z));
    gate.turns.front().axis = {weight.real(), weight.imag(), 0};
  }
  collector.add(std::move(gate));
  return true;
}

bool add_if_start(const Primitive& gate, GateCollector& collector) {
  const u64 qubits = qubits_of(gate);
  if (!std::has_single_bit(qubits) || !is_constant(gate) || !collector.is_untouched(std::countr_zero(qubits)))
    return false;
  const Primitive* const alone = &gate;
  const std::vector<HostComplex> matrix = product_of({&alone, 1}, qubits).matrix;
  for (std::size_t entry = 0; entry < matrix.size(); ++entry) {
    if (std::abs(std::abs(matrix[entry]) - (entry % 3 == 0 ? 0 : 1)) > kGateRounding) return false;
  }
  collector.flip_start(std::countr_zero(qubits), matrix[2], matrix[1]);
  return true;
}

}  // namespace

Recognition recognise(const Segment& segment, bool from_zero) {
  GateCollector collector;
  std::list<OpenBlock> open;  // on different qubits, in the order of their first gates
  for (std::size_t i = 0; i < segment.size(); ++i) {
    const Primitive& gate = segment[i];
    const auto is_met = [qubits = qubits_of(gate)](const OpenBlock& block) {
      return (block.qubits() & qubits) != 0;
    };
    auto block = std::ranges::find_if(open, is_met);
    if (block == open.end()) {
      if (std::visit([&](const auto& each) { return add_if_conserving(each, collector); }, gate) ||
          (from_zero && add_if_start(gate, collector))) {
        continue;
      }
      block = open.emplace(open.end(), i);
    }
    for (auto other = std::next(block); (other = std::find_if(other, open.end(), is_met)) != open.end();) {
      block->join(*other);
      other = open.erase(other);
    }
    block->add(gate);
    if (block->close(collector)) {
      open.erase(block);
    } else if (!block->can_close()) {
      return {.obstacle = block->first()};
    }
  }
  if (!open.empty()) return {.obstacle = open.front().first()};
  return {collector.finish(from_zero)};
}

}  // namespace ketwarp::detail
