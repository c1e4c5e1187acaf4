// A team's whole job.
#pragma once

#include "kernels/rows/row_numbers.hpp"

namespace ketwarp::detail {

// What all teams of a call share.
struct RowWork {
  RowView program;
  RowWorkspace layout;
  RowCall call;
  double* by_weight = nullptr;  // [weight][row], on the way back
};

template <class Team>
class RowJob {
 public:
  using Real = typename Team::Real;
  using Number = typename Team::Number;
  using Value = Amplitude<Number>;
  static constexpr int kLanes = Team::kLanes;

  // `vectors` has room for psi and, on the way back, for lambda.
  KW_ROW_INLINE RowJob(const Team& team, const RowWork& work, u8* workspace, Value* vectors, u64 first_row)
      : team_(team),
        work_(work),
        program_(work.program),
        rows_{first_row, work.call.rows},
        numbers_(team, work.program, work.layout, workspace),
        state_(team, work.program, vectors) {}

  // All of the team's threads call it. Says whether this thread met only finite numbers.
  KW_ROW_INLINE bool run() {
    const RowCall& call = work_.call;
    numbers_.bind(call.at, rows_);
    start();
    team_.sync();
    for (u32 k = 0; k < program_.steps.count; ++k) {
      state_.apply(program_.steps[k], numbers_.gate(k));
      team_.sync();
    }
    if (call.outputs.data != nullptr) {
      read_out();
      team_.sync();
    }
    if (call.goes_back) {
      go_back();
      team_.sync();
    }
    return numbers_.is_finite();
  }

 private:
  KW_ROW_INLINE Number read(const RowTable& table, u32 column, int part = 0) {
    Number number = {};
    for (int lane = 0; lane < kLanes; ++lane) {
      RowNumbers<Team>::lane_of(number, lane) =
          static_cast<Real>(numbers_.checked(table.get(rows_[lane], column, part)));
    }
    return number;
  }

  KW_ROW_INLINE void write(const RowTable& table, u32 column, int part, const Number& value) {
    Number number = value;
    for (int lane = 0; lane < kLanes && rows_.has(lane); ++lane)
      table.set(rows_[lane], column, part, numbers_.checked(RowNumbers<Team>::lane_of(number, lane)));
  }

  KW_ROW_INLINE void start() {
    const RowTable& given = work_.call.at.amplitudes;
    for (u32 basis = team_.rank; basis < program_.size(); basis += team_.size) {
      state_.set_psi(program_.entry[basis], program_.takes_amplitudes
                                                ? Value{read(given, basis, 0), read(given, basis, 1)}
                                                : Value{Number{} + static_cast<Real>(basis == 0), Number{}});
    }
  }

  // The part of an expectation value or a probability that lies in every `stride`-th basis state.
  [[nodiscard]] KW_ROW_INLINE Number part_of(u32 output, u32 first, u32 stride) const {
    const bool is_probability = program_.gives == RowOutputs::probabilities;
    const u32 count = is_probability ? program_.size() / program_.outputs : program_.size();
    Number sum = {};
    for (u32 k = first; k < count; k += stride) {
      const Value left = state_.psi(program_.exit[is_probability ? (output * count) + k : k]);
      const Value right = is_probability ? left : state_.product(output, k);
      sum += (left.re * right.re) + (left.im * right.im);
    }
    return sum;
  }

  KW_ROW_INLINE void read_out() {
    const RowTable& outputs = work_.call.outputs;
    if (program_.gives == RowOutputs::state) {
      for (u32 basis = team_.rank; basis < program_.size(); basis += team_.size) {
        const Value z = state_.psi(program_.exit[basis]);
        write(outputs, basis, 0, z.re);
        write(outputs, basis, 1, z.im);
      }
      return;
    }
    const bool is_shared = program_.outputs < team_.size;
    if (is_shared) {
      for (u32 k = 0; k < program_.outputs; ++k)
        team_.deposit(part_of(k, team_.rank, team_.size), numbers_.sums(k));
      team_.sync();
    }
    for (u32 k = team_.rank; k < program_.outputs; k += team_.size)
      write(outputs, k, 0, is_shared ? numbers_.total(k) : part_of(k, 0, 1));
  }

  // lambda becomes half of the derivative by psi. Each thread keeps to its own basis states.
  KW_ROW_INLINE void seed() {
    const RowTable& cotangents = work_.call.cotangents;
    if (program_.gives == RowOutputs::expectations) {
      for (u32 k = 0; k < program_.outputs; ++k) {
        const Number weight = read(cotangents, k);
        for (u32 basis = team_.rank; basis < program_.size(); basis += team_.size) {
          const Value sum = k == 0 ? Value{} : state_.lambda(program_.exit[basis]);
          const Value z = state_.product(k, basis);
          state_.set_lambda(program_.exit[basis], {sum.re + (weight * z.re), sum.im + (weight * z.im)});
        }
      }
      return;
    }
    const u32 in_outcome = program_.size() / program_.outputs;
    for (u32 basis = team_.rank; basis < program_.size(); basis += team_.size) {
      const Slot slot = program_.exit[basis];
      if (program_.gives == RowOutputs::state) {
        state_.set_lambda(slot, {read(cotangents, basis, 0) / Real{2}, read(cotangents, basis, 1) / Real{2}});
      } else {
        const Number weight = read(cotangents, basis / in_outcome);
        const Value z = state_.psi(slot);
        state_.set_lambda(slot, {weight * z.re, weight * z.im});
      }
    }
  }

  KW_ROW_INLINE void go_back() {
    seed();
    team_.sync();
    for (u32 k = program_.steps.count; k-- > 0;) {
      const Overlaps<Number> part = state_.undo(program_.steps[k], numbers_.gate(k));
      team_.deposit(part.x, numbers_.sums(3 * k));
      team_.deposit(part.y, numbers_.sums((3 * k) + 1));
      team_.deposit(part.z, numbers_.sums((3 * k) + 2));
      team_.sync();
    }
    const RowArguments& derivatives = work_.call.derivatives;
    for (u32 basis = team_.rank; program_.takes_amplitudes && basis < program_.size(); basis += team_.size) {
      const Value z = state_.lambda(program_.entry[basis]);
      write(derivatives.amplitudes, basis, 0, z.re + z.re);
      write(derivatives.amplitudes, basis, 1, z.im + z.im);
    }
    numbers_.pull_back(derivatives.inputs, work_.by_weight, rows_);
  }

  const Team& team_;
  const RowWork& work_;
  const RowView& program_;
  TeamRows<kLanes> rows_;
  RowNumbers<Team> numbers_;
  RowState<Team> state_;
};

}  // namespace ketwarp::detail
