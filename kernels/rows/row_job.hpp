// A team's whole job.
#pragma once

#include "kernels/rows/row_numbers.hpp"
#include "kernels/rows/row_observables.hpp"

namespace ketwarp::detail {

// What all teams of a call share.
struct RowWork {
  RowView program;
  RowWorkspace layout;
  RowCall call;
  double* by_weight = nullptr;  // [weight][row], on the way back
  // For each team, its parameters and then its final state. A call forward writes them, and a call back takes
  // the state where the parameters are still those.
  u8* kept = nullptr;
};

[[nodiscard]] KW_INLINE u64 kept_bytes(const RowView& program, u64 real_bytes, u64 lanes) {
  return lanes *
         ((sizeof(double) * ((program.parameters.count + 1) & ~1U)) + (2 * real_bytes * program.size()));
}

template <class Team>
class RowJob {
 public:
  using Real = typename Team::Real;
  using Number = typename Team::Number;
  using Value = Amplitude<Number>;
  using Observables = RowObservables<Team>;
  static constexpr int kLanes = Team::kLanes;

  // `vectors` has room for psi and, on the way back, for lambda.
  KW_ROW_INLINE RowJob(const Team& team, const RowWork& work, u8* workspace, Value* vectors, u64 first_row)
      : team_(team),
        work_(work),
        program_(work.program),
        rows_{first_row, work.call.rows},
        numbers_(team, work.program, work.layout, workspace),
        state_(team, work.program, vectors) {}

  // All of the team's threads call it. Says whether this thread met only finite numbers. Without the way
  // back, it takes half the registers.
  template <bool kMayGoBack = true>
  KW_ROW_INLINE bool run() {
    const RowCall& call = work_.call;
    if (program_.gives == RowOutputs::angles) return pass_angles();
    numbers_.bind(call.at, rows_);
    if (!(kMayGoBack && call.goes_back && recall())) {
      start();
      for (u32 k = 0; k < program_.trips.count; ++k) state_.apply(program_.trips[k], numbers_.gates());
    }
    team_.sync();
    if (!call.goes_back && work_.kept != nullptr && rows_.has(0)) keep();
    if (call.outputs.data != nullptr) {
      read_out();
      team_.sync();
    }
    if (kMayGoBack && call.goes_back) {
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

  [[nodiscard]] KW_ROW_INLINE Value* kept_state() const {
    return reinterpret_cast<Value*>(
               work_.kept + (((rows_[0] / kLanes) + 1) * kept_bytes(program_, sizeof(Real), kLanes))) -
           program_.size();
  }
  [[nodiscard]] KW_ROW_INLINE double* kept_parameters() const {
    return reinterpret_cast<double*>(kept_state()) - (program_.parameters.count * kLanes);
  }

  KW_ROW_INLINE void keep() {
    double* const parameters = kept_parameters();
    Value* const state = kept_state();
    for (u32 k = team_.rank; k < program_.parameters.count * kLanes; k += team_.size)
      parameters[k] = numbers_.values()[k];
    for (u32 k = team_.rank; k < program_.size(); k += team_.size)
      state[k] = state_.psi({static_cast<u16>(k)});
  }

  KW_ROW_INLINE bool recall() {
    if (work_.kept == nullptr) return false;
    const double* const parameters = kept_parameters();
    const Value* const state = kept_state();
    bool is_same = true;
    for (u32 k = team_.rank; k < program_.parameters.count * kLanes; k += team_.size)
      is_same &= parameters[k] == numbers_.values()[k];
    if (!team_.all(is_same)) return false;
    KW_UNROLL_4
    for (u32 k = team_.rank; k < program_.size(); k += team_.size)
      state_.set_psi({static_cast<u16>(k)}, state[k]);
    return true;
  }

  KW_ROW_INLINE bool pass_angles() {
    const RowCall& call = work_.call;
    numbers_.compute_values(call.at, rows_);
    for (u32 k = team_.rank; k < program_.outputs; k += team_.size) {
      for (int lane = 0; lane < kLanes && rows_.has(lane) && call.outputs.data != nullptr; ++lane)
        call.outputs.set(rows_[lane], k, 0, numbers_.angle(k, lane));
    }
    if (call.goes_back) {
      numbers_.gather(call.cotangents, rows_);
      numbers_.pull_back(call.derivatives.inputs, work_.by_weight, rows_);
    }
    team_.sync();
    return numbers_.is_finite();
  }

  // The part of a probability that lies in every `stride`-th of its basis states.
  [[nodiscard]] KW_ROW_INLINE Number part_of(u32 outcome, u32 first, u32 stride) const {
    const u32 count = program_.size() / program_.outputs;
    Number sum = {};
    for (u32 k = first; k < count; k += stride) {
      const Value z = state_.psi(program_.exit[(outcome * count) + k]);
      sum += (z.re * z.re) + (z.im * z.im);
    }
    return sum;
  }

  KW_ROW_INLINE void sum_expectations() {
    for (u32 first = 0; first < program_.size(); first += Observables::kAtOnce * team_.size) {
      const Observables observables(team_, program_, state_, first + team_.rank);
      for (u32 k = 0; k < program_.outputs; ++k) {
        Number part = observables.part_of(k);
        if (first != 0 && team_.rank < team_.parts) part += numbers_.sums(k)[team_.rank];
        if (first != 0) team_.sync();
        team_.deposit(part, numbers_.sums(k));
      }
      team_.sync();
    }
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
    const bool is_shared = program_.gives == RowOutputs::expectations || program_.outputs < team_.size;
    if (program_.gives == RowOutputs::expectations) {
      sum_expectations();
    } else if (is_shared) {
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
      Number* const weights = numbers_.sums(0);
      for (u32 k = team_.rank; k < program_.outputs; k += team_.size) weights[k] = read(cotangents, k);
      team_.sync();
      for (u32 first = team_.rank; first < program_.size(); first += Observables::kAtOnce * team_.size)
        Observables(team_, program_, state_, first).seed(weights);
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
    for (u32 k = program_.trips.count; k-- > 0;)
      state_.undo(program_.trips[k], numbers_.gates(), numbers_.sums(0));
    team_.sync();
    const RowArguments& derivatives = work_.call.derivatives;
    for (u32 basis = team_.rank; program_.takes_amplitudes && basis < program_.size(); basis += team_.size) {
      const Value z = state_.lambda(program_.entry[basis]);
      write(derivatives.amplitudes, basis, 0, z.re + z.re);
      write(derivatives.amplitudes, basis, 1, z.im + z.im);
    }
    numbers_.gather_overlaps();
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
