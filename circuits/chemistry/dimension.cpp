#include <array>
#include <cmath>
#include <cstdlib>

#include <ketwarp/electrons.hpp>

#include "circuits/chemistry/spin.hpp"

namespace ketwarp {
namespace {

using namespace detail;

// For each number of electrons, how many ways there are to place them with each symmetry, counted from 0.
using Ways = std::vector<std::array<double, 8>>;

Ways ways_to_fill(std::uint64_t qubits, const std::vector<int>& symmetries) {
  Ways ways = {{1}};
  for (; qubits != 0; qubits &= qubits - 1) {
    const int added = symmetries.empty() ? 0 : symmetries.at(std::countr_zero(qubits)) - 1;
    ways.emplace_back();
    for (std::size_t count = ways.size() - 1; count > 0; --count) {
      for (int symmetry = 0; symmetry < 8; ++symmetry)
        ways[count].at(symmetry ^ added) += ways[count - 1][symmetry];
    }
  }
  return ways;
}

double count_determinants(const ElectronSector& sector, std::optional<int> spin) {
  const SpinLayout layout = {sector.qubits, sector.spin_order.value_or(SpinOrder::interleaved)};
  const Ways ups = ways_to_fill(layout.up_qubits(), sector.qubit_symmetries);
  const Ways downs = ways_to_fill(layout.down_qubits(), sector.qubit_symmetries);
  double count = 0;
  for (int up = 0; up < std::ssize(ups); ++up) {
    for (int down = 0; down < std::ssize(downs); ++down) {
      if (sector.electrons.value_or(up + down) != up + down || spin.value_or(up - down) != up - down)
        continue;
      for (int a = 0; a < 8; ++a) {
        for (int b = 0; b < 8; ++b) {
          if (!sector.symmetry || (a ^ b) + 1 == *sector.symmetry) count += ups[up][a] * downs[down][b];
        }
      }
    }
  }
  return count;
}

}  // namespace

double dimension(const ElectronSector& sector) {
  if (!sector.electrons && !sector.spin && !sector.spin_squared && !sector.symmetry)
    return std::ldexp(1, sector.qubits);
  if (!sector.spin_squared) return count_determinants(sector, sector.spin);
  // Each multiplet of spin s or more has one state whose z component is s.
  const int twice = twice_spin_of(*sector.spin_squared);
  const double multiplets = count_determinants(sector, twice) - count_determinants(sector, twice + 2);
  if (!sector.spin) return multiplets * (twice + 1);
  return std::abs(*sector.spin) <= twice && (twice - *sector.spin) % 2 == 0 ? multiplets : 0;
}

}  // namespace ketwarp
