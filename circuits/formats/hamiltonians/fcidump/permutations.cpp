// Real integrals always have (pq|rs) = (rs|pq) = (qp|sr). For real orbitals the twin (qp|rs) is equal too,
// and files leave it out. For orbitals of definite momentum or Lz it is not, and files leave it out where it
// is 0. No header key tells the two apart, so the lines must.
#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "circuits/chemistry/integrals.hpp"
#include "circuits/formats/hamiltonians/fcidump/fcidump.hpp"

namespace ketwarp::detail {
namespace {

using Orbitals = std::array<int, 4>;

// Above what a program might drop as too small, relative to the largest integral.
constexpr double kSignificant = 1e-6;

std::array<Orbitals, 4> equals_of(const Orbitals& orbitals) {
  const auto [p, q, r, s] = orbitals;
  return {{{p, q, r, s}, {r, s, p, q}, {q, p, s, r}, {s, r, q, p}}};
}

Orbitals key_of(const Orbitals& orbitals) { return std::ranges::max(equals_of(orbitals)); }
Orbitals twin_of(const Orbitals& orbitals) { return {orbitals[1], orbitals[0], orbitals[2], orbitals[3]}; }

bool differ(double a, double b) {
  constexpr double kAgreement = 1e-6;
  return std::abs(a - b) > kAgreement * std::max(1.0, std::abs(a));
}

struct Listed {
  const IntegralLine* line = nullptr;  // The last.
  bool has_adjoint = false;  // Listed as (pq|rs) and as (qp|sr), which no writer of one in eight does.
};

class IntegralTable {
 public:
  IntegralTable(const Fcidump& file, const Scanner& in) : file_(file), in_(in) {
    for (const IntegralLine& line : file.lines) add(line);
  }

  // Whether a twin that is not listed equals the integral, rather than being 0.
  [[nodiscard]] bool has_equal_twins(std::vector<std::string>& warnings) const {
    const Evidence found = gather_evidence();
    if (found.twins_differ && file_.permutations == 8)
      in_.fail(found.twins_differ->offset,
               "PERMSYM=8, but this integral differs from one equal to it by symmetry");
    if (file_.permutations) return file_.permutations == 8;
    if (found.twins_differ) return false;
    if (!found.in_doubt || found.shows_real_orbitals) return true;
    if (found.lists_all || file_.says_complex_orbitals) return false;
    if (found.couples_a_lone_pair) return true;
    const std::string doubt =
        "the symmetry of the integrals is unclear: (qp|rs) is not listed beside this (pq|rs). Add PERMSYM=8 "
        "to the "
        "header if they are equal, as for real orbitals, or PERMSYM=4 if it is 0, as for orbitals of "
        "definite "
        "momentum or Lz";
    if (!found.only_exchange_is_lone) in_.fail(found.in_doubt->offset, doubt);
    warnings.push_back(in_.warning(found.in_doubt->offset, doubt + ". They were taken to be equal"));
    return true;
  }

  void fill(Molecule& molecule, bool has_equal_twins) const {
    const int n = molecule.orbitals;
    molecule.one_body.resize(one_body_size(molecule));
    molecule.two_body.resize(two_body_size(molecule));
    const auto set_two_body = [&](const Orbitals& orbitals, double value) {
      for (const auto& [p, q, r, s] : equals_of(orbitals)) {
        const Orbitals spatial = {(p - 1) % n, (q - 1) % n, (r - 1) % n, (s - 1) % n};
        molecule.two_body[two_body_index(molecule, (p - 1) / n, (r - 1) / n, spatial)] = value;
      }
    };
    // In the file's order, so that the last of several copies counts.
    for (const auto& [value, orbitals, offset] : file_.lines) {
      const int p = orbitals[0] - 1;
      const int q = orbitals[1] - 1;
      if (p < 0) {
        molecule.core_energy = value;
      } else if (orbitals[3] == 0) {
        molecule.one_body[one_body_index(molecule, p / n, p % n, q % n)] = value;
        molecule.one_body[one_body_index(molecule, p / n, q % n, p % n)] = value;
      } else {
        set_two_body(orbitals, value);
        if (has_equal_twins) set_two_body(twin_of(orbitals), value);
      }
    }
  }

 private:
  struct Evidence {
    const IntegralLine* twins_differ = nullptr;
    // A lone (pq|rs) with p > q and r < s. Complex orbitals always have some: their exchange integrals.
    const IntegralLine* in_doubt = nullptr;
    bool shows_real_orbitals = false;  // A lone (pq|pq), which cannot exceed the exchange integral (pq|qp).
    bool lists_all = false;
    bool couples_a_lone_pair = false;  // Then p and q have the same momentum.
    bool only_exchange_is_lone = true;
  };

  void add(const IntegralLine& line) {
    const auto [entry, is_new] = listed_.try_emplace(key_of(line.orbitals));
    Listed& listed = entry->second;
    if (!is_new && differ(line.value, listed.line->value)) {
      in_.fail(line.offset, fmt::format("this integral, or one equal to it by symmetry, was {} before; the "
                                        "Hamiltonian must be Hermitian, with real integrals",
                                        listed.line->value));
    }
    if (!is_new && line.orbitals != listed.line->orbitals) {
      const std::array<Orbitals, 4> equals = equals_of(line.orbitals);
      listed.has_adjoint |= listed.line->orbitals == equals[2] || listed.line->orbitals == equals[3];
    }
    listed.line = &line;
    if (line.is_two_body()) largest_ = std::max(largest_, std::abs(line.value));
  }

  [[nodiscard]] bool is_significant(const Orbitals& orbitals) const {
    const auto found = listed_.find(key_of(orbitals));
    return found != listed_.end() && std::abs(found->second.line->value) > kSignificant * largest_;
  }

  [[nodiscard]] Evidence gather_evidence() const {
    Evidence found;
    for (const auto& [key, listed] : listed_) {
      const auto [p, q, r, s] = key;
      if (!listed.line->is_two_body() || p == q || r == s || !is_significant(key)) continue;
      found.lists_all |= listed.has_adjoint;
      if (const auto twin = listed_.find(key_of(twin_of(key))); twin != listed_.end()) {
        found.lists_all = true;
        if (std::abs(twin->second.line->value - listed.line->value) > kSignificant * largest_)
          found.twins_differ = listed.line;
        continue;
      }
      const bool is_exchange = p == s && q == r;
      if ((p > q) != (r > s) && found.in_doubt == nullptr) found.in_doubt = listed.line;
      found.shows_real_orbitals |= p == r && q == s;
      found.couples_a_lone_pair |=
          is_exchange && (is_significant({p, q, 0, 0}) || is_significant({p, q, p, p}));
      found.only_exchange_is_lone &= is_exchange;
    }
    return found;
  }

  const Fcidump& file_;
  const Scanner& in_;
  std::map<Orbitals, Listed> listed_;
  double largest_ = 0;
};

}  // namespace

void fill_integrals(const Fcidump& file, Molecule& molecule, const Scanner& in,
                    std::vector<std::string>& warnings) {
  const IntegralTable table(file, in);
  table.fill(molecule, table.has_equal_twins(warnings));
}

}  // namespace ketwarp::detail
