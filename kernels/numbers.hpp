// How the table of numbers that passes read is filled from the angles, on the GPU or the host.
// Angles become turns (points on the unit circle), and each entry is made from a few turns. Multiplying
// turns, where adding angles would do, keeps a small angle from being lost beside a large one.
#pragma once

#include <cmath>

#include "kernels/body/arithmetic.hpp"

namespace ketwarp::detail {

// exp(i factor angles[slot]), or `constant` if there is no slot.
struct Turn {
  static constexpr int kConstant = -1;

  Complex<double> constant = {1, 0};
  double factor = 0;
  int slot = kConstant;

  [[nodiscard]] KW_INLINE bool is_constant() const { return slot == kConstant; }
};

// A turn that counts for the entries whose (pattern & mask) == value.
struct Ingredient {
  u32 turn = 0;
  u16 mask = 0;
  u16 value = 0;
};

enum class Combination : u8 { product, tangent, cosines, squared_cosines };

struct Recipe {
  u32 first = 0;  // ingredients
  u32 count = 0;
  u16 pattern = 0;
  Combination formula = Combination::product;
};

// A scaled rotation divides by a cosine of at least 2^-kCosineFloorBits, so it grows amplitudes by at most
// that many bits. Raising a cosine to the floor changes it by less than the type's rounding.
template <class Real>
inline constexpr int kCosineFloorBits = sizeof(Real) == sizeof(double) ? 60 : 25;

KW_INLINE Complex<double> evaluate_turn(const Turn& turn, const double* angles) {
  if (turn.is_constant()) return turn.constant;
  Complex<double> value;
  sincos(turn.factor * angles[turn.slot], &value.im, &value.re);
  return value;
}

template <class Real>
KW_INLINE double floored_cosine(Complex<double> turn) {
  constexpr double kFloor = 1.0 / static_cast<double>(u64{1} << kCosineFloorBits<Real>);
  return fabs(turn.re) < kFloor ? copysign(kFloor, turn.re) : turn.re;
}

template <class Real>
KW_INLINE Complex<Real> evaluate_recipe(const Recipe& recipe, const Ingredient* ingredients,
                                        const Complex<double>* turns) {
  Complex<double> result = {1, 0};
  KW_UNROLL_4
  for (u32 i = 0; i < recipe.count; ++i) {
    const Ingredient ingredient = ingredients[recipe.first + i];
    const Complex<double> turn = turns[ingredient.turn];
    if (recipe.formula == Combination::tangent) {
      result.re = turn.im / floored_cosine<Real>(turn);
    } else if (recipe.formula != Combination::product) {
      result.re *= floored_cosine<Real>(turn);
    } else if ((recipe.pattern & ingredient.mask) == ingredient.value) {
      result = multiply(result, turn);
    }
  }
  if (recipe.formula == Combination::squared_cosines) result.re *= result.re;
  return convert<Real>(result);
}

}  // namespace ketwarp::detail
