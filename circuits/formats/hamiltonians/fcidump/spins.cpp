// Programs lay unrestricted integrals out in three ways: in blocks that lines of zeros end, with the spins
// taking turns, or with all orbitals of spin down after those of spin up.
#include <algorithm>

#include <fmt/core.h>

#include "circuits/chemistry/integrals.hpp"
#include "circuits/formats/hamiltonians/fcidump/fcidump.hpp"

namespace ketwarp::detail {
namespace {

// Molpro's blocks: the spins of p and q, and of r and s. The last two are of one-body integrals.
constexpr std::array<std::array<int, 2>, 5> kBlocks = {{{0, 0}, {1, 1}, {0, 1}, {0, -1}, {1, -1}}};

bool is_separator(const IntegralLine& line) { return line.is_core() && line.value == 0; }

// A restricted file may repeat its core line, but lists no integrals between the copies.
bool has_blocks(const Fcidump& file) {
  if (file.first_beyond) return false;
  const auto is_integral = [](const IntegralLine& line) { return !line.is_core(); };
  const auto last = std::find_if(file.lines.rbegin(), file.lines.rend(), is_integral).base();
  return std::count_if(file.lines.begin(), last, is_separator) >= (file.says_unrestricted ? 1 : 2);
}

void join_blocks(Fcidump& file, const Scanner& in) {
  std::vector<IntegralLine> lines;
  std::size_t block = 0;
  for (IntegralLine line : file.lines) {
    if (block < kBlocks.size() && is_separator(line)) {
      ++block;
      continue;
    }
    if (!line.is_core()) {
      if (block == kBlocks.size() || line.is_two_body() != (kBlocks[block][1] >= 0)) {
        in.fail(
            line.offset,
            "this line is out of place: an unrestricted FCIDUMP has blocks of up-up, down-down and up-down "
            "two-body integrals, then of up and down one-body ones, each ended by '0.0 0 0 0 0'");
      }
      for (std::size_t k = 0; k < (line.is_two_body() ? 4 : 2); ++k)
        line.orbitals[k] += kBlocks[block][k / 2] * file.orbitals;
    }
    lines.push_back(line);
  }
  if (block + 1 < kBlocks.size())
    in.fail(in.offset(),
            fmt::format("end of file in block {} of the 5 of an unrestricted FCIDUMP", block + 1));
  file.lines = std::move(lines);
}

// No integral moves an electron from one spin to the other.
template <class SpinOf>
bool keeps_spins(const Fcidump& file, const SpinOf& spin_of) {
  return std::ranges::all_of(file.lines, [&](const IntegralLine& line) {
    const auto [p, q, r, s] = line.orbitals;
    return line.value == 0 || (spin_of(p) == spin_of(q) && spin_of(r) == spin_of(s));
  });
}

void renumber_spin_orbitals(Fcidump& file, int orbitals, const Scanner& in) {
  int highest = 0;
  for (const IntegralLine& line : file.lines) highest = std::max(highest, std::ranges::max(line.orbitals));
  const bool may_alternate = keeps_spins(file, [](int p) { return p % 2; });
  const bool may_follow = keeps_spins(file, [orbitals](int p) { return p > orbitals; });
  // Where NORB counts spin orbitals, they take turns by custom.
  const bool is_clear = may_alternate != may_follow || (may_follow && (orbitals == 1 || !file.first_beyond));
  if (file.first_beyond && (highest != 2 * orbitals || !is_clear)) {
    in.fail(*file.first_beyond,
            fmt::format("an orbital must be a whole number from 0 to {}, unless the file is unrestricted and "
                        "shows which of its {} spin orbitals have spin down",
                        orbitals, 2 * orbitals));
  }
  if (!is_clear || (!file.first_beyond && file.orbitals % 2 != 0)) {
    in.fail(file.start,
            "the header says unrestricted (UHF), but the integrals are neither in five blocks nor over spin "
            "orbitals; the file may have been cut off");
  }
  std::erase_if(file.lines, [](const IntegralLine& line) { return line.value == 0 && !line.is_core(); });
  if (!may_alternate) return;
  const auto renumbered = [orbitals](int p) {
    return p == 0 ? 0 : ((p + 1) / 2) + (p % 2 == 0 ? orbitals : 0);
  };
  for (IntegralLine& line : file.lines)
    std::ranges::transform(line.orbitals, line.orbitals.begin(), renumbered);
  if (const std::vector<int> labels = file.orbital_symmetries; std::ssize(labels) == 2 * orbitals) {
    for (int p = 1; p <= 2 * orbitals; ++p) file.orbital_symmetries[renumbered(p) - 1] = labels[p - 1];
  }
}

}  // namespace

void separate_spins(Fcidump& file, Molecule& molecule, const Scanner& in) {
  const bool is_in_blocks = has_blocks(file);
  molecule.unrestricted = is_in_blocks || file.says_unrestricted || file.first_beyond;
  const bool counts_spin_orbitals = molecule.unrestricted && !is_in_blocks && !file.first_beyond;
  molecule.orbitals = counts_spin_orbitals ? file.orbitals / 2 : file.orbitals;
  if (molecule.orbitals > kMaxOrbitals) refuse_orbital_count(in, file.start, std::to_string(file.orbitals));
  if (!molecule.unrestricted) {
    // Some programs end the two-body integrals with a line of zeros, and give the core energy later.
    if (!file.lines.empty() && file.lines.back().is_core())
      file.lines.erase(std::remove_if(file.lines.begin(), file.lines.end() - 1, is_separator),
                       file.lines.end() - 1);
    return;
  }
  if (is_in_blocks) {
    join_blocks(file, in);
  } else {
    renumber_spin_orbitals(file, molecule.orbitals, in);
  }
  if (file.electrons > 2 * molecule.orbitals)
    in.fail(file.start, fmt::format("{} spin orbitals cannot hold NELEC={}", file.orbitals, *file.electrons));
  if (const std::vector<int> labels = file.orbital_symmetries; std::ssize(labels) == molecule.orbitals)
    file.orbital_symmetries.insert(file.orbital_symmetries.end(), labels.begin(), labels.end());
}

}  // namespace ketwarp::detail
