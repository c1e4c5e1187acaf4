#include "circuits/formats/hamiltonians/fcidump/fcidump.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "circuits/chemistry/spin.hpp"
#include "circuits/formats/hamiltonians/fermions.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

// Fortran passes over the lines before a namelist, so titles and comments of any kind stand there.
bool skip_to_header(Scanner& in) {
  if (in.peek() == '&' || in.peek() == '$') return true;
  constexpr int kMostLinesBefore = 200;
  for (int line = 0; line < kMostLinesBefore && !in.at_end(); ++line) {
    while (!in.at_line_end()) in.advance();
    in.skip_blank_lines();
    if ((in.peek() == '&' || in.peek() == '$') && to_upper(in.peek(1)) == 'F' && to_upper(in.peek(2)) == 'C')
      return true;
  }
  return false;
}

// Programs list each kind of integral in the order of the orbitals, so the kind that a cut file ends with
// stops short of the last orbital.
bool looks_cut_off(const Fcidump& file, const Molecule& molecule) {
  if (std::ranges::none_of(file.lines, &IntegralLine::is_one_body)) return true;
  const bool ends_with_two_body = file.lines.back().is_two_body();
  std::uint64_t named = 0;
  std::uint64_t on_diagonal = 0;
  for (const IntegralLine& line : file.lines) {
    if (line.is_core() || line.is_two_body() != ends_with_two_body) continue;
    std::uint64_t orbitals = 0;
    for (const int orbital : line.orbitals) orbitals |= orbital == 0 ? 0 : bit(orbital - 1);
    named |= orbitals;
    if (std::has_single_bit(orbitals)) on_diagonal |= orbitals;
  }
  const int count = molecule.unrestricted ? 2 * molecule.orbitals : molecule.orbitals;
  const int diagonal = std::popcount(on_diagonal);
  return named < bit(count - 1) || (diagonal > 0 && diagonal < count && on_diagonal == bits_below(diagonal));
}

void check_ending(const Fcidump& file, const Molecule& molecule, const Scanner& in,
                  std::vector<std::string>& warnings) {
  if (!file.lines.empty() && file.lines.back().is_core()) return;
  const bool has_core = std::ranges::any_of(file.lines, &IntegralLine::is_core);
  if (!looks_cut_off(file, molecule)) {
    if (!has_core) {
      warnings.push_back(in.warning(in.offset(),
                                    "there is no core energy, so it is taken to be 0; if the file is "
                                    "whole, the line '0.0 0 0 0 0' says so"));
    }
  } else if (has_core) {
    warnings.push_back(in.warning(in.offset(),
                                  "the integrals stop short of the last orbital, as if the file were "
                                  "cut off; if it is whole, move the core energy to its end"));
  } else {
    in.fail(in.offset(),
            "end of file before the core energy and the last orbital's integrals, so it seems cut "
            "off; if it is whole, add the line '0.0 0 0 0 0'");
  }
}

// PySCF counts from 0 unless told otherwise, and in an order of its own. Its ISYM is always 1.
bool has_molpro_labels(const Fcidump& file, const Molecule& molecule) {
  return std::ssize(file.orbital_symmetries) == (molecule.unrestricted ? 2 : 1) * molecule.orbitals &&
         std::ranges::all_of(file.orbital_symmetries, [](int label) { return label >= 1 && label <= 8; });
}

}  // namespace

std::optional<Hamiltonian> read_fcidump(Scanner scanner, SpinOrder order) {
  if (!skip_to_header(scanner)) return std::nullopt;
  Fcidump file = read_fcidump_lines(scanner);
  Molecule molecule = {.electrons = file.electrons, .spin = file.spin, .symmetry = file.symmetry};
  separate_spins(file, molecule, scanner);
  if (has_molpro_labels(file, molecule)) molecule.orbital_symmetries = file.orbital_symmetries;
  std::vector<std::string> warnings;
  fill_integrals(file, molecule, scanner, warnings);
  check_ending(file, molecule, scanner, warnings);
  Hamiltonian hamiltonian = jordan_wigner(std::move(molecule), order);
  hamiltonian.warnings = std::move(warnings);
  return hamiltonian;
}

}  // namespace ketwarp::detail
