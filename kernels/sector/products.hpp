// An observable times a vector of a sector, in two forms. What would leave the sector is dropped.
#pragma once

#include "kernels/sector/basis.hpp"

namespace ketwarp::detail {

struct StringTerm {
  StringPair signs;
  double coefficient = 0;
};

// Terms that flip the same bits. They end where the next group's begin.
struct StringGroup {
  StringPair flips;
  u32 end = 0;
  bool is_imaginary = false;
};

// Any Pauli sum: out[s] is the sum, over groups, of in[s ^ flips] times their terms' coefficients, each
// negated where s has odd parity on its signs.
struct PauliProductJob {
  SectorBasis basis;
  const StringGroup* groups = nullptr;
  u32 group_count = 0;
  const StringTerm* terms = nullptr;
  SectorVectors in;
  SectorVectors out;
  bool adds = false;  // to `out`
};

// A string that a list leads to, and a row or column of a table of integrals; times 2, plus 1 for a minus
// sign.
struct StringLink {
  u32 string = 0;
  u32 signed_pair = 0;

  [[nodiscard]] KW_INLINE u32 pair() const { return signed_pair >> 1; }
  [[nodiscard]] KW_INLINE bool is_negated() const { return (signed_pair & 1) != 0; }
};

// Small matrix products: for each list, G[m][column] is the sum over its links of
// integrals[link.signed_pair][m] * C[link.string][column]. An odd row of the table is minus the one before.
struct LinkedProducts {
  const StringLink* links = nullptr;  // [list][link]
  u32 lists = 0;
  u32 length = 0;
  const double* integrals = nullptr;
  u32 pitch = 0;
};

// Two electrons of one spin hop. A list has the strings that one string of two electrons fewer leads to. Its
// links are its outputs too: G[link.pair()] goes to link.string, with the link's sign.
struct SameSpinTerms {
  LinkedProducts products;  // No lists if there are no such terms.
  // For each string, the outputs that go to it, as list * length + link.
  const u32* sources = nullptr;
  u32 sources_of_string = 0;
};

// One electron of each spin hops. The lists are those of the rows, and the outputs all pairs of the columns'
// orbitals. A column then takes G[link.pair()][link.string] from each of its own links, with the link's sign.
struct OppositeSpinTerms {
  LinkedProducts products;
  u32 outputs = 0;
  const StringLink* column_links = nullptr;  // [link][column]
  u32 links_of_column = 0;
  const u32* reversed_outputs = nullptr;  // For each hop, the one that undoes it.
};

// Real one- and two-electron terms, which overwrite `out`.
struct IntegralProductJob {
  u64 rows = 0;
  u64 columns = 0;
  OppositeSpinTerms opposite;
  SameSpinTerms in_rows;
  SameSpinTerms in_columns;
  SectorVectors in = {};
  SectorVectors out = {};
  double* scratch = nullptr;
  u64 scratch_size = 0;  // in doubles
};

}  // namespace ketwarp::detail
