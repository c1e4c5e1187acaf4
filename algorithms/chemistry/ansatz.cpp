#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ketwarp/chemistry.hpp>
#include <ketwarp/error.hpp>

#include "circuits/chemistry/determinants.hpp"
#include "simulator/lowering/segment.hpp"

namespace ketwarp {
namespace {

using namespace detail;

void check_width(int qubits) {
  if (qubits <= kMaxLoweredQubits) return;
  throw Error(ErrorKind::unsupported,
              fmt::format("at most {} spin orbitals can be simulated, not {}", kMaxLoweredQubits, qubits));
}

Reference filled_in_order(int qubits, int electrons) {
  check_width(qubits);
  if (electrons < 0 || electrons > qubits) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("{} spin orbitals cannot hold {} electrons", qubits, electrons));
  }
  Reference reference = {{.qubits = qubits, .electrons = electrons, .spin_order = SpinOrder::interleaved},
                         std::vector<int>(electrons)};
  std::iota(reference.occupied.begin(), reference.occupied.end(), 0);
  return reference;
}

bool keeps_sector(const Excitation& excitation, const Reference& reference) {
  const ElectronSector& sector = reference.sector;
  const std::uint64_t from = mask_of(excitation.from);
  const std::uint64_t to = mask_of(excitation.to);
  if (reference.needs_symmetry && symmetry_of(from | to, sector.qubit_symmetries) != 1) return false;
  if (!sector.spin_order) return true;
  const SpinLayout layout = {sector.qubits, *sector.spin_order};
  return layout.spin_of(from) == layout.spin_of(to);
}

// In lexicographic order.
std::vector<std::vector<int>> subsets(std::uint64_t qubits, int size) {
  if (size == 0) return {{}};
  std::vector<std::vector<int>> all;
  for (; qubits != 0; qubits &= qubits - 1) {
    for (std::vector<int>& rest : subsets(qubits & (qubits - 1), size - 1)) {
      rest.insert(rest.begin(), std::countr_zero(qubits));
      all.push_back(std::move(rest));
    }
  }
  return all;
}

}  // namespace

std::string to_string(const Excitation& excitation) {
  return fmt::format("{}_{}_{}", excitation.is_fermionic ? 't' : 'q', fmt::join(excitation.from, "_"),
                     fmt::join(excitation.to, "_"));
}

void append_excitation(Circuit& circuit, const Excitation& excitation, const Expression& t) {
  const auto& [from, to, is_fermionic] = excitation;
  // That call also refuses sides of different lengths.
  if (is_fermionic || from.size() != to.size()) {
    circuit.excitation(from, to, 2 * t);
    return;
  }
  std::vector<int> qubits = from;
  qubits.insert(qubits.end(), to.begin(), to.end());
  circuit.ladder_rotation(std::string(from.size(), '-') + std::string(to.size(), '+'), qubits, 2 * t);
}

std::vector<Excitation> generalized_singles_and_doubles(const Reference& reference) {
  check_width(reference.sector.qubits);
  std::vector<Excitation> excitations;
  for (const int rank : {2, 1}) {
    const std::vector<std::vector<int>> sides = subsets(bits_below(reference.sector.qubits), rank);
    for (auto from = sides.begin(); from != sides.end(); ++from) {
      for (auto to = std::next(from); to != sides.end(); ++to) {
        if (Excitation move = {*from, *to};
            (mask_of(*from) & mask_of(*to)) == 0 && keeps_sector(move, reference))
          excitations.push_back(std::move(move));
      }
    }
  }
  return excitations;
}

std::vector<Excitation> singles_and_doubles(const Reference& reference) {
  check_width(reference.sector.qubits);
  const std::uint64_t occupied = mask_of(reference.occupied);
  std::vector<Excitation> excitations;
  for (const int rank : {2, 1}) {
    const std::vector<std::vector<int>> targets =
        subsets(bits_below(reference.sector.qubits) & ~occupied, rank);
    for (const std::vector<int>& from : subsets(occupied, rank)) {
      for (const std::vector<int>& to : targets) {
        if (Excitation move = {from, to}; keeps_sector(move, reference))
          excitations.push_back(std::move(move));
      }
    }
  }
  return excitations;
}

Circuit hartree_fock(const Reference& reference) {
  Circuit circuit(reference.sector.qubits);
  for (const int qubit : reference.occupied) circuit.gate("x", {qubit});
  return circuit;
}

Circuit uccsd(const Reference& reference) {
  Circuit circuit = hartree_fock(reference);
  for (const Excitation& excitation : singles_and_doubles(reference)) {
    append_excitation(circuit, excitation, circuit.parameter(to_string(excitation)));
  }
  return circuit;
}

std::vector<Excitation> singles_and_doubles(int qubits, int electrons) {
  return singles_and_doubles(filled_in_order(qubits, electrons));
}

Circuit hartree_fock(int qubits, int electrons) { return hartree_fock(filled_in_order(qubits, electrons)); }

Circuit uccsd(int qubits, int electrons) { return uccsd(filled_in_order(qubits, electrons)); }

Circuit hardware_efficient(int qubits, int layers) {
  Circuit circuit(qubits);
  constexpr int kMostAngles = 1'000'000;
  if (layers < 0 || layers > kMostAngles / (2 * qubits)) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("an ansatz on {} qubits may have 0 to {} layers, not {}", qubits,
                            kMostAngles / (2 * qubits), layers));
  }
  for (int layer = 0; layer <= layers; ++layer) {
    for (int qubit = 0; layer != 0 && qubit + 1 < qubits; ++qubit) circuit.gate("cx", {qubit, qubit + 1});
    for (int qubit = 0; qubit < qubits; ++qubit) {
      for (const char* gate : {"ry", "rz"})
        circuit.gate(gate, {qubit}, {circuit.parameter(fmt::format("{}_{}_{}", gate, layer, qubit))});
    }
  }
  return circuit;
}

}  // namespace ketwarp
