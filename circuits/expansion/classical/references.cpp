// Loads from a shot's memory, and stores into it.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "circuits/expansion/classical/evaluator.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

using Kind = ClassicalType::Kind;

}  // namespace

int FormulaEvaluator::Reference::elements() const {
  int product = 1;
  for (const int size : std::span(variable->dimensions).subspan(rank)) product *= size;
  return product;
}

ClassicalType FormulaEvaluator::Reference::type() const {
  return variable == nullptr || is_part ? ClassicalType{.kind = Kind::bits, .width = count} : variable->type;
}

std::string FormulaEvaluator::Reference::name() const {
  return is_set() ? printable(variable != nullptr ? variable->name : list->name) : "the value";
}

FormulaEvaluator::Reference FormulaEvaluator::refer_to(int variable) const {
  const Variable& found = tree_->variables[variable];
  return {.variable = &found, .count = found.type.stored_bits()};
}

int FormulaEvaluator::address_of(const Reference& reference, int k) const {
  const int place = reference.first + (k * reference.stride);
  if (reference.list != nullptr) return memory_->wires_of(*reference.list)[place];
  return memory_->address_of(*reference.variable, reference.element) + place;
}

bool FormulaEvaluator::load(Item& item, Position position) {
  const Reference source = std::exchange(item.reference, {});
  if (!source.is_set()) return true;
  if (source.is_array())
    budget_->fail(position, fmt::format("array {} needs an index here", in_quotes(source.name())));
  const ClassicalType type = source.type();
  if (source.variable != nullptr && source.variable->has_reals()) {
    const Value& real = memory_->reals[source.variable->first_real + source.element];
    if (type.kind == Kind::real || !real.is_constant()) {
      item.value = {.number = real, .type = type};
      if (source.is_part) ClassicalArithmetic::require_constant(item.value, position);
      return true;
    }
  }

  const bool is_one_word = source.variable != nullptr && !source.is_part && source.count <= 64;
  budget_->spend(is_one_word ? 4 : 4 + (2 * source.count));
  for (int k = 0; k < (is_one_word ? 1 : source.count) && memory_->open_bits() > 0; ++k) {
    if (const auto outcome = memory_->outcome_in(address_of(source, k), is_one_word ? 64 : 1)) {
      awaited_ = *outcome;
      return false;
    }
  }
  if (source.count > 64 ||
      (source.count == 64 && type.kind != Kind::signed_integer && memory_->bit(address_of(source, 63)))) {
    std::vector<std::uint32_t> limbs((source.count / 32) + 1);
    for (int k = 0; k < source.count; ++k) {
      if (memory_->bit(address_of(source, k))) limbs[k / 32] |= 1U << (static_cast<unsigned>(k) % 32);
    }
    item.value = Datum::of_wide(WideInteger::of_limbs(limbs), type);
  } else {
    std::uint64_t word = is_one_word ? memory_->word(address_of(source, 0)) : 0;
    for (int k = 0; k < source.count && !is_one_word; ++k) {
      if (memory_->bit(address_of(source, k))) word |= std::uint64_t{1} << static_cast<unsigned>(k);
    }
    item.value = Datum::of_integer(static_cast<std::int64_t>(word), type);
  }
  if (type.kind == Kind::signed_integer) item.value = arithmetic_.cast(item.value, type, position);
  return true;
}

bool FormulaEvaluator::assign(const Formula& target, const Formula& value, Locals locals) {
  if (!run(target, locals)) return false;
  const Reference place = stack_.back().reference;
  return run(value, locals) && store(place, stack_.back(), target.front().position);
}

bool FormulaEvaluator::assign(int variable, const Formula& value, Locals locals, Position position) {
  return run(value, locals) && store(refer_to(variable), stack_.back(), position);
}

void FormulaEvaluator::copy(int from_variable, int to_variable) {
  const Reference source = refer_to(from_variable);
  const Reference target = refer_to(to_variable);
  if (source.variable->has_reals())
    memory_->reals[target.variable->first_real] = memory_->reals[source.variable->first_real];
  copy_bits(target, source);
}

void FormulaEvaluator::clear(int variable) {
  const Variable& cleared = tree_->variables[variable];
  const int words = cleared.elements() * cleared.words_per_element();
  budget_->spend(cleared.elements() + (2 * words));
  for (int k = 0; k < words; ++k)
    pay_for_moves(memory_->set_word(memory_->address_of(cleared, 0) + (64 * k), 0));
  if (cleared.has_reals())
    std::fill_n(memory_->reals.begin() + cleared.first_real, cleared.elements(), Value());
}

bool FormulaEvaluator::find_bits(const Formula& target, Locals locals, std::vector<int>& addresses) {
  if (!run(target, locals)) return false;
  const Reference place = stack_.back().reference;
  if (place.is_array() || place.count == 0) {
    budget_->fail(target.front().position,
                  fmt::format("{} cannot take a measurement: it is not bits", in_quotes(place.name())));
  }
  forget_node(place, target.front().position);
  budget_->spend(place.count);
  addresses.clear();
  for (int k = 0; k < place.count; ++k) addresses.push_back(address_of(place, k));
  return true;
}

// NOLINTBEGIN(misc-no-recursion): an element is no array.
bool FormulaEvaluator::store(const Reference& target, Item& source, Position position) {
  if (target.is_array()) return store_array(target, source.reference, position);
  const Reference& from = source.reference;
  if (from.is_set() && !from.is_array() && from.type().kind == Kind::bits && from.count == target.count) {
    if (from.variable != nullptr && from.variable->has_reals()) {
      const Value& real = memory_->reals[from.variable->first_real + from.element];
      ClassicalArithmetic::require_constant({.number = real}, position);
    }
    forget_node(target, position);
    copy_bits(target, from);
    return true;
  }
  if (!load(source, position)) return false;
  const Datum value = arithmetic_.cast(source.value, target.type(), position);
  forget_node(target, position);
  store_value(target, value);
  return true;
}

bool FormulaEvaluator::store_array(const Reference& target, const Reference& source, Position position) {
  const auto shape = [](const Reference& array) {
    return std::span(array.variable->dimensions).subspan(array.rank);
  };
  if (!source.is_array() || !std::ranges::equal(shape(source), shape(target)))
    budget_->fail(position,
                  fmt::format("{} takes only an array of the same shape", in_quotes(target.name())));
  const auto element_of = [](Reference array, int k) {
    array.element += k;
    array.rank = array.variable->dimensions.size();
    return array;
  };
  // If an element has to be awaited, those before it are just stored again.
  const int elements = target.elements();
  for (int k = 0; k < elements; ++k) {
    Item item = {.reference = element_of(source, k)};
    if (!store(element_of(target, k), item, position)) return false;
  }
  return true;
}

// NOLINTEND(misc-no-recursion)

void FormulaEvaluator::store_value(const Reference& target, const Datum& value) {
  budget_->spend(WorkBudget::kStepsPerCall);
  if (!value.is_integer()) {
    memory_->reals[target.variable->first_real + target.element] = value.number;
    return;
  }
  const auto word = static_cast<std::uint64_t>(value.number.integer);
  if (target.variable != nullptr && !target.is_part && target.count <= 64 && value.wide == nullptr) {
    const std::uint64_t mask = ~std::uint64_t{0} >> static_cast<unsigned>(64 - target.count);
    pay_for_moves(memory_->set_word(address_of(target, 0), word & mask));
    return;
  }
  budget_->spend(2ULL * target.count);
  for (int k = 0; k < target.count; ++k) {
    const bool bit = value.wide != nullptr ? value.wide->bit(k)
                                           : ((word >> static_cast<unsigned>(std::min(k, 63))) & 1U) != 0;
    pay_for_moves(memory_->set_bit(address_of(target, k), bit));
  }
}

// Through a buffer, since the two may overlap.
void FormulaEvaluator::copy_bits(const Reference& target, const Reference& source) {
  budget_->spend(WorkBudget::kStepsPerCall + (4ULL * target.count));
  copied_.clear();
  for (int k = 0; k < source.count; ++k)
    copied_.emplace_back(memory_->bit(address_of(source, k)), memory_->outcome_in(address_of(source, k)));
  for (int k = 0; k < target.count; ++k) {
    const auto& [value, outcome] = copied_[k];
    const int address = address_of(target, k);
    pay_for_moves(outcome ? memory_->set_open(address, *outcome) : memory_->set_bit(address, value));
  }
}

// An angle that depended on parameters is about to have bits instead.
void FormulaEvaluator::forget_node(const Reference& target, Position position) {
  if (target.variable == nullptr || !target.variable->has_reals()) return;
  Value& real = memory_->reals[target.variable->first_real + target.element];
  if (target.is_part) ClassicalArithmetic::require_constant({.number = real}, position);
  real = {};
}

}  // namespace ketwarp::detail
