#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/convert.hpp>

#include "circuits/expansion/dynamic/interpreter.hpp"
#include "circuits/formats/writers/writers.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp {
namespace {

using namespace detail;

// The text of a circuit that was built to be a loop's body could not be read back.
void refuse_stray_jumps(const CircuitTree& tree) {
  for (std::vector<const Block*> blocks = {&tree.body}; !blocks.empty();) {
    const Block& block = *blocks.back();
    blocks.pop_back();
    for (const Statement& statement : block) {
      const auto* jump = std::get_if<Jump>(&statement.action);
      if (jump != nullptr && jump->kind != Jump::Kind::end) tree.sources.fail(statement.position, kStrayJump);
      if (std::holds_alternative<Branch>(statement.action))
        std::ranges::copy(inner_blocks(statement), std::back_inserter(blocks));
    }
  }
}

}  // namespace

WrittenCircuit write_circuit(const Circuit& circuit, CircuitFormat format, const WriteOptions& options) {
  const CircuitTree& tree = CircuitAccess::tree(circuit);
  refuse_stray_jumps(tree);
  const std::vector<std::string>& names = tree.parameter_names;
  BoundParameters bound;
  if (options.parameters) {
    const auto is_finite = [](double value) { return std::isfinite(value); };
    if (options.parameters->size() != names.size() || !std::ranges::all_of(*options.parameters, is_finite)) {
      throw Error(ErrorKind::invalid_input,
                  fmt::format("the circuit needs {}, for its parameters: {}",
                              counted(names.size(), "finite value"), listed(names)));
    }
    bound = *options.parameters;
  }
  if (format == CircuitFormat::json) return write_json(tree, bound);
  if (format == CircuitFormat::openqasm3) {
    std::optional<WrittenCircuit> simple = write_simple_qasm3(tree, bound);
    return simple ? std::move(*simple) : write_qasm3_program(tree, bound);
  }
  if (!bound && !names.empty()) {
    throw Error(ErrorKind::unsupported,
                fmt::format("OpenQASM 2 has no parameters, so these need values: {}", listed(names)));
  }
  return write_qasm2(tree, bound);
}

}  // namespace ketwarp
