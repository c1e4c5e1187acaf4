#include "simulator/spaces/sector/operators/integral_links.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/masked_bits.hpp"
#include "linalg/runtime/bits.hpp"
#include "simulator/spaces/sector/tiles/pair_lists.hpp"

namespace ketwarp::detail {
namespace {

u32 signed_pair(std::size_t pair, u64 others, u64 two_bits) {
  return static_cast<u32>((2 * pair) + (has_odd_parity(others & bits_between(two_bits)) ? 1 : 0));
}

// Each row, and then its negative.
std::vector<double> with_negatives(std::span<const double> table, std::size_t pitch) {
  std::vector<double> both;
  for (std::size_t first = 0; first < table.size(); first += pitch) {
    for (const double sign : {1.0, -1.0}) {
      for (const double value : table.subspan(first, pitch)) both.push_back(sign * value);
    }
  }
  return both;
}

// Calls `visit(p, q, source)` for each E_pq that leads from another string to this one.
template <class Visit>
void for_each_hop(const Strings& strings, u64 string, const Visit& visit) {
  for (u64 full = string; full != 0; full &= full - 1) {
    for (u64 empty = bits_below(strings.bits) & ~string; empty != 0; empty &= empty - 1)
      visit(std::countr_zero(full), std::countr_zero(empty),
            static_cast<u32>(strings.rank(string ^ lowest_bit(full) ^ lowest_bit(empty))));
  }
}

// For each E_rs of the columns, its output. With real orbitals, E_rs and E_sr share one.
std::vector<u32> number_outputs(std::span<const double> opposite, std::size_t bits) {
  const double largest =
      std::abs(std::ranges::max(opposite, {}, [](double value) { return std::abs(value); }));
  bool is_symmetric = true;
  for (std::size_t at = 0; at < opposite.size() && is_symmetric; ++at) {
    const std::size_t hop = at % (bits * bits);
    is_symmetric =
        std::abs(opposite[at] - opposite[at - hop + (hop % bits * bits) + (hop / bits)]) <= 1e-15 * largest;
  }
  std::vector<u32> outputs(bits * bits);
  for (std::size_t hop = 0; hop < outputs.size(); ++hop) {
    const std::size_t high = std::max(hop / bits, hop % bits);
    outputs[hop] =
        static_cast<u32>(is_symmetric ? (high * (high + 1) / 2) + std::min(hop / bits, hop % bits) : hop);
  }
  return outputs;
}

// A row's own E_pp all lead from itself, so they are one link, with a row of the table for their sum.
LinkedProducts link_rows(const Strings& rows, std::span<const double> integrals, u32 outputs,
                         DeviceTables& tables) {
  std::vector<double> table = with_negatives(integrals, outputs);
  std::vector<StringLink> links;
  u32 row = 0;
  for (const u64 string : list_strings(rows.bits, rows.ones)) {
    const std::size_t own = table.size();
    links.push_back({row++, static_cast<u32>(own / outputs)});
    table.resize(own + outputs);
    for (const std::size_t p : positions_in(string)) {
      for (std::size_t m = 0; m < outputs; ++m)
        table[own + m] += integrals[(p * (rows.bits + 1) * outputs) + m];
    }
    for_each_hop(rows, string, [&](int p, int q, u32 source) {
      links.push_back({source, signed_pair((p * rows.bits) + q, string, bit(p) | bit(q))});
    });
  }
  return {tables.upload(links), row, static_cast<u32>(links.size() / row), tables.upload(table), outputs};
}

OppositeSpinTerms link_opposite_spins(std::span<const double> opposite, const SectorBasis& basis,
                                      DeviceTables& tables) {
  const Strings& columns = basis.columns;
  const std::size_t bits = columns.bits;
  const std::vector<u32> output_of = number_outputs(opposite, bits);
  const u32 outputs = output_of.back() + 1;
  std::vector<double> integrals(opposite.size() / output_of.size() * outputs);
  for (std::size_t at = 0; at < opposite.size(); ++at)
    integrals[(at / output_of.size() * outputs) + output_of[at % output_of.size()]] = opposite[at];
  std::vector<u32> reversed(outputs);
  for (std::size_t hop = 0; hop < output_of.size(); ++hop)
    reversed[output_of[hop]] = output_of[(hop % bits * bits) + (hop / bits)];

  const u32 length = columns.ones * (columns.bits - columns.ones + 1);
  std::vector<StringLink> links(length * columns.count);
  u32 column = 0;
  for (const u64 string : list_strings(columns.bits, columns.ones)) {
    std::size_t at = column;
    const auto add = [&](int r, int s, u32 source) {
      links[at] = {source, signed_pair(output_of[(r * bits) + s], string, bit(r) ^ bit(s))};
      at += columns.count;
    };
    for (const int r : positions_in(string)) add(r, r, column);
    for_each_hop(columns, string, add);
    ++column;
  }
  return {link_rows(basis.rows, integrals, outputs, tables), outputs, tables.upload(links), length,
          tables.upload(reversed)};
}

SameSpinTerms link_same_spin(std::span<const double> integrals, const Strings& strings,
                             DeviceTables& tables) {
  if (integrals.empty()) return {};
  const auto pairs = static_cast<u32>(binomial(strings.bits, 2));
  const auto per_string = static_cast<u32>(binomial(strings.ones, 2));
  const std::vector<u64> free_pairs = list_strings(strings.bits - strings.ones + 2, 2);
  std::vector<StringLink> links;
  std::vector<u32> sources(strings.count * per_string);
  std::vector<u32> found(strings.count);
  for (const u64 others : list_strings(strings.bits, strings.ones - 2)) {
    for (const u64 free_pair : free_pairs) {
      const u64 pair = deposit_bits(free_pair, ~others);
      const u64 string = strings.rank(others | pair);
      sources[(string * per_string) + found[string]++] = static_cast<u32>(links.size());
      links.push_back({static_cast<u32>(string), signed_pair(pair_number(pair), others, pair)});
    }
  }
  const LinkedProducts products = {tables.upload(links), static_cast<u32>(links.size() / free_pairs.size()),
                                   static_cast<u32>(free_pairs.size()),
                                   tables.upload(with_negatives(integrals, pairs)), pairs};
  return {products, tables.upload(sources), per_string};
}

}  // namespace

IntegralCost::IntegralCost(const Sector& sector) {
  const int row_bits = count_ones(sector.kinds.rows);
  const int column_bits = count_ones(sector.kinds.columns);
  const auto outputs = static_cast<double>(binomial(column_bits + 1, 2));
  const double row_links = (sector.row_ones * (row_bits - sector.row_ones)) + 1;
  multiply_adds = outputs * row_links;
  collected = sector.column_ones * (column_bits - sector.column_ones + 1);
  const auto rows = static_cast<double>(sector.rows());
  const auto columns = static_cast<double>(sector.columns());
  bytes = sizeof(double) * ((rows * (row_links + outputs)) + (columns * (collected + (2 * outputs))));
  for (const auto& [bits, ones] : {std::pair(row_bits, sector.row_ones), {column_bits, sector.column_ones}}) {
    // The narrowest panels of a GPU, or those of several threads.
    constexpr double kPanelBytes = 16 * sizeof(double);
    constexpr double kThreadPanelsBytes = 4096;
    const auto pairs = static_cast<double>(binomial(ones, 2));
    multiply_adds += pairs * static_cast<double>(binomial(bits - ones + 2, 2));
    collected += pairs / 4;
    bytes += static_cast<double>(binomial(bits, ones)) *
             (pairs == 0 ? 0 : (12 * pairs) + (std::max(kPanelBytes * pairs, kThreadPanelsBytes) / 2));
  }
}

IntegralProductJob load_integrals(const SectorIntegrals& integrals, const SectorBasis& host_basis,
                                  DeviceTables& tables) {
  return {host_basis.rows.count, host_basis.columns.count,
          link_opposite_spins(integrals.opposite, host_basis, tables),
          link_same_spin(integrals.same[0], host_basis.rows, tables),
          link_same_spin(integrals.same[1], host_basis.columns, tables)};
}

}  // namespace ketwarp::detail
