// The operators and casts of OpenQASM 3's classical types. Integer arithmetic is exact; a result is cut to a
// width only by a cast, a store, or an operation on bits. Casts are in casts.cpp.
#pragma once

#include <compare>
#include <exception>
#include <string>
#include <utility>

#include "circuits/expansion/classical/budget.hpp"
#include "circuits/expansion/classical/datum.hpp"

namespace ketwarp::detail {

// Stops an expansion at what can only be run shot by shot. It never leaves the library.
struct NotStatic : std::exception {
  NotStatic(Position where, std::string why) : position(where), reason(std::move(why)) {}
  Position position;
  std::string reason;
};

class ClassicalArithmetic {
 public:
  ClassicalArithmetic(AngleGraph& graph, WorkBudget& budget) : graph_(&graph), budget_(&budget) {}

  [[nodiscard]] Datum unary(const Term& term, const Datum& x);
  [[nodiscard]] Datum binary(Op op, const Datum& x, const Datum& y, Position position);
  [[nodiscard]] Datum cast(const Datum& x, ClassicalType type, Position position);
  // As a gate takes it: an angle in radians, and a wide integer as a real.
  [[nodiscard]] Value to_value(const Datum& x, Position position) const;
  [[nodiscard]] bool truth(const Datum& x, Position position) const;
  // Throws NotStatic if it depends on a parameter.
  static void require_constant(const Datum& x, Position position);

 private:
  using Kind = ClassicalType::Kind;

  [[nodiscard]] Datum combine_reals(Op op, const Datum& x, const Datum& y, Position position);
  [[nodiscard]] Datum combine_integers(Op op, const Datum& x, const Datum& y, Position position);
  [[nodiscard]] Datum combine_wide(Op op, const WideInteger& x, const WideInteger& y, Position position);
  [[nodiscard]] Datum combine_angles(Op op, const Datum& x, const Datum& y, Position position);
  [[nodiscard]] Datum combine_bits(Op op, const Datum& x, const Datum& y, Position position);
  [[nodiscard]] Datum shift(Op op, const Datum& x, const Datum& y, Position position);
  [[nodiscard]] Datum rotate(Op op, const Datum& x, const Datum& y, Position position);
  [[nodiscard]] Datum join(const Datum& x, const Datum& y, Position position);
  [[nodiscard]] bool compare(Op op, const Datum& x, const Datum& y, Position position);
  [[nodiscard]] WideInteger product(const WideInteger& x, const WideInteger& y, Position position);
  void check_width(std::uint64_t bits, Position position) const;
  void require_bits(Op op, const Datum& x, Position position) const;

  [[nodiscard]] Datum wrap(const Datum& integer, ClassicalType type);
  [[nodiscard]] Datum to_integer(const Datum& x, Position position);
  [[nodiscard]] Datum to_angle(const Datum& x, ClassicalType type, Position position);
  // Pays for a few passes over a wide integer.
  void spend_on(std::size_t limbs) { budget_->spend(64 + (4 * limbs)); }

  AngleGraph* graph_;
  WorkBudget* budget_;
};

}  // namespace ketwarp::detail
