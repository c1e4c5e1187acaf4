// Arithmetic as OpenQASM writes it, which ketwarp JSON borrows.
#pragma once

#include <cstdint>
#include <functional>

#include "circuits/angles/formula.hpp"
#include "circuits/qasm/lexer.hpp"

namespace ketwarp::detail {

// In OpenQASM 3 alone, `^` is XOR and two integers divide as integers.
enum class Syntax : std::uint8_t { openqasm2, openqasm3, json };

// Appends what a name stands for, or returns false if it is not declared.
using NameResolver = std::function<bool(const Token& name, Formula& formula)>;

enum class Division : std::uint8_t { by_type, real };

[[nodiscard]] Formula parse_expression(Lexer& lexer, Syntax syntax, const NameResolver& resolve,
                                       Division division = Division::by_type);

// An integer too large for 64 bits becomes a real.
[[nodiscard]] Term number_term(const Lexer& lexer, const Token& number);

}  // namespace ketwarp::detail
