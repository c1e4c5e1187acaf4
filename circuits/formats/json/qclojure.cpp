#include "circuits/formats/json/qclojure.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include <utility>

#include <fmt/core.h>

#include "circuits/model/builder.hpp"
#include "circuits/model/gates/gate_table.hpp"
#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp::detail {
namespace {

constexpr std::string_view kExport = "a QClojure circuit";
constexpr std::string_view kExportedOperation = "an operation";
constexpr std::string_view kBlockade = "rydberg-blockade";
constexpr std::string_view kMeasure = "measure";

using Keys = std::array<std::string_view, 3>;
constexpr Keys kTarget = {"target"};
constexpr Keys kControlled = {"control", "target"};
constexpr Keys kPair = {"qubit1", "qubit2"};
constexpr Keys kEveryQubit = {};

struct QClojureGate {
  std::array<std::string_view, 4> names;
  std::string_view gate;   // Of the table.
  Keys qubits;             // In the order of the gate's operands.
  bool half_turn = false;  // A rotation whose angle is pi, and is not given.
};

constexpr auto kGates = std::to_array<QClojureGate>({
    {{"i", "id"}, "id", kTarget},
    {{"x", "not", "bit-flip"}, "x", kTarget},
    {{"y"}, "y", kTarget},
    {{"z", "phase-flip"}, "z", kTarget},
    {{"h"}, "h", kTarget},
    {{"s"}, "s", kTarget},
    {{"s-dag", "sdg", "si"}, "sdg", kTarget},
    {{"t"}, "t", kTarget},
    {{"t-dag", "tdg", "ti"}, "tdg", kTarget},
    {{"rx"}, "rx", kTarget},
    {{"ry"}, "ry", kTarget},
    {{"rz"}, "rz", kTarget},
    {{"phase", "p", "u1", "phaseshift"}, "p", kTarget},
    {{"cnot", "cx"}, "cx", kControlled},
    {{"cy"}, "cy", kControlled},
    {{"cz", "rydberg-cz"}, "cz", kControlled},
    {{"crx"}, "crx", kControlled},
    {{"cry"}, "cry", kControlled},
    {{"crz"}, "crz", kControlled},
    {{"rydberg-cphase"}, "cp", kControlled},
    {{"swap"}, "swap", kPair},
    {{"iswap"}, "iswap", kPair},
    {{"toffoli", "ccx", "ccnot"}, "ccx", {"control1", "control2", "target"}},
    {{"fredkin", "cswap"}, "cswap", {"control", "target1", "target2"}},
    {{"global-h"}, "h", kEveryQubit},
    {{"global-x"}, "rx", kEveryQubit, true},
    {{"global-y"}, "ry", kEveryQubit, true},
    {{"global-z"}, "rz", kEveryQubit, true},
    {{"global-rx"}, "rx", kEveryQubit},
    {{"global-ry"}, "ry", kEveryQubit},
    {{"global-rz"}, "rz", kEveryQubit},
});

Formula constant(double value) { return {{.op = Op::real, .real = value}}; }

// Narrow, so that a number or a formula in quotes is an error and no parameter.
bool is_parameter_name(std::string_view name) {
  return !name.empty() && !is_digit(name.front()) && name != "pi" &&
         std::ranges::all_of(name, [](char c) { return is_letter(c) || is_digit(c) || c == '_'; });
}

class QClojureReader {
 public:
  explicit QClojureReader(CircuitTree& tree) : tree_(&tree) {}

  void read(const JsonValue& operation) {
    operation.check_keys({"operation-type", "operation-params"}, kExportedOperation);
    const JsonValue type = operation.at("operation-type", kExportedOperation);
    name_ = type.string("operation-type");
    role_ = in_quotes(name_);
    position_ = type.position();
    const auto has_name = [&](const QClojureGate& gate) {
      return !name_.empty() && std::ranges::count(gate.names, name_) > 0;
    };
    if (const auto* gate = std::ranges::find_if(kGates, has_name); gate != kGates.end()) {
      read_gate(*gate, operation);
    } else if (name_ == kBlockade) {
      read_blockade(operation.at("operation-params", role_));
    } else if (name_ == kMeasure) {
      read_measurement(operation.at("operation-params", role_));
    } else {
      refuse_name(type);
    }
  }

 private:
  // QClojure's qubit 0 is the most significant bit of an index, and ketwarp's the least. Nothing else
  // knows that.
  [[nodiscard]] std::vector<Operand> mirrored(const std::vector<JsonValue>& values) const {
    std::vector<Operand> qubits;
    qubits.reserve(values.size());
    for (const JsonValue& value : values)
      qubits.push_back({.index = value.integer("a qubit"), .position = value.position()});
    check_qubits(*tree_, qubits, name_);  // While they have the file's numbers.
    for (Operand& qubit : qubits) qubit.index = tree_->qubits - 1 - qubit.index;
    return qubits;
  }

  [[nodiscard]] std::vector<Operand> listed_qubits(const JsonValue& parameters, std::string_view key) const {
    const JsonValue list = parameters.at(key, role_);
    std::vector<Operand> qubits = mirrored(list.items(key));
    if (qubits.empty()) list.fail(fmt::format("{} needs at least 1 qubit", role_));
    return qubits;
  }

  // QClojure writes only numbers. A name is ketwarp's addition, so that a loop can send angles alone.
  [[nodiscard]] Formula angle(const JsonValue& parameters) const {
    const JsonValue given = parameters.at("angle", role_);
    if (!given.is(JsonNode::Kind::string)) return constant(given.number("angle"));
    const std::string_view name = given.string("angle");
    if (!is_parameter_name(name))
      given.fail(fmt::format("an angle is a number or a parameter's name, not {}", in_quotes(name)));
    return {{.op = Op::parameter, .position = given.position(), .integer = tree_->parameter(name)}};
  }

  void read_gate(const QClojureGate& gate, const JsonValue& operation) {
    const bool takes_angle = !gate.half_turn && !gate_table()[gate_index(gate.gate)].parameters.empty();
    const bool is_global = gate.qubits == kEveryQubit;
    CallArguments arguments = {.position = position_};
    if (gate.half_turn) arguments.angles.push_back(constant(std::numbers::pi));
    const std::optional<JsonValue> given = operation.find("operation-params", role_);
    if (takes_angle || !is_global || (given && !given->is(JsonNode::Kind::null))) {
      const JsonValue parameters = operation.at("operation-params", role_);
      std::vector<std::string_view> keys(gate.qubits.begin(), std::ranges::find(gate.qubits, ""));
      std::vector<JsonValue> qubits;
      qubits.reserve(keys.size());
      for (const std::string_view key : keys) qubits.push_back(parameters.at(key, role_));
      arguments.qubits = mirrored(qubits);
      if (takes_angle) {
        arguments.angles.push_back(angle(parameters));
        keys.emplace_back("angle");
      }
      parameters.check_keys(keys, role_);
    }
    if (!is_global) {
      add_gate(*tree_, gate.gate, std::move(arguments));
      return;
    }
    spend(tree_->qubits);
    for (int qubit = tree_->qubits; qubit-- > 0;) {
      arguments.qubits = {{.index = qubit, .position = position_}};
      add_gate(*tree_, gate.gate, arguments);
    }
  }

  // A phase where exactly one of the qubits is 1.
  void read_blockade(const JsonValue& parameters) {
    parameters.check_keys({"qubit-indices", "angle"}, role_);
    const std::vector<Operand> qubits = listed_qubits(parameters, "qubit-indices");
    spend(qubits.size() * qubits.size());
    for (std::ptrdiff_t k = 0; k < std::ssize(qubits); ++k) {
      std::vector<Operand> others = qubits;
      others.erase(others.begin() + k);
      add_gate(*tree_, "p",
               {.qubits = {qubits[k]},
                .angles = {angle(parameters)},
                .negative_controls = std::move(others),
                .position = position_});
    }
  }

  void read_measurement(const JsonValue& parameters) {
    parameters.check_keys({"measurement-qubits"}, role_);
    if (tree_->bits == 0) tree_->add_classical_register("c", tree_->qubits, position_);
    for (const Operand& qubit : listed_qubits(parameters, "measurement-qubits"))
      add_measurement(*tree_, qubit, qubit, position_);
  }

  // A few bytes of these operations stand for many operands.
  void spend(std::uint64_t operands) {
    operands_ += operands;
    if (operands_ <= kMaxOperands) return;
    tree_->sources.fail(position_,
                        fmt::format("the circuit is too large: {} takes its global and blockade operations "
                                    "past {} operands",
                                    role_, kMaxOperands),
                        ErrorKind::unsupported);
  }

  [[noreturn]] void refuse_name(const JsonValue& type) const {
    if (name_ == "controlled")
      type.fail("QClojure's 'controlled' is not supported: use cnot, cy, cz, crx, cry or crz",
                ErrorKind::unsupported);
    std::vector<std::string_view> known = {kBlockade, kMeasure};
    for (const QClojureGate& gate : kGates)
      known.insert(known.end(), gate.names.begin(), std::ranges::find(gate.names, ""));
    type.fail(fmt::format("unknown QClojure operation {}{}", role_, suggestion(name_, known)));
  }

  static constexpr std::uint64_t kMaxOperands = kMaxGates / 10;

  CircuitTree* tree_;
  std::uint64_t operands_ = 0;
  // Of the operation being read.
  std::string_view name_;
  std::string role_;
  Position position_;
};

}  // namespace

bool is_qclojure(const JsonValue& root) {
  constexpr std::string_view kRole = "a circuit";
  return !root.find("format", kRole) &&
         (root.find("num-qubits", kRole) || root.find("format-version", kRole));
}

void read_qclojure(CircuitTree& tree, const JsonValue& root) {
  if (root.find("state-vector", kExport)) root.fail("this is a QClojure state, not a circuit");
  if (const auto version = root.find("format-version", kExport);
      version && version->string("format-version") != "1.0") {
    version->fail(fmt::format("QClojure's format {} is not supported: this release reads 1.0",
                              in_quotes(version->string("format-version"))),
                  ErrorKind::unsupported);
  }
  root.check_keys({"operations", "num-qubits", "name", "description", "metadata", "format-version"}, kExport);
  const JsonValue qubits = root.at("num-qubits", kExport);
  tree.qubits = qubits.integer("num-qubits");
  check_qubit_count(tree.sources, tree.qubits, qubits.position());
  QClojureReader reader(tree);
  for (const JsonValue& operation : root.at("operations", kExport).items("operations"))
    reader.read(operation);
}

}  // namespace ketwarp::detail
