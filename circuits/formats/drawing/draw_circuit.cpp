#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/convert.hpp>

#include "circuits/formats/drawing/diagram.hpp"
#include "circuits/formats/writers/listing.hpp"
#include "circuits/formats/writers/source_text.hpp"
#include "circuits/model/gates/excitation.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp {
namespace {

using namespace detail;

constexpr int kDigits = 4;
constexpr int kLeastWidth = 40;
constexpr std::size_t kMostMarks = 1'000'000;

// A gate, whether it came as a call or expanded.
struct Shape {
  std::string name;
  std::string_view letters = {};
  std::span<const WrittenAngle> angles = {};
  std::string suffix = {};
  std::vector<Control> controls = {};
  std::span<const int> targets = {};
};

// The name of what a controlled gate does to its targets.
std::string_view target_name(const GateInfo& gate) {
  if (gate.controls.empty()) return gate.name;
  const auto plain = std::ranges::find_if(gate_table(), [&](const GateInfo& other) {
    return other.controls.empty() && other.entries == gate.entries;
  });
  return plain != gate_table().end() ? plain->name : gate.name == "cu" ? "u" : gate.name;
}

class Drawer final : public Listener {
 public:
  Drawer(const CircuitTree& tree, const DrawOptions& options)
      : tree_(&tree), options_(&options), formulas_(tree, names_) {
    names_.digits = kDigits;
    for (const std::string& name : tree.parameter_names) names_.parameters.push_back(printable(name));
    for (const ClassicalRegister& bits : tree.classical_registers)
      names_.registers.push_back(printable(bits.name));
  }

  std::string draw() {
    list_circuit(*tree_, formulas_, {}, *this);
    std::string text = render_diagram(*tree_, items_, *options_);
    if (is_cut_)
      text += fmt::format("\nThe circuit goes on after {}.\n", counted(items_.size(), "operation"));
    return text;
  }

  [[nodiscard]] bool wants_calls() const override { return true; }
  [[nodiscard]] bool has_enough() const override { return is_cut_; }

  void call(const ListedCall& listed) override {
    const Callee callee = listed.call->callee;
    Shape shape = {.name = tree_->name_of(callee), .angles = listed.angles, .targets = listed.qubits};
    const auto take_control = [&](bool value) {
      shape.controls.push_back({.qubit = shape.targets.front(), .value = value});
      shape.targets = shape.targets.subspan(1);
    };
    auto exponent = listed.exponents.begin();
    for (const Modifier& modifier : listed.call->modifiers) {
      for (int k = 0; k < modifier.count; ++k) take_control(modifier.kind == Modifier::Kind::control);
      if (modifier.kind == Modifier::Kind::inverse) shape.suffix.insert(0, dagger());
      if (modifier.kind != Modifier::Kind::power) continue;
      const std::string power = (exponent++)->text(kDigits);
      shape.suffix.insert(0,
                          power.find_first_of(" /*") == std::string::npos ? "^" + power : "^(" + power + ")");
    }
    if (callee.kind == Callee::Kind::table) {
      shape.name = target_name(gate_table()[callee.index]);
      for (const char value : gate_table()[callee.index].controls) take_control(value == '1');
    }
    if (callee.kind == Callee::Kind::pauli_rotation) shape.letters = tree_->pauli_strings[callee.index];
    add_gate(shape);
  }

  void gate(const ListedGate& gate) override {
    add_gate({.name = std::string(gate.gate != nullptr ? target_name(*gate.gate) : "unitary"),
              .letters = gate.paulis,
              .angles = gate.angles,
              .suffix = gate.inverse ? dagger() : "",
              .controls = {gate.controls.begin(), gate.controls.end()},
              .targets = gate.targets});
  }

  void measure(int qubit, std::optional<int> bit, Position /*position*/) override {
    add({.marks = {{qubit, bit ? fmt::format("[M -> {}]", formulas_.bit(*bit)) : "[M]"}}, .bit = bit});
  }
  void reset(int qubit) override { add({.marks = {{qubit, "|0>"}}}); }
  void channel(const ChannelCall& channel, Position /*position*/) override {
    add_gate({.name = "noise", .targets = channel.qubits});
  }
  void open_if(const Formula& condition, Position /*position*/) override {
    add({.note = fmt::format("if ({}) {{", formulas_.write(condition))});
  }
  void open_else() override { add({.note = "} else {"}); }
  void open_while(const Formula& condition, Position /*position*/) override {
    add({.note = fmt::format("while ({}) {{", formulas_.write(condition))});
  }
  void close() override { add({.note = "}"}); }
  void jump(std::string_view keyword, Position /*position*/) override { add({.note = std::string(keyword)}); }

  // As the file has it, but for the inside of a block.
  void other(std::string_view construct, Position position) override {
    if (!position.is_known()) {
      add({.note = std::string(construct)});
      return;
    }
    const std::string_view text = tree_->sources.text(position.source).substr(position.offset, 200);
    const std::size_t end = std::min(text.find_first_of(";{\r\n"), text.size());
    add({.note = std::string(text.substr(0, end)) + (text.substr(end).starts_with('{') ? "{...}" : "")});
  }

 private:
  [[nodiscard]] const char* pick(const char* drawn, const char* plain) const {
    return options_->ascii ? plain : drawn;
  }
  [[nodiscard]] const char* dagger() const { return pick("†", "^-1"); }

  void add(DiagramItem item) {
    marks_ += item.marks.size();
    is_cut_ = is_cut_ || std::ssize(items_) == options_->max_operations || marks_ > kMostMarks;
    if (!is_cut_) items_.push_back(std::move(item));
  }

  void add_gate(const Shape& shape) {
    DiagramItem item;
    for (const Control& control : shape.controls)
      item.marks.push_back({control.qubit, control.value ? pick("●", "@") : pick("○", "o")});
    const std::string name = shape.letters.empty()             ? printable(shape.name)
                             : is_ladder_string(shape.letters) ? "excitation"
                                                               : "rotation";
    const std::string angles =
        joined(shape.angles, [](const WrittenAngle& angle) { return angle.text(kDigits); });
    const std::string label = name + (angles.empty() ? "" : "(" + angles + ")") + shape.suffix;
    for (std::size_t k = 0; k < shape.targets.size(); ++k) {
      const std::string letter = shape.letters.empty() ? "" : std::string(1, shape.letters[k]);
      std::string text = k == 0           ? fmt::format("[{}{}{}]", letter, letter.empty() ? "" : " ", label)
                         : letter.empty() ? fmt::format("[#{}]", k + 1)
                                          : fmt::format("[{}]", letter);
      if (label == "x" && !shape.controls.empty() && shape.targets.size() == 1) text = pick("⊕", "(+)");
      if (label == "swap" && shape.targets.size() == 2) text = pick("×", "x");
      item.marks.push_back({shape.targets[k], std::move(text)});
    }
    if (shape.targets.empty()) (item.marks.empty() ? item.note : item.marks.back().label) += label;
    add(std::move(item));
  }

  const CircuitTree* tree_;
  const DrawOptions* options_;
  Spellings names_;
  FormulaWriter formulas_;
  std::vector<DiagramItem> items_;
  std::size_t marks_ = 0;
  bool is_cut_ = false;
};

}  // namespace

std::string draw_circuit(const Circuit& circuit, const DrawOptions& options) {
  if (options.width < kLeastWidth || options.max_operations < 1 || options.max_qubits < 1) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("a drawing needs a width of at least {}, and room for an operation and a qubit",
                            kLeastWidth));
  }
  return Drawer(CircuitAccess::tree(circuit), options).draw();
}

}  // namespace ketwarp
