// The value of a classical expression.
#pragma once

#include <cstdint>
#include <memory>

#include "circuits/model/angles/angle_graph.hpp"
#include "circuits/model/variable.hpp"
#include "circuits/model/wide_integer.hpp"

namespace ketwarp::detail {

// Every type but `real` is held as an integer, and an angle of n bits counts turns / 2^n. Only a real or an
// angle can depend on parameters, and then `number` is a node that gives radians.
struct Datum {
  Value number = {};
  ClassicalType type = {};
  std::shared_ptr<const WideInteger> wide = {};  // In place of `number`, if 64 bits are too few.

  [[nodiscard]] static Datum of_value(const Value& value) {
    return {
        .number = value,
        .type = {.kind = value.is_integer ? ClassicalType::Kind::signed_integer : ClassicalType::Kind::real}};
  }
  [[nodiscard]] static Datum of_integer(std::int64_t integer, ClassicalType type = {}) {
    return {.number = Value::of_integer(integer), .type = type};
  }
  [[nodiscard]] static Datum of_truth(bool truth) {
    return of_integer(truth ? 1 : 0, {.kind = ClassicalType::Kind::boolean});
  }
  [[nodiscard]] static Datum of_wide(WideInteger integer, ClassicalType type = {}) {
    if (const auto narrow = integer.narrow()) return of_integer(*narrow, type);
    return {.type = type, .wide = std::make_shared<const WideInteger>(std::move(integer))};
  }

  [[nodiscard]] bool is(ClassicalType::Kind kind) const { return type.kind == kind; }
  [[nodiscard]] bool is_integer() const { return number.is_integer || wide != nullptr; }
  [[nodiscard]] bool is_zero() const { return wide == nullptr && number.real == 0; }
  [[nodiscard]] bool is_negative() const { return wide != nullptr ? wide->is_negative() : number.real < 0; }
  [[nodiscard]] WideInteger widened() const { return wide != nullptr ? *wide : WideInteger(number.integer); }
  // A plain `int`, as literals and the results of arithmetic are, has no width.
  [[nodiscard]] bool has_width() const { return type != ClassicalType{} && !is(ClassicalType::Kind::real); }
};

}  // namespace ketwarp::detail
