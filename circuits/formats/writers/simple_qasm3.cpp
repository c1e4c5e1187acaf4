#include <fmt/core.h>

#include "circuits/formats/writers/listing.hpp"
#include "circuits/formats/writers/qasm_file.hpp"
#include "circuits/formats/writers/writers.hpp"

namespace ketwarp::detail {
namespace {

class SimpleQasm3Writer final : public Listener {
 public:
  explicit SimpleQasm3Writer(QasmFile& file) : file_(&file), text_(&file.body()) {}

  [[nodiscard]] bool has_enough() const override { return has_failed_; }

  void gate(const ListedGate& gate) override {
    file_->write_gate(gate, [&](std::string_view line) { text_->line(line); });
  }
  void measure(int qubit, std::optional<int> bit, Position /*position*/) override {
    text_->line(
        fmt::format("{}measure {};", bit ? file_->formulas().bit(*bit) + " = " : "", file_->qubit(qubit)));
  }
  void reset(int qubit) override { text_->line(fmt::format("reset {};", file_->qubit(qubit))); }
  void channel(const ChannelCall& channel, Position /*position*/) override {
    std::vector<std::string> qubits;
    for (const int qubit : channel.qubits) qubits.push_back(file_->qubit(qubit));
    text_->line(kraus_pragma(channel.kraus, std::move(qubits)));
  }
  void open_if(const Formula& condition, Position /*position*/) override {
    text_->open(fmt::format("if ({})", file_->formulas().write(condition)));
  }
  void open_else() override { text_->reopen("else"); }
  void open_while(const Formula& condition, Position /*position*/) override {
    const std::string text = file_->formulas().write(condition);
    // This stands for a `for` that may be left early, which other tools read better as it is.
    has_failed_ = has_failed_ || text == "true";
    text_->open(fmt::format("while ({})", text));
  }
  void close() override { text_->close(); }
  void jump(std::string_view keyword, Position /*position*/) override {
    text_->line(fmt::format("{};", keyword));
  }
  void other(std::string_view /*construct*/, Position /*position*/) override { has_failed_ = true; }

 private:
  QasmFile* file_;
  SourceText* text_;
  bool has_failed_ = false;
};

}  // namespace

std::optional<WrittenCircuit> write_simple_qasm3(const CircuitTree& tree, BoundParameters bound) {
  QasmFile file(tree, 3, bound);
  SimpleQasm3Writer writer(file);
  list_circuit(tree, file.formulas(), bound, writer);
  if (writer.has_enough()) return {};
  return file.finish();
}

}  // namespace ketwarp::detail
