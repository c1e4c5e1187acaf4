// An FCIDUMP is read in three steps: its lines, which spin each belongs to, and which integrals each stands
// for.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <ketwarp/molecule.hpp>

#include "circuits/formats/hamiltonians/scanner.hpp"

namespace ketwarp::detail {

struct IntegralLine {
  double value = 0;
  std::array<int, 4> orbitals = {};  // From 1, and 0 where there is none.
  std::size_t offset = 0;

  [[nodiscard]] bool is_two_body() const { return orbitals[3] != 0; }
  [[nodiscard]] bool is_one_body() const { return orbitals[1] != 0 && orbitals[3] == 0; }
  [[nodiscard]] bool is_core() const { return orbitals[0] == 0; }
};

struct Fcidump {
  std::size_t start = 0;
  int orbitals = 0;
  std::optional<int> electrons;
  std::optional<int> spin;
  std::optional<int> symmetry;
  std::vector<int> orbital_symmetries;
  bool says_unrestricted = false;
  bool says_complex_orbitals = false;
  std::optional<int> permutations;          // How many integrals a line stands for: 4 or 8.
  std::vector<IntegralLine> lines;          // Without the orbitals' energies.
  std::optional<std::size_t> first_beyond;  // Where an orbital is first above NORB.
};

[[noreturn]] void refuse_orbital_count(const Scanner& in, std::size_t offset, std::string_view count);

// Takes the scanner at the header, and leaves it at the end of the text.
[[nodiscard]] Fcidump read_fcidump_lines(Scanner& in);

// Settles the number of orbitals and whether they are unrestricted. If they are, the lines then number those
// of spin down after those of spin up, and have no separators.
void separate_spins(Fcidump& file, Molecule& molecule, const Scanner& in);

void fill_integrals(const Fcidump& file, Molecule& molecule, const Scanner& in,
                    std::vector<std::string>& warnings);

}  // namespace ketwarp::detail
