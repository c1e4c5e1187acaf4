#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/writers/identifiers.hpp"
#include "circuits/formats/writers/listing.hpp"
#include "circuits/formats/writers/source_text.hpp"
#include "circuits/formats/writers/writers.hpp"
#include "circuits/model/gates/excitation.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

// Controls and invisible marks are escaped, so the text is safe to show.
std::string json_string(std::string_view text) {
  std::string result = "\"";
  for (std::string_view rest = text; !rest.empty();) {
    const Character next = first_character(rest);
    if (next.bytes == 0)
      throw Error(ErrorKind::unsupported,
                  fmt::format("JSON cannot hold {}: it is not UTF-8", in_quotes(text)));
    if (next.code == '"' || next.code == '\\') result += '\\';
    const bool is_hidden = next.code < ' ' || (next.code >= 0x7F && next.code <= 0xA0) ||
                           (next.code >= 0x2000 && next.code < 0x2070);
    result += is_hidden ? fmt::format("\\u{:04x}", static_cast<unsigned>(next.code))
                        : std::string(rest.substr(0, next.bytes));
    rest.remove_prefix(next.bytes);
  }
  return result + '"';
}

std::string integers(std::span<const int> values) {
  return fmt::format("[{}]", joined(values, [](int value) { return std::to_string(value); }));
}

std::string matrix_of(const Matrix& matrix) {
  return rows_of(matrix, [](HostComplex z) {
    return z.imag() == 0 ? fmt::format("{}", z.real()) : fmt::format("[{}, {}]", z.real(), z.imag());
  });
}

bool has_conditions(const Block& block) {
  return std::ranges::any_of(block,
                             [](const Statement& statement) { return !inner_blocks(statement).empty(); });
}

class JsonCircuitWriter final : public Listener {
 public:
  JsonCircuitWriter(const CircuitTree& tree, BoundParameters bound)
      : tree_(&tree), bound_(bound), angles_(tree, angle_names_), conditions_(tree, condition_names_) {
    name_parameters();
    name_registers();
  }

  WrittenCircuit write() {
    text_.append(fmt::format("{{\n  \"format\": 1,\n  \"qubits\": {},\n", tree_->qubits));
    if (!bound_ && !tree_->parameter_names.empty())
      text_.append(fmt::format("  \"parameters\": [{}],\n", joined(tree_->parameter_names, json_string)));
    std::size_t k = 0;
    const std::string registers = joined(tree_->classical_registers, [&](const ClassicalRegister& bits) {
      return fmt::format(R"({{"name": {}, "size": {}}})", json_string(condition_names_.registers[k++]),
                         bits.size);
    });
    if (!registers.empty()) text_.append(fmt::format("  \"registers\": [{}],\n", registers));
    text_.append("  \"operations\": [");
    list_circuit(*tree_, angles_, bound_, *this);
    end_list("]\n}\n");
    return {.text = text_.take(), .warnings = std::move(warnings_)};
  }

  void gate(const ListedGate& gate) override {
    const bool is_excitation = is_ladder_string(gate.paulis);
    std::string text = fmt::format(R"({{"gate": "{}")", gate.gate != nullptr     ? gate.gate->name
                                                        : gate.matrix != nullptr ? "unitary"
                                                        : is_excitation          ? "excitation"
                                                                                 : "pauli_rotation");
    const auto add = [&](std::string_view key, std::string_view value) {
      if (value != "[]") text += fmt::format(R"(, "{}": {})", key, value);
    };
    add("qubits", integers(gate.own_qubits()));
    if (gate.matrix != nullptr) add("matrix", matrix_of(*gate.matrix));
    if (gate.gate == nullptr && gate.matrix == nullptr)
      add(is_excitation ? "ladder" : "paulis", json_string(gate.paulis));
    add("params", fmt::format("[{}]", joined(gate.angles, [&](const WrittenAngle& a) { return angle(a); })));
    for (const bool value : {true, false}) {
      std::vector<int> qubits;
      for (const Control& control : gate.added_controls()) {
        if (control.value == value) qubits.push_back(control.qubit);
      }
      add(value ? "controls" : "negative_controls", integers(qubits));
    }
    if (gate.inverse) add("inverse", "true");
    item(text + "}");
  }

  void measure(int qubit, std::optional<int> bit, Position /*position*/) override {
    item(fmt::format(R"({{"gate": "measure", "qubits": [{}], "bits": [{}]}})", qubit,
                     bit ? std::to_string(*bit) : "null"));
  }
  void reset(int qubit) override { item(fmt::format(R"({{"gate": "reset", "qubits": [{}]}})", qubit)); }
  void channel(const ChannelCall& channel, Position /*position*/) override {
    item(fmt::format(R"({{"gate": "channel", "qubits": {}, "kraus": [{}]}})", integers(channel.qubits),
                     joined(channel.kraus, matrix_of)));
  }
  void open_if(const Formula& condition, Position /*position*/) override { open("if", condition, "then"); }
  void open_else() override {
    end_list(R"(], "else": [)");
    ++depth_;
    is_first_ = true;
  }
  void open_while(const Formula& condition, Position /*position*/) override {
    open("while", condition, "body");
  }
  void close() override { end_list("]}"); }
  void jump(std::string_view keyword, Position /*position*/) override {
    item(fmt::format(R"({{"gate": "{}"}})", keyword));
  }
  void other(std::string_view construct, Position position) override {
    tree_->sources.fail(position, fmt::format("ketwarp's JSON cannot express {}; OpenQASM 3 can", construct),
                        ErrorKind::unsupported);
  }

 private:
  void name_parameters() {
    for (const std::string& name : tree_->parameter_names) {
      const std::size_t place = angle_names_.parameters.size();
      std::string by_place = fmt::format("_{}", place);
      while (tree_->parameter_index.contains(by_place)) by_place.insert(0, 1, '_');
      angle_names_.parameters.push_back(is_identifier(name) ? name : by_place);
      if (!is_identifier(name)) whole_names_.emplace(by_place, name);
      condition_names_.parameters.push_back(bound_ ? real_literal((*bound_)[place]) : name);
    }
    angle_names_.writes_pi = !tree_->parameter_index.contains("pi");
    condition_names_.writes_pi = angle_names_.writes_pi;
  }

  // A condition can name only a register whose name is an identifier.
  void name_registers() {
    std::vector<std::string>& names = condition_names_.registers;
    for (const ClassicalRegister& bits : tree_->classical_registers) names.push_back(bits.name);
    if (!has_conditions(tree_->body) && tree_->subroutines.empty()) return;
    Identifiers identifiers(Identifiers::Language::conditions);
    static_cast<void>(identifiers.claim_all(tree_->parameter_names));
    std::vector<std::string> legal = identifiers.claim_all(names);
    warn_of_renaming("register", names, legal, warnings_);
    names = std::move(legal);
  }

  [[nodiscard]] std::string angle(const WrittenAngle& angle) const {
    if (angle.is_constant()) return fmt::format("{}", angle.weight);
    std::string text = angle.text();
    if (const auto found = whole_names_.find(text); found != whole_names_.end())
      return json_string(found->second);
    // An expression must not be mistaken for a parameter of that very name.
    while (!is_identifier(text) && tree_->parameter_index.contains(text)) text = fmt::format("({})", text);
    return json_string(text);
  }

  void item(std::string_view text) {
    text_.append(
        fmt::format("{}\n{:{}}{}", std::exchange(is_first_, false) ? "" : ",", "", 2 * depth_, text));
  }
  void open(std::string_view keyword, const Formula& condition, std::string_view key) {
    item(fmt::format(R"({{"gate": "{}", "condition": {}, "{}": [)", keyword,
                     json_string(conditions_.write(condition)), key));
    ++depth_;
    is_first_ = true;
  }
  void end_list(std::string_view text) {
    --depth_;
    if (!std::exchange(is_first_, false)) text_.append(fmt::format("\n{:{}}", "", 2 * depth_));
    text_.append(text);
  }

  const CircuitTree* tree_;
  BoundParameters bound_;
  Spellings angle_names_;
  Spellings condition_names_;
  std::map<std::string, std::string> whole_names_;  // Of the parameters that go by their places.
  FormulaWriter angles_;
  FormulaWriter conditions_;
  SourceText text_;
  std::vector<std::string> warnings_;
  int depth_ = 2;
  bool is_first_ = true;
};

}  // namespace

WrittenCircuit write_json(const CircuitTree& tree, BoundParameters bound) {
  return JsonCircuitWriter(tree, bound).write();
}

}  // namespace ketwarp::detail
