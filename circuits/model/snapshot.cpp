#include "circuits/model/snapshot.hpp"

#include <bit>
#include <cstdint>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

#include "circuits/model/tree.hpp"

// NOLINTBEGIN(misc-no-recursion): whoever builds a tree bounds the nesting of blocks.
namespace ketwarp::detail {
namespace {

template <class T, class... Types>
concept AnyOf = (std::is_same_v<std::remove_const_t<T>, Types> || ...);

// The members of a part of a tree. A structured binding must name them all, so one that is added to a part
// fails to compile here instead of getting lost.
template <class Part>
auto members(Part& part) {
  if constexpr (AnyOf<Part, Reset, Jump, Declaration>) {
    auto& [a] = part;
    return std::tie(a);
  } else if constexpr (AnyOf<Part, ClassicalRegister, Position, Selection, Callee, Measure, WhileLoop, Switch,
                             Switch::Case, Assignment, Alias, ApplyChannel, Statement, ClassicalType,
                             Matrix>) {
    auto& [a, b] = part;
    return std::tie(a, b);
  } else if constexpr (AnyOf<Part, Modifier, Branch, Subroutine::Formal>) {
    auto& [a, b, c] = part;
    return std::tie(a, b, c);
  } else if constexpr (AnyOf<Part, Term, Operand, SubroutineCall>) {
    auto& [a, b, c, d] = part;
    return std::tie(a, b, c, d);
  } else if constexpr (AnyOf<Part, WireList, GateCall, Loop, GateDefinition, Variable>) {
    auto& [a, b, c, d, e] = part;
    return std::tie(a, b, c, d, e);
  } else if constexpr (AnyOf<Part, Subroutine>) {
    auto& [a, b, c, d, e, f] = part;
    return std::tie(a, b, c, d, e, f);
  } else {
    // The index is rebuilt from the names, and the tally serves only while a text is read.
    auto& [qubits, bits, body, parameter_names, parameter_index, duration_inputs, registers, wire_lists,
           definitions, unitaries, pauli_strings, channels, subroutines, variables, wide_integers, words,
           reals, aliases, sources, warnings, warning_tally] = part;
    return std::tie(qubits, bits, body, parameter_names, duration_inputs, registers, wire_lists, definitions,
                    unitaries, pauli_strings, channels, subroutines, variables, wide_integers, words, reals,
                    aliases, sources, warnings);
  }
}

[[noreturn]] void refuse_damage() { throw Error(ErrorKind::invalid_input, "the stored circuit is damaged"); }

class SnapshotWriter {
 public:
  [[nodiscard]] std::string take() { return std::move(bytes_); }

  template <class Part>
  void put(const Part& part) {
    if constexpr (std::is_class_v<Part>) {
      std::apply([&](const auto&... member) { (this->put(member), ...); }, members(part));
    } else {
      // Seven bits a byte, since most numbers are small. Adding 1 keeps -1, which stands for none, among
      // them.
      std::uint64_t rest = static_cast<std::uint64_t>(part) + 1;
      for (; rest >= 0x80; rest >>= 7U) bytes_ += static_cast<char>(rest | 0x80U);
      bytes_ += static_cast<char>(rest);
    }
  }
  void put(double real) { put(std::bit_cast<std::uint64_t>(real)); }
  void put(HostComplex number) {
    put(number.real());
    put(number.imag());
  }
  void put(std::string_view text) {
    put(text.size());
    bytes_ += text;
  }
  void put(const std::string& text) { put(std::string_view(text)); }
  void put(const WideInteger& integer) {
    put(integer.is_negative());
    std::string digits;
    for (std::size_t place = integer.width() + 1; place-- > 0;)
      digits += integer.bit(place) != integer.is_negative() ? '1' : '0';
    put(digits);
  }
  void put(const SourceSet& sources) {
    put(sources.size());
    for (int k = 0; std::cmp_less(k, sources.size()); ++k) {
      put(sources.name(k));
      put(sources.text(k));
    }
  }
  void put(const std::optional<int>& index) { put(index.value_or(-1)); }
  template <class Item>
  void put(const std::vector<Item>& items) {
    put(items.size());
    for (const Item& item : items) put(item);
  }
  template <class Item>
  void put(const std::shared_ptr<const Item>& item) {
    put(*item);
  }
  template <class... Kinds>
  void put(const std::variant<Kinds...>& action) {
    put(action.index());
    std::visit([&](const auto& chosen) { this->put(chosen); }, action);
  }

 private:
  std::string bytes_;
};

class SnapshotReader {
 public:
  explicit SnapshotReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }

  template <class Part>
  [[nodiscard]] Part next() {
    Part part = {};
    get(part);
    return part;
  }

  template <class Part>
  void get(Part& part) {
    if constexpr (std::is_class_v<Part>) {
      std::apply([&](auto&... member) { (this->get(member), ...); }, members(part));
    } else {
      std::uint64_t number = 0;
      for (unsigned shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
        if (shift >= 64) refuse_damage();
        byte = static_cast<unsigned char>(take(1)[0]);
        number |= std::uint64_t{byte & 0x7FU} << shift;
      }
      part = static_cast<Part>(number - 1);
    }
  }
  void get(double& real) { real = std::bit_cast<double>(next<std::uint64_t>()); }
  void get(HostComplex& number) { number = {next<double>(), next<double>()}; }
  void get(std::string& text) { text = take(next<std::size_t>()); }
  void get(std::vector<WideInteger>& integers) {
    for (auto count = next<std::size_t>(); count > 0; --count) {
      const bool is_negative = next<bool>();
      const WideInteger bits = WideInteger::of_digits(next<std::string>(), 2).value_or(WideInteger());
      integers.push_back(is_negative ? ~bits : bits);
    }
  }
  void get(SourceSet& sources) {
    for (auto count = next<std::size_t>(); count > 0; --count) {
      const auto name = next<std::string>();
      sources.add(name, next<std::string>());
    }
  }
  void get(std::optional<int>& index) {
    if (const int found = next<int>(); found >= 0) index = found;
  }
  template <class Item>
  void get(std::vector<Item>& items) {
    items.resize(next<std::size_t>());
    for (Item& item : items) get(item);
  }
  template <class Item>
  void get(std::shared_ptr<const Item>& item) {
    item = std::make_shared<const Item>(next<Item>());
  }
  template <class... Kinds>
  void get(std::variant<Kinds...>& action) {
    const auto chosen = next<std::size_t>();
    std::size_t kind = 0;
    ((kind++ == chosen ? get(action.template emplace<Kinds>()) : void()), ...);
  }

 private:
  std::string_view take(std::size_t count) {
    if (count > rest_.size()) refuse_damage();
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  std::string_view rest_;
};

std::size_t checksum(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

}  // namespace

std::string snapshot_of(const Circuit& circuit) {
  SnapshotWriter body;
  body.put(CircuitAccess::tree(circuit));
  const std::string bytes = body.take();
  SnapshotWriter head;
  head.put(checksum(bytes));
  return head.take() + bytes;
}

Circuit circuit_of_snapshot(std::string_view bytes) {
  SnapshotReader reader(bytes);
  const auto expected = reader.next<std::size_t>();
  if (checksum(reader.rest()) != expected) refuse_damage();
  Circuit circuit(1);
  CircuitTree& tree = CircuitAccess::tree(circuit);
  reader.get(tree);
  for (const std::string& name : std::exchange(tree.parameter_names, {})) tree.parameter(name);
  return circuit;
}

}  // namespace ketwarp::detail
// NOLINTEND(misc-no-recursion)
