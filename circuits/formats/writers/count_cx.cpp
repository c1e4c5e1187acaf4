#include <ketwarp/convert.hpp>

#include "circuits/formats/writers/listing.hpp"
#include "circuits/formats/writers/qasm_file.hpp"

namespace ketwarp {
namespace {

using namespace detail;

std::uint64_t cx_in(const BasicGate& basic) {
  constexpr std::uint64_t kInToffoli = 6;
  if (basic.controls.size() != 1) return basic.controls.empty() ? 0 : kInToffoli;
  // A reflection is x in another basis.
  return basic.name == "x" || basic.name == "y" || basic.name == "z" || basic.name == "h" ? 1 : 2;
}

struct CxCounter final : Listener {
  std::uint64_t count = 0;

  void gate(const ListedGate& gate) override {
    for (const BasicGate& basic : basic_gates_of(gate))
      reduce_controls(basic, [this](const BasicGate& reduced) { count += cx_in(reduced); });
  }
  void other(std::string_view construct, Position /*position*/) override {
    throw Error(ErrorKind::unsupported, "cannot count the cx of a circuit with " + std::string(construct));
  }

  void measure(int /*qubit*/, std::optional<int> /*bit*/, Position /*position*/) override {}
  void reset(int /*qubit*/) override {}
  void channel(const ChannelCall& /*channel*/, Position /*position*/) override {}
  void open_if(const Formula& /*condition*/, Position /*position*/) override {}
  void open_else() override {}
  void open_while(const Formula& /*condition*/, Position /*position*/) override {}
  void close() override {}
  void jump(std::string_view /*keyword*/, Position /*position*/) override {}
};

}  // namespace

std::uint64_t count_cx(const Circuit& circuit) {
  const CircuitTree& tree = CircuitAccess::tree(circuit);
  const QasmFile names(tree, 3, {});
  CxCounter counter;
  list_circuit(tree, names.formulas(), {}, counter);
  return counter.count;
}

}  // namespace ketwarp
