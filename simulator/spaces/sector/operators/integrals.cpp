#include "simulator/spaces/sector/operators/integrals.hpp"

#include <bit>

#include "linalg/runtime/bits.hpp"

namespace ketwarp::detail {
namespace {

// Of a term on one kind: the Z that are no part of a Jordan-Wigner string. Each is 1 - 2 n.
u64 counted_bits(u64 flips, u64 signs) { return (signs & ~flips) ^ bits_between(flips); }

// weight A^(created) A(removed)
struct Product {
  u64 created = 0;
  u64 removed = 0;
  double weight = 1;

  [[nodiscard]] int rank() const { return count_ones(created); }
};

std::vector<Product> expand(u64 flips, u64 signs) {
  const u64 counted = counted_bits(flips, signs);
  std::vector<Product> products;
  u64 subset = 0;
  do {
    const u64 created = subset & flips;
    const u64 numbers = subset & counted;
    if (2 * count_ones(created) == count_ones(flips)) {
      // A's sign leaves out the bit that it removes, while the string's counts it.
      const bool is_negated = has_odd_parity((created & signs) ^ (numbers & ~bits_between(flips)));
      products.push_back({created | numbers, (flips ^ created) | numbers,
                          (is_negated ? -1.0 : 1.0) * static_cast<double>(bit(count_ones(numbers)))});
    }
    subset = (subset - (flips | counted)) & (flips | counted);
  } while (subset != 0);
  return products;
}

struct Hop {
  std::size_t place = 0;
  double weight = 0;
};

// For a product of rank 0 or 1.
std::vector<Hop> as_hops(const Product& product, std::size_t bits, int ones) {
  if (product.rank() == 1)
    return {{(std::countr_zero(product.created) * bits) + std::countr_zero(product.removed), product.weight}};
  std::vector<Hop> hops;
  hops.reserve(bits);
  for (std::size_t p = 0; p < bits; ++p) hops.push_back({p * (bits + 1), product.weight / ones});
  return hops;
}

}  // namespace

bool is_two_body(const FlippingTerm& term) {
  const StringPair counted = {counted_bits(term.flips.row, term.term.signs.row),
                              counted_bits(term.flips.column, term.term.signs.column)};
  return !term.is_imaginary && term.flips.size() + (2 * counted.size()) <= 4;
}

u32 pair_number(u64 two_bits) {
  const auto high = static_cast<u32>(std::bit_width(two_bits)) - 1;
  return (high * (high - 1) / 2) + std::countr_zero(two_bits);
}

SectorIntegrals::SectorIntegrals(std::span<const FlippingTerm> terms, const Sector& sector) {
  const std::array<std::size_t, 2> bits = {static_cast<std::size_t>(count_ones(sector.kinds.rows)),
                                           static_cast<std::size_t>(count_ones(sector.kinds.columns))};
  const std::array ones = {sector.row_ones, sector.column_ones};
  opposite.resize(bits[0] * bits[0] * bits[1] * bits[1]);
  const auto add_same = [&](int kind, const Product& product, double weight) {
    const std::size_t pairs = bits[kind] * (bits[kind] - 1) / 2;
    if (ones[kind] < 2) return;
    same[kind].resize(pairs * pairs);
    same[kind][(pair_number(product.removed) * pairs) + pair_number(product.created)] +=
        weight * product.weight;
  };
  for (const auto& [flips, term, is_imaginary] : terms) {
    const std::vector<Product> in_columns = expand(flips.column, term.signs.column);
    for (const Product& row : expand(flips.row, term.signs.row)) {
      for (const Product& column : in_columns) {
        if (row.rank() == 2 || column.rank() == 2) {
          add_same(row.rank() == 2 ? 0 : 1, row.rank() == 2 ? row : column, term.coefficient);
          continue;
        }
        const std::vector<Hop> column_hops = as_hops(column, bits[1], ones[1]);
        for (const Hop& left : as_hops(row, bits[0], ones[0])) {
          for (const Hop& right : column_hops)
            opposite[(left.place * bits[1] * bits[1]) + right.place] +=
                term.coefficient * left.weight * right.weight;
        }
      }
    }
  }
}

}  // namespace ketwarp::detail
