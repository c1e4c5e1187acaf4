#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/convert.hpp>

#include "circuits/text/characters.hpp"
#include "circuits/writers/writers.hpp"

namespace ketwarp {

WrittenCircuit write_circuit(const Circuit& circuit, CircuitFormat format, const WriteOptions& options) {
  const detail::CircuitTree& tree = detail::CircuitAccess::tree(circuit);
  const std::vector<std::string>& names = tree.parameter_names;
  detail::BoundParameters bound;
  if (options.parameters) {
    const auto is_finite = [](double value) { return std::isfinite(value); };
    if (options.parameters->size() != names.size() || !std::ranges::all_of(*options.parameters, is_finite)) {
      throw Error(ErrorKind::invalid_input,
                  fmt::format("the circuit needs {}, for its parameters: {}",
                              detail::counted(names.size(), "finite value"), detail::listed(names)));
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
                fmt::format("OpenQASM 2 has no parameters, so these need values: {}", detail::listed(names)));
  }
  return write_qasm2(tree, bound);
}

}  // namespace ketwarp
