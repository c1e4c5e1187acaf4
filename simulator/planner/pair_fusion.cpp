#include "simulator/planner/pair_fusion.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include "linalg/runtime/interruption.hpp"
#include "simulator/planner/bits.hpp"
#include "simulator/planner/givens.hpp"
#include "simulator/planner/parity_blocks.hpp"
#include "simulator/planner/swaps.hpp"

namespace ketwarp::detail {
namespace {

using Number = std::complex<double>;
using Kind = WireOperation::Kind;

// In FMAs an amplitude.
constexpr int kMatrixCost = 16;
constexpr int kCostLeftBehind = 4;

u64 wires_of(const WireOperation& operation) { return operation.mixes | operation.reads(); }

// The matrix of operations on two wires. The lower wire is the lower bit of its indices.
class PairProduct {
 public:
  explicit PairProduct(u64 wires) : low_(lowest_bit(wires)) {}

  [[nodiscard]] const Matrix4& matrix() const { return matrix_; }

  void apply(const WireOperation& operation, std::span<const FixedGate> matrices) {
    const Number turn(operation.turn.constant.re, operation.turn.constant.im);
    const u32 mixes = local(operation.mixes);
    if (mixes == 3) return apply_to_both(matrices[operation.matrix]);
    for (u32 row = 0; row < 4; ++row) {
      if ((row & mixes) != 0 || (row & local(operation.controls.qubits())) != local(operation.controls.ones))
        continue;
      const bool odd = has_odd_parity(row & local(operation.parity));
      if (operation.kind != Kind::phase) {
        mix_rows(one_wire_matrix(operation, odd ? std::conj(turn) : turn, matrices), row, row | mixes);
      } else if (odd || operation.parity == 0) {
        for (u32 column = 0; column < 4; ++column) matrix_[(4 * row) + column] *= turn;
      }
    }
  }

 private:
  [[nodiscard]] u32 local(u64 wires) const {
    return static_cast<u32>((wires & low_) != 0) | (static_cast<u32>((wires & ~low_) != 0) << 1);
  }

  static Matrix2 one_wire_matrix(const WireOperation& operation, Number turn,
                                 std::span<const FixedGate> matrices) {
    const double c = turn.real();
    const double s = turn.imag();
    if (operation.kind == Kind::flip) return {0, 1, 1, 0};
    if (operation.kind == Kind::rotation)
      return operation.about_y ? Matrix2{c, -s, s, c} : Matrix2{c, Number(0, -s), Number(0, -s), c};
    const auto& entries = matrices[operation.matrix].matrix;
    return {entries[0], entries[1], entries[2], entries[3]};
  }

  void mix_rows(const Matrix2& gate, u32 first, u32 second) {
    for (u32 column = 0; column < 4; ++column) {
      const Number a = matrix_[(4 * first) + column];
      const Number b = matrix_[(4 * second) + column];
      matrix_[(4 * first) + column] = (gate[0] * a) + (gate[1] * b);
      matrix_[(4 * second) + column] = (gate[2] * a) + (gate[3] * b);
    }
  }

  void apply_to_both(const FixedGate& gate) {
    constexpr std::array<u32, 4> kBitsExchanged = {0, 2, 1, 3};
    const auto row = [&](u32 i) { return gate.targets[0] < gate.targets[1] ? i : kBitsExchanged[i]; };
    const Matrix4 before = std::exchange(matrix_, {});
    for (u32 i = 0; i < gate.matrix.size(); ++i) {
      for (u32 column = 0; column < 4; ++column)
        matrix_[(4 * row(i / 4)) + column] += gate.matrix[i] * before[(4 * row(i % 4)) + column];
    }
  }

  u64 low_;
  Matrix4 matrix_ = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
};

// A run reaches from the first to the last operation on both of its wires, and has those on either wire that
// lead up to it.
class RunFuser {
 public:
  explicit RunFuser(OperationList& list) : list_(list) {}

  void fuse() && {
    for (u32 index = 0; index < list_.operations.size(); ++index) {
      poll_progress();
      add(index);
    }
    for (int wire = 0; wire < Layout::kCapacity; ++wire) end_run(wire);
    splice();
  }

 private:
  struct Run {
    u64 wires = 0;
    std::size_t leading = 0;  // of the members
    std::vector<u32> members;
  };

  [[nodiscard]] bool can_fuse(const WireOperation& operation) const {
    // A projector on a rank bit comes as phases that are not of modulus 1.
    constexpr double kRounding = 1e-12;
    if (std::abs(probability(operation.turn.constant) - 1) > kRounding) return false;
    return std::popcount(wires_of(operation)) <= 2 && operation.kind != Kind::sweep &&
           operation.turn.is_constant() && operation.derivative.is_constant() &&
           (operation.kind != Kind::matrix || list_.matrices[operation.matrix].unitary);
  }

  void add(u32 index) {
    const u64 wires = wires_of(list_.operations[index]);
    if (!can_fuse(list_.operations[index])) {
      for (u64 rest = wires; rest != 0; rest &= rest - 1) {
        end_run(std::countr_zero(rest));
        loose_[std::countr_zero(rest)].clear();
      }
      return;
    }
    const int low = std::countr_zero(wires);
    if (std::has_single_bit(wires)) return loose_[low].push_back(index);
    const int high = std::countr_zero(wires & (wires - 1));

    Run& run = runs_[low];
    if (run.wires != wires) {
      end_run(low);
      end_run(high);
      run.wires = wires;
      run.leading = loose_[low].size() + loose_[high].size();
      run_of_[low] = run_of_[high] = &run;
    }
    for (const int wire : {low, high}) {
      run.members.insert(run.members.end(), loose_[wire].begin(), loose_[wire].end());
      loose_[wire].clear();
    }
    run.members.push_back(index);
  }

  void end_run(int wire) {
    if (run_of_[wire] == nullptr) return;
    Run& run = *run_of_[wire];
    replace_if_cheaper(run);
    for (; run.wires != 0; run.wires &= run.wires - 1) run_of_[std::countr_zero(run.wires)] = nullptr;
    run.members.clear();
  }

  void replace_if_cheaper(const Run& run) {
    const std::span<const u32> all = run.members;
    const auto core = all.subspan(run.leading);
    if (replace_by_phases(run.wires, core)) return;
    const std::optional<TidyUnitary> tidy_core = tidy_product_of(run.wires, core);
    // rename_swaps() then takes it.
    if (tidy_core && is_swap_with_phases(tidy_core->matrix))
      return replace_by_tidy(run.wires, core, *tidy_core);
    if (replace_by_blocks(run.wires, all, run.leading == 0 ? tidy_core : tidy_product_of(run.wires, all)))
      return;
    const bool is_worth_a_matrix = cost_of(all) >= kMatrixCost && mixed_by(all) == run.wires;
    // A matrix takes the gates before it along for nothing, and blocks do not.
    const bool may_leave_leading = !is_worth_a_matrix || cost_of(all.first(run.leading)) <= kCostLeftBehind;
    if (run.leading != 0 && may_leave_leading && replace_by_blocks(run.wires, core, tidy_core)) return;
    if (is_worth_a_matrix) replace_by_matrix(run.wires, all, product_of(run.wires, all));
  }

  // A wire that is only read need not be in the tile, but a matrix would need it there.
  [[nodiscard]] u64 mixed_by(std::span<const u32> members) const {
    u64 mixed = 0;
    for (const u32 index : members) mixed |= list_.operations[index].mixes;
    return mixed;
  }

  [[nodiscard]] int cost_of(std::span<const u32> members) const {
    int cost = 0;
    u64 with_phases = 0;
    for (const u32 index : members) {
      const WireOperation& operation = list_.operations[index];
      if (operation.kind == Kind::phase) with_phases |= operation.reads();
      if (operation.kind == Kind::matrix) cost += 8 * std::popcount(operation.mixes);
      if (operation.kind == Kind::rotation) cost += operation.reads() == 0 ? 2 : 4;
      if (operation.kind == Kind::flip) cost += 1;
      cost += 2 * std::popcount(with_phases & operation.mixes);
      with_phases &= ~operation.mixes;
    }
    return cost;
  }

  [[nodiscard]] Matrix4 product_of(u64 wires, std::span<const u32> members) const {
    PairProduct product(wires);
    for (const u32 index : members) product.apply(list_.operations[index], list_.matrices);
    return product.matrix();
  }

  [[nodiscard]] std::optional<TidyUnitary> tidy_product_of(u64 wires, std::span<const u32> members) const {
    return mixed_by(members) == wires ? tidied_into_blocks(product_of(wires, members)) : std::nullopt;
  }

  // Flips and phases multiply without rounding in the zeros, so the test for a diagonal is exact.
  bool replace_by_phases(u64 wires, std::span<const u32> members) {
    const auto count = [&](Kind kind) {
      return std::ranges::count(members, kind, [&](u32 index) { return list_.operations[index].kind; });
    };
    const auto flips = count(Kind::flip);
    if (flips < 2 || flips + count(Kind::phase) != std::ssize(members)) return false;
    const Matrix4 m = product_of(wires, members);
    if (m[0] == 0.0 || m[5] == 0.0 || m[10] == 0.0) return false;

    drop(members);
    global_ *= m[0];
    for (const WireOperation& phase :
         phases_of({m[0], m[5], m[10], m[15]}, lowest_bit(wires), wires & (wires - 1)))
      added_.emplace_back(members.back(), phase);
    return true;
  }

  bool replace_by_blocks(u64 wires, std::span<const u32> members, const std::optional<TidyUnitary>& tidy) {
    if (!tidy || ParityBlocks::of(tidy->matrix).value().cost() > cost_of(members)) return false;
    replace_by_tidy(wires, members, *tidy);
    return true;
  }

  void replace_by_tidy(u64 wires, std::span<const u32> members, const TidyUnitary& tidy) {
    global_ *= tidy.phase;
    replace_by_matrix(wires, members, tidy.matrix);
  }

  void replace_by_matrix(u64 wires, std::span<const u32> members, const Matrix4& product) {
    drop(members);
    const auto next = static_cast<u32>(list_.matrices.size());
    added_.emplace_back(members.back(), WireOperation{.kind = Kind::matrix, .matrix = next, .mixes = wires});
    list_.matrices.push_back({positions_in(wires), {product.begin(), product.end()}});
  }

  void drop(std::span<const u32> members) {
    dropped_.resize(list_.operations.size());
    for (const u32 index : members) dropped_[index] = true;
  }

  // In place, since a replacement stands at the end of its run and is never longer.
  void splice() {
    if (dropped_.empty()) return;
    if (global_ != 1.0) list_.global_phase.push_back(constant_turn(global_));
    std::ranges::stable_sort(added_, {}, &Addition::first);
    auto addition = added_.begin();
    auto end = list_.operations.begin();
    for (u32 index = 0; index < dropped_.size(); ++index) {
      if (!dropped_[index]) *end++ = list_.operations[index];
      for (; addition != added_.end() && addition->first == index; ++addition) *end++ = addition->second;
    }
    list_.operations.erase(end, list_.operations.end());
  }

  using Addition = std::pair<u32, WireOperation>;  // where, and what

  OperationList& list_;
  std::array<Run, Layout::kCapacity> runs_;  // by the lower wire
  std::array<Run*, Layout::kCapacity> run_of_{};
  std::array<std::vector<u32>, Layout::kCapacity> loose_;  // on one wire, since its last on two
  std::vector<bool> dropped_;
  std::vector<Addition> added_;
  Number global_ = 1;
};

void precede(FixedGate& gate, const Matrix2& first, int wire) {
  std::ranges::copy(preceded_by(entries_of(gate), first, gate.targets[0] == wire ? 0 : 1),
                    gate.matrix.begin());
}

// A dense matrix whose two wires each meet another next is left as a chain of Givens rotations.
void hand_on_factors(OperationList& list) {
  struct Link {
    FixedGate* gate;
    FixedGate* after_low;
    FixedGate* after_high;
  };
  std::vector<Link> links;
  std::array<FixedGate*, Layout::kCapacity> next{};
  for (auto operation = list.operations.rbegin(); operation != list.operations.rend(); ++operation) {
    FixedGate* gate = operation->kind == Kind::matrix ? &list.matrices[operation->matrix] : nullptr;
    if (gate != nullptr && (!gate->unitary || gate->targets.size() != 2 || operation->reads() != 0 ||
                            ParityBlocks::of(entries_of(*gate))))
      gate = nullptr;
    if (gate != nullptr && next[gate->targets[0]] != nullptr && next[gate->targets[1]] != nullptr)
      links.push_back({gate, next[gate->targets[0]], next[gate->targets[1]]});
    for (u64 rest = wires_of(*operation); rest != 0; rest &= rest - 1) next[std::countr_zero(rest)] = gate;
  }
  for (auto link = links.rbegin(); link != links.rend(); ++link) {
    const auto factors = factor_two_qubits(entries_of(*link->gate));
    if (!factors) continue;
    std::ranges::copy(factors->chain, link->gate->matrix.begin());
    precede(*link->after_low, factors->low, link->gate->targets[0]);
    precede(*link->after_high, factors->high, link->gate->targets[1]);
  }
}

}  // namespace

void fuse_pairs(OperationList& list) {
  RunFuser(list).fuse();
  rename_swaps(list);
  hand_on_factors(list);
}

}  // namespace ketwarp::detail
