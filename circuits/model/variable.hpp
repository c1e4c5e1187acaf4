// OpenQASM 3's classical types, and the variables that have them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "circuits/model/angles/formula.hpp"

namespace ketwarp::detail {

struct ClassicalType {
  enum class Kind : std::uint8_t { signed_integer, unsigned_integer, bits, boolean, angle, real };
  Kind kind = Kind::signed_integer;
  int width = 0;  // 0 if none was written.

  bool operator==(const ClassicalType&) const = default;
  // Those of a variable of this type. A real has none.
  [[nodiscard]] int stored_bits() const;
  [[nodiscard]] Term cast(Position position = {}) const;
  // As OpenQASM 3 writes it: "uint[8]".
  [[nodiscard]] std::string name() const;
};

// What a cast converts to.
[[nodiscard]] ClassicalType type_of_cast(const Term& cast);

// Any classical variable but the circuit's registers. Names may repeat, as they do in different scopes.
struct Variable {
  std::string name;
  ClassicalType type = {};
  std::vector<int> dimensions = {};  // Of an array.
  // Where a shot's memory keeps it. CircuitTree::add_variable sets these.
  int first_word = 0;
  int first_real = 0;

  [[nodiscard]] int elements() const;
  [[nodiscard]] int words_per_element() const { return (type.stored_bits() + 63) / 64; }
  // An angle has a real too, in case it depends on parameters.
  [[nodiscard]] bool has_reals() const { return type.kind >= ClassicalType::Kind::angle; }
};

}  // namespace ketwarp::detail
