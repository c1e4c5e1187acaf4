// From the arguments of a team's rows to each step's gate, and from each step's overlaps to the derivatives.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/rows/row_state.hpp"

namespace ketwarp::detail {

// Where a team keeps these numbers, in bytes from the start of its workspace.
struct RowWorkspace {
  u64 values = 0;
  u64 adjoints = 0;
  u64 turns = 0;
  u64 gates = 0;
  u64 slopes = 0;
  u64 sums = 0;  // for the outputs, and later for the overlaps
  u64 bytes = 0;

  RowWorkspace(const RowView& program, u64 real_bytes, u64 lanes, u64 parts) {
    const u64 alignment = lanes == 1 ? 16 : 64;
    const auto take = [&](u64 size) {
      const u64 start = bytes;
      bytes += (size + alignment) / alignment * alignment;
      return start;
    };
    const u64 number = real_bytes * lanes;
    values = take(sizeof(double) * lanes * (program.first_uses.count - 1));
    adjoints = take(sizeof(double) * lanes * (program.first_uses.count - 1));
    if (program.gives == RowOutputs::angles) return;
    turns = take(2 * number * program.angles.count);
    gates = take(4 * number * program.steps.count);
    slopes = take(number * program.factors.count);
    sums = take(number * parts * std::max<u64>(u64{3} * program.steps.count, program.outputs));
  }
};

// The rows of a team. Lanes beyond the call's end repeat its last row, and write nothing.
template <int Lanes>
struct TeamRows {
  u64 first = 0;
  u64 end = 0;

  [[nodiscard]] KW_ROW_INLINE bool has(int lane) const { return first + lane < end; }
  [[nodiscard]] KW_ROW_INLINE u64 operator[](int lane) const { return has(lane) ? first + lane : end - 1; }
};

template <class Team>
class RowNumbers {
 public:
  using Real = typename Team::Real;
  using Number = typename Team::Number;
  static constexpr int kLanes = Team::kLanes;

  KW_ROW_INLINE RowNumbers(const Team& team, const RowView& program, const RowWorkspace& layout,
                           u8* workspace)
      : team_(team),
        program_(program),
        values_(reinterpret_cast<double*>(workspace + layout.values)),
        adjoints_(reinterpret_cast<double*>(workspace + layout.adjoints)),
        turns_(reinterpret_cast<Amplitude<Number>*>(workspace + layout.turns)),
        gates_(reinterpret_cast<Quaternion<Number>*>(workspace + layout.gates)),
        slopes_(reinterpret_cast<Number*>(workspace + layout.slopes)),
        sums_(reinterpret_cast<Number*>(workspace + layout.sums)) {}

  KW_ROW_INLINE static Real& lane_of(Number& number, int lane) {
    return reinterpret_cast<Real*>(&number)[lane];
  }

  // Of all that this thread has checked.
  [[nodiscard]] KW_ROW_INLINE bool is_finite() const { return is_finite_; }
  KW_ROW_INLINE double checked(double value) {
    is_finite_ &= std::isfinite(value);
    return value;
  }

  [[nodiscard]] KW_ROW_INLINE const double* values() const { return values_; }
  [[nodiscard]] KW_ROW_INLINE const Quaternion<Number>* gates() const { return gates_; }
  [[nodiscard]] KW_ROW_INLINE double angle(u32 k, int lane) {
    return checked(values_[(program_.angles[k].value * kLanes) + lane] * program_.angles[k].factor);
  }
  [[nodiscard]] KW_ROW_INLINE Number* sums(u32 which) const { return sums_ + (which * team_.parts); }
  [[nodiscard]] KW_ROW_INLINE Number total(u32 which) const {
    Number sum = sums(which)[0];
    for (u32 part = 1; part < team_.parts; ++part) sum += sums(which)[part];
    return sum;
  }

  // Waits for the team at its end.
  KW_ROW_INLINE void compute_values(const RowArguments& at, const TeamRows<kLanes>& rows) {
    read_parameters(at, rows);
    team_.sync();
    if (program_.operations.count != 0) {
      if (team_.rank == 0) run_operations();
      team_.sync();
    }
  }

  // Waits for the team between its stages, but not at the end. So do the next three.
  KW_ROW_INLINE void bind(const RowArguments& at, const TeamRows<kLanes>& rows) {
    compute_values(at, rows);
    for (u32 k = team_.rank; k < program_.angles.count; k += team_.size) take_sines(k);
    team_.sync();
    for (u32 k = team_.rank; k < program_.steps.count; k += team_.size) {
      const RowStep step = program_.steps[k];
      Quaternion<Number> product = factor(step.first_factor);
      for (u32 f = step.first_factor + 1; f < step.end_factor; ++f) product = factor(f) * product;
      gates_[k] = product;
    }
  }

  // The derivative by each value, from step k's overlaps, which are the sums from 3k on.
  KW_ROW_INLINE void gather_overlaps() {
    for (u32 k = team_.rank; k < program_.steps.count; k += team_.size) take_slopes(k);
    team_.sync();
    for (u32 value = team_.rank; value + 1 < program_.first_uses.count; value += team_.size) {
      Number sum = {};
      for (u32 use = program_.first_uses[value]; use < program_.first_uses[value + 1]; ++use)
        sum += slopes_[program_.uses[use]];
      for (int lane = 0; lane < kLanes; ++lane) adjoints_[(value * kLanes) + lane] = lane_of(sum, lane);
    }
  }

  // The same from the derivatives by the angles, for a program that gives those.
  KW_ROW_INLINE void gather(const RowTable& by_angle, const TeamRows<kLanes>& rows) {
    for (u32 value = team_.rank; value + 1 < program_.first_uses.count; value += team_.size) {
      for (int lane = 0; lane < kLanes; ++lane) {
        double sum = 0;
        for (u32 use = program_.first_uses[value]; use < program_.first_uses[value + 1]; ++use)
          sum += checked(by_angle.get(rows[lane], program_.uses[use])) *
                 program_.angles[program_.uses[use]].factor;
        adjoints_[(value * kLanes) + lane] = sum;
      }
    }
  }

  // From those to the derivatives by the parameters. `by_weight` is [weight][row].
  KW_ROW_INLINE void pull_back(const RowTable& by_input, double* by_weight, const TeamRows<kLanes>& rows) {
    team_.sync();
    if (program_.operations.count != 0) {
      if (team_.rank == 0) reverse_operations();
      team_.sync();
    }
    for (u32 k = team_.rank; k < program_.parameters.count; k += team_.size) {
      const RowParameter parameter = program_.parameters[k];
      for (int lane = 0; lane < kLanes && rows.has(lane); ++lane) {
        const double derivative = checked(adjoints_[(k * kLanes) + lane]);
        if (parameter.is_weight) {
          by_weight[(parameter.column * rows.end) + rows[lane]] = derivative;
        } else {
          by_input.set(rows[lane], parameter.column, 0, derivative);
        }
      }
    }
  }

 private:
  [[nodiscard]] KW_ROW_INLINE u32 first_result() const {
    return program_.parameters.count + program_.constants.count;
  }

  KW_ROW_INLINE void read_parameters(const RowArguments& at, const TeamRows<kLanes>& rows) {
    u64 groups[kLanes];
    for (int lane = 0; lane < kLanes; ++lane) groups[lane] = rows[lane] / at.rows_in_group;
    for (u32 k = team_.rank; k < first_result(); k += team_.size) {
      double* const own = values_ + (k * kLanes);
      if (k >= program_.parameters.count) {
        for (int lane = 0; lane < kLanes; ++lane)
          own[lane] = program_.constants[k - program_.parameters.count];
        continue;
      }
      const RowParameter parameter = program_.parameters[k];
      for (int lane = 0; lane < kLanes; ++lane) {
        own[lane] = checked(parameter.is_weight ? at.weights.get(groups[lane], parameter.column)
                                                : at.inputs.get(rows[lane], parameter.column));
      }
    }
  }

  KW_ROW_INLINE void run_operations() {
    for (u32 k = 0; k < program_.operations.count; ++k) {
      const RowOperation step = program_.operations[k];
      for (int lane = 0; lane < kLanes; ++lane) {
        double* const own = values_ + lane;
        own[(first_result() + k) * kLanes] =
            checked(compute(step.op, own[step.x * kLanes], own[step.y * kLanes]));
      }
    }
  }

  KW_ROW_INLINE void reverse_operations() {
    for (u32 k = program_.operations.count; k-- > 0;) {
      const RowOperation step = program_.operations[k];
      const u32 result = (first_result() + k) * kLanes;
      for (int lane = 0; lane < kLanes; ++lane) {
        const double* const own = values_ + lane;
        const Slopes by = slopes(step.op, own[step.x * kLanes], own[step.y * kLanes], own[result]);
        adjoints_[(step.x * kLanes) + lane] += adjoints_[result + lane] * by.by_x;
        adjoints_[(step.y * kLanes) + lane] += adjoints_[result + lane] * by.by_y;
      }
    }
  }

  KW_ROW_INLINE void take_sines(u32 k) {
    const double* const own = values_ + (program_.angles[k].value * kLanes);
    double cosine = 0;
    double sine = 0;
    for (int lane = 0; lane < kLanes; ++lane) {
      // A weight is the same in all lanes.
      if (lane == 0 || own[lane] != own[lane - 1]) sincos(angle(k, lane) / 2, &sine, &cosine);
      lane_of(turns_[k].re, lane) = static_cast<Real>(cosine);
      lane_of(turns_[k].im, lane) = static_cast<Real>(sine);
    }
  }

  [[nodiscard]] KW_ROW_INLINE Quaternion<Number> factor(u32 k) const {
    const RowFactor& own = program_.factors[k];
    const bool is_constant = own.angle == RowFactor::kConstant;
    const Number one = Number{} + Real{1};
    const Number cosine = is_constant ? one * static_cast<Real>(own.value.w) : turns_[own.angle].re;
    const Number sine = is_constant ? one : turns_[own.angle].im;
    return {cosine, sine * static_cast<Real>(own.value.x), sine * static_cast<Real>(own.value.y),
            sine * static_cast<Real>(own.value.z)};
  }

  KW_ROW_INLINE void take_slopes(u32 k) {
    const RowStep step = program_.steps[k];
    Overlaps<Number> after = {total(3 * k), total((3 * k) + 1), total((3 * k) + 2)};
    for (u32 f = step.end_factor; f-- > step.first_factor;) {
      const RowFactor& own = program_.factors[f];
      if (own.angle != RowFactor::kConstant) {
        const double scale = program_.angles[own.angle].factor;
        slopes_[f] = (after.x * static_cast<Real>(own.value.x * scale)) +
                     (after.y * static_cast<Real>(own.value.y * scale)) +
                     (after.z * static_cast<Real>(own.value.z * scale));
      }
      if (f != step.first_factor) after = before(factor(f), after);
    }
  }

  const Team& team_;
  const RowView& program_;
  double* values_;  // [value][lane]
  double* adjoints_;
  Amplitude<Number>* turns_;  // the cosine and sine of half of each angle
  Quaternion<Number>* gates_;
  Number* slopes_;  // by each variable factor's value
  Number* sums_;
  bool is_finite_ = true;
};

}  // namespace ketwarp::detail
