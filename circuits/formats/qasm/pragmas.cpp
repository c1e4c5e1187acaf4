// Pragmas and annotations. Two of Braket's change the circuit.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/qasm/braket_noise.hpp"
#include "circuits/formats/qasm/parser.hpp"
#include "circuits/model/builder.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

// Removes the first word from `text`.
std::string_view take_word(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of("# \t"), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(" \t(;"));
  text.remove_prefix(word.size());
  return word;
}

// 1, -0.5im, 0.5 + -0.5im
HostComplex parse_complex(Lexer& lexer) {
  HostComplex sum = 0;
  do {
    double sign = 1;
    while (lexer.at("+") || lexer.at("-")) sign = lexer.take().text == "-" ? -sign : sign;
    const Term term = number_term(lexer, lexer.expect(Token::Kind::number, "a number"));
    const double number = sign * (term.op == Op::integer ? static_cast<double>(term.integer) : term.real);
    sum += lexer.accept("im") ? HostComplex(0, number) : number;
  } while (lexer.at("+") || lexer.at("-"));
  return sum;
}

Matrix parse_matrix(Lexer& lexer) {
  const Position start = lexer.peek().position;
  Matrix matrix;
  std::vector<std::size_t> lengths;
  lexer.expect("[");
  do {
    lexer.expect("[");
    const std::size_t before = matrix.entries.size();
    do {
      matrix.entries.push_back(parse_complex(lexer));
    } while (lexer.accept(","));
    lengths.push_back(matrix.entries.size() - before);
    lexer.expect("]");
  } while (lexer.accept(","));
  lexer.expect("]");
  matrix.order = lengths.size();
  if (std::ranges::count(lengths, matrix.order) != std::ssize(lengths))
    lexer.fail(start, "the matrix must be square");
  if (matrix.order > std::size_t{1} << static_cast<unsigned>(kMaxDenseQubits))
    lexer.fail(start, fmt::format("a matrix takes at most {} qubits", kMaxDenseQubits),
               ErrorKind::unsupported);
  return matrix;
}

}  // namespace

// The specification lets a tool pass over those it does not know.
void QasmParser::parse_directive(Block& block) {
  const Token start = lexer_.peek();
  Lexer after = lexer_;
  const std::string_view line = after.take_line();
  std::string_view rest = line;
  const bool is_pragma = take_word(rest) == "pragma";
  if (!is_pragma && start.text != "@") fail(start, "unexpected character '#': a comment starts with //");
  if (!is_pragma || take_word(rest) != "braket") {
    tree_->warn(start.position, fmt::format("{} is ignored", in_quotes(line)),
                is_pragma ? "pragma" : "annotation");
    lexer_ = after;
    return;
  }
  uses_braket_ = true;
  const std::string_view kind = take_word(rest);
  if (kind == "result") {
    tree_->warn(start.position,
                "'#pragma braket result' is ignored: results are chosen when the circuit is run");
  } else if (kind == "noise" || kind == "unitary") {
    Position position = start.position;
    position.offset += static_cast<std::uint32_t>(line.size() - rest.size());
    lexer_ = Lexer(tree_->sources, rest, position, true);
    in_pragma_ = true;
    block.push_back(kind == "noise" ? parse_braket_noise(start) : parse_braket_unitary(start));
    in_pragma_ = false;
  } else if (kind != "verbatim") {
    fail(start, fmt::format("'#pragma braket {}' is not supported", printable(kind)), ErrorKind::unsupported);
  }
  lexer_ = after;
}

Statement QasmParser::parse_braket_unitary(const Token& start) {
  lexer_.expect("(");
  std::vector<Matrix> matrices = {parse_matrix(lexer_)};
  lexer_.expect(")");
  mend_rounding(matrices);
  GateCall call;
  call.operands = parse_braket_qubits();
  call.callee = keep_unitary(*tree_, std::move(matrices[0].entries), call.operands.size(), start.position);
  return {.action = std::move(call), .position = start.position};
}

Statement QasmParser::parse_braket_noise(const Token& start) {
  if (!defining_.empty())
    fail(start, fmt::format("noise cannot appear in the body of gate {}", in_quotes(defining_)));
  const Token name = lexer_.expect(Token::Kind::name, "a channel");
  std::vector<Matrix> kraus;
  std::vector<double> numbers;
  lexer_.expect("(");
  do {
    const Token first = lexer_.peek();
    if (name.text == "kraus") {
      kraus.push_back(parse_matrix(lexer_));
      if (kraus.back().order != kraus.front().order) fail(first, "the Kraus matrices differ in size");
    } else if (const std::optional<Value> value = constant_value(parse_formula(Division::real))) {
      numbers.push_back(value->real);
    } else {
      fail(first, "noise that depends on a parameter or a variable is not supported", ErrorKind::unsupported);
    }
  } while (lexer_.accept(","));
  lexer_.expect(")");
  try {
    if (kraus.empty()) kraus = braket_channel(name.text, numbers);
  } catch (const Error& error) {
    fail(name, error.what(), error.kind());
  }
  mend_rounding(kraus);
  return make_channel(*tree_, std::move(kraus), parse_braket_qubits(), start.position);
}

// Single ones, and reversed: the first that Braket names is the highest bit of a matrix's indices.
std::vector<Operand> QasmParser::parse_braket_qubits() {
  std::vector<Operand> qubits;
  do {
    const Operand operand = parse_qubits();
    if (operand.is_single()) {
      qubits.push_back(operand);
      continue;
    }
    const auto size = static_cast<int>(tree_->wire_lists[operand.list].wires.size());
    if (operand.selection.kind != Selection::Kind::all || size == 0 || size > kMaxDenseQubits)
      lexer_.fail(operand.position, "a pragma takes single qubits, such as q[0], q[1]");
    for (int k = 0; k < size; ++k)
      qubits.push_back({.list = operand.list, .index = k, .position = operand.position});
  } while (lexer_.accept(","));
  lexer_.accept(";");
  if (!lexer_.at(Token::Kind::end)) lexer_.fail_expecting("the end of the line");
  std::ranges::reverse(qubits);
  return qubits;
}

}  // namespace ketwarp::detail
