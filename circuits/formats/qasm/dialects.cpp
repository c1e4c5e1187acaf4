#include "circuits/formats/qasm/dialects.hpp"

#include <string>

#include "circuits/formats/qasm/lexer.hpp"
#include "circuits/model/gates/gate_table.hpp"

namespace ketwarp::detail {
namespace {

// `words` starts and ends with a space.
bool has_word(std::string_view words, std::string_view word) {
  return words.find(std::string(" ").append(word).append(" ")) != std::string_view::npos;
}

// NOLINTNEXTLINE(misc-no-recursion): the parser bounds the nesting of blocks.
void replace_gate(Block& block, int old_index, int new_index) {
  for (Statement& statement : block) {
    for (Block* inner : inner_blocks(statement)) replace_gate(*inner, old_index, new_index);
    auto* call = std::get_if<GateCall>(&statement.action);
    if (call != nullptr && call->callee.kind == Callee::Kind::table && call->callee.index == old_index) {
      call->callee.index = new_index;
    }
  }
}

}  // namespace

std::string_view standard_header_named(std::string_view file) {
  std::string_view stem = file.substr(file.find_last_of("/\\") + 1);
  if (stem.ends_with(".inc") || stem.ends_with(".qasm")) stem = stem.substr(0, stem.rfind('.'));
  if (stem == "qelib1") return "qelib1.inc";
  if (stem == "stdgates") return "stdgates.inc";
  if (stem == "hqslib1" || stem == "hqslib1_dev") return "hqslib1.inc";
  return stem == "braket_gates" ? kBraketHeader : "";
}

bool is_never_read(std::string_view file) {
  return file == "qelib1.inc" || file == "stdgates.inc" || file == "hqslib1.inc" || file == "hqslib1_dev.inc";
}

bool header_defines(std::string_view header, std::string_view gate) {
  // Files written for the original qelib1.inc define swap, sx, rzz and Qiskit's other additions themselves.
  if (header == "qelib1.inc") {
    return has_word(" u3 u2 u1 cx id x y z h s sdg t tdg rx ry rz cz cy ch ccx crz cu1 cu3 ", gate);
  }
  return header == "stdgates.inc" && has_word(
                                         " p x y z h s sdg t tdg sx rx ry rz cx cy cz cp crx cry crz ch swap "
                                         "ccx cswap cu CX phase cphase id u1 u2 u3 ",
                                         gate);
}

bool is_braket_gate(std::string_view name) {
  return has_word(
      " i h x y z s si t ti v vi rx ry rz phaseshift prx gpi gpi2 cnot cy cz cv swap iswap pswap xy xx yy zz "
      "ecr ms cphaseshift cphaseshift00 cphaseshift01 cphaseshift10 ccnot cswap ",
      name);
}

void use_braket_u(CircuitTree& tree) {
  const int standard = gate_index("U", Dialect::openqasm3);
  const int braket = gate_index("u");
  replace_gate(tree.body, standard, braket);
  for (GateDefinition& definition : tree.definitions) replace_gate(definition.body, standard, braket);
  for (Subroutine& subroutine : tree.subroutines) replace_gate(subroutine.body, standard, braket);
}

int guess_version(const SourceSet& sources, int source) {
  const std::string_view text = sources.text(source);
  if (text.find("qreg") == std::string_view::npos && text.find("qelib1.inc") == std::string_view::npos)
    return 3;
  // By tokens, since the words may be in a comment or part of a name.
  for (Lexer lexer(sources, source); !lexer.at(Token::Kind::end);) {
    if (lexer.at("qreg") || lexer.at("\"qelib1.inc\"") || lexer.at("'qelib1.inc'")) return 2;
    if (lexer.at("#") || lexer.at("pragma")) {
      lexer.take_line();
    } else {
      lexer.take();
    }
  }
  return 3;
}

}  // namespace ketwarp::detail
