#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/writers/known_values.hpp"
#include "circuits/formats/writers/listing.hpp"
#include "circuits/formats/writers/qasm_file.hpp"
#include "circuits/formats/writers/writers.hpp"

namespace ketwarp::detail {
namespace {

// Any condition on a register up to this wide becomes a test for each value that meets it.
constexpr std::size_t kMostBitsTried = 8;
// They take four million gates.
constexpr std::size_t kMostControls = 1000;

class Qasm2Writer final : public Listener {
 public:
  Qasm2Writer(const CircuitTree& tree, QasmFile& file) : tree_(&tree), file_(&file), known_(tree) {}

  void gate(const ListedGate& gate) override {
    if (gate.controls.size() > kMostControls)
      refuse(fmt::format("a gate with more than {} controls", kMostControls), {});
    file_->write_gate(gate, [&](std::string_view statement) { write(statement); });
  }

  void measure(int qubit, std::optional<int> bit, Position position) override {
    if (!bit) refuse("a measurement that keeps no result", position);
    write(fmt::format("measure {} -> {};", file_->qubit(qubit), file_->formulas().bit(*bit)));
    if (guards_.empty() || file_->formulas().places().find(*bit).in_register != register_) return;
    changed_at_ = position;
    if (guards_.back().values.size() > 1) refuse(kChangedRegister, position);
  }

  void reset(int qubit) override { write(fmt::format("reset {};", file_->qubit(qubit))); }

  void open_if(const Formula& condition, Position position) override {
    const std::optional<int> tested = register_of(condition);
    if (!tested || (!guards_.empty() && *tested != register_))
      refuse("a condition on anything but one register", position);
    register_ = *tested;
    Guard guard = {.values = values_meeting(condition, position), .position = position};
    if (!guards_.empty())
      std::erase_if(guard.values, [&](const auto& value) { return !guards_.back().has(value); });
    guards_.push_back(std::move(guard));
  }

  void open_else() override {
    Guard& guard = guards_.back();
    std::vector<std::string> others;
    if (guards_.size() > 1) {
      others = guards_[guards_.size() - 2].values;
    } else {
      const std::int64_t count = count_of_values("'else'", guard.position);
      for (std::int64_t value = 0; value < count; ++value) others.push_back(std::to_string(value));
    }
    std::erase_if(others, [&](const std::string& value) { return guard.has(value); });
    guard.values = std::move(others);
  }

  void close() override {
    guards_.pop_back();
    if (guards_.empty()) changed_at_.reset();
  }

  void channel(const ChannelCall& /*channel*/, Position position) override { refuse("noise", position); }
  void open_while(const Formula& condition, Position position) override {
    refuse(mentions(condition, Op::bits) ? "'while'" : "a loop that ends by 'break', or uses 'continue'",
           position);
  }
  void jump(std::string_view keyword, Position position) override {
    refuse(fmt::format("'{}'", keyword), position);
  }
  void other(std::string_view construct, Position position) override { refuse(construct, position); }

 private:
  // Each statement tests the register anew.
  static constexpr std::string_view kChangedRegister =
      "an 'if' that goes on after measuring into the register that it tests";

  struct Guard {
    std::vector<std::string> values;  // For which the block runs.
    Position position;

    [[nodiscard]] bool has(const std::string& value) const { return std::ranges::count(values, value) > 0; }
  };

  [[noreturn]] void refuse(std::string_view construct, Position position) const {
    tree_->sources.fail(position, fmt::format("OpenQASM 2 cannot express {}; OpenQASM 3 can", construct),
                        ErrorKind::unsupported);
  }

  void write(std::string_view statement) {
    if (guards_.empty()) {
      file_->body().line(statement);
      return;
    }
    if (changed_at_) refuse(kChangedRegister, *changed_at_);
    for (const std::string& value : guards_.back().values)
      file_->body().line(
          fmt::format("if ({} == {}) {}", file_->names().registers[register_], value, statement));
  }

  [[nodiscard]] std::optional<int> register_of(const Formula& condition) const {
    std::optional<int> found;
    for (const Term& term : condition) {
      if (term.op == Op::parameter) return {};
      if (term.op != Op::bits) continue;
      const std::optional<int> whole =
          file_->formulas().places().whole_register(tree_->wire_lists[term.integer].wires);
      if (!whole || (found && found != whole)) return {};
      found = whole;
    }
    return found;
  }

  [[nodiscard]] std::int64_t count_of_values(std::string_view construct, Position position) const {
    const std::size_t width = tree_->classical_registers[register_].size;
    if (width > kMostBitsTried)
      refuse(fmt::format("{} on a register of more than {} bits", construct, kMostBitsTried), position);
    return static_cast<std::int64_t>(std::size_t{1} << width);
  }

  [[nodiscard]] std::vector<std::string> values_meeting(const Formula& condition, Position position) {
    const bool is_literal =
        condition.size() == 3 && (condition[1].op == Op::integer || condition[1].op == Op::wide_integer);
    if (is_literal && condition[2].op == Op::equal && condition[1].integer >= 0)
      return {file_->formulas().write({condition[1]})};
    std::vector<std::string> values;
    const std::int64_t count = count_of_values("a condition other than '=='", position);
    for (std::int64_t value = 0; value < count; ++value) {
      Formula tried;
      for (const Term& term : condition) {
        if (term.op == Op::bits) tried.push_back({.op = Op::integer, .integer = value});
        tried.push_back(term.op != Op::bits
                            ? term
                            : Term{.op = Op::to_bits, .integer = tree_->classical_registers[register_].size});
      }
      const std::optional<Value> holds = known_.constant(tried);
      if (!holds) refuse("so long a condition", position);
      if (holds->real != 0) values.push_back(std::to_string(value));
    }
    return values;
  }

  const CircuitTree* tree_;
  QasmFile* file_;
  KnownValues known_;
  std::vector<Guard> guards_;
  int register_ = 0;                    // That they all test.
  std::optional<Position> changed_at_;  // A measurement into it, within them.
};

}  // namespace

WrittenCircuit write_qasm2(const CircuitTree& tree, BoundParameters bound) {
  QasmFile file(tree, 2, bound);
  Qasm2Writer writer(tree, file);
  list_circuit(tree, file.formulas(), bound, writer);
  return file.finish();
}

}  // namespace ketwarp::detail
