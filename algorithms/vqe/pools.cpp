#include "algorithms/vqe/pools.hpp"

#include <charconv>

#include <fmt/core.h>
#include <ketwarp/error.hpp>

namespace ketwarp {

Excitation parse_excitation(std::string_view name) {
  std::vector<int> modes;
  const char* const end = name.data() + name.size();
  for (const char* at = name.data() + (name.empty() ? 0 : 1); at != end && *at == '_';)
    at = std::from_chars(at + 1, end, modes.emplace_back()).ptr;
  const auto middle = modes.begin() + (std::ssize(modes) / 2);
  Excitation excitation = {{modes.begin(), middle}, {middle, modes.end()}, name.starts_with('t')};
  if (!modes.empty() && modes.size() % 2 == 0 && to_string(excitation) == name) return excitation;
  throw Error(ErrorKind::invalid_input,
              fmt::format("'{}' names no excitation, as t_0_1_4_5 or q_0_4 do", name));
}

std::vector<Excitation> detail::pool_of(const Reference& reference, const AdaptOptions& adapt) {
  if (!adapt.own_pool.empty()) return adapt.own_pool;
  if (adapt.pool == Pool::uccsd) return singles_and_doubles(reference);
  std::vector<Excitation> pool = generalized_singles_and_doubles(reference);
  for (Excitation& excitation : pool) excitation.is_fermionic = adapt.pool != Pool::qubit;
  return pool;
}

Circuit detail::ansatz_of(const Reference& reference, std::span<const Excitation> excitations) {
  Circuit circuit = hartree_fock(reference);
  for (std::size_t k = 0; k < excitations.size(); ++k)
    append_excitation(circuit, excitations[k],
                      circuit.parameter(fmt::format("k{}_{}", k + 1, to_string(excitations[k]))));
  return circuit;
}

AdaptResult detail::read_ansatz(const std::map<std::string, double>& parameters) {
  AdaptResult earlier;
  for (std::size_t k = 1; k <= parameters.size(); ++k) {
    const std::string prefix = fmt::format("k{}_", k);
    const auto found = parameters.lower_bound(prefix);
    if (found == parameters.end() || !found->first.starts_with(prefix)) {
      throw Error(
          ErrorKind::invalid_input,
          fmt::format(
              "ADAPT-VQE starts only from a result of its own, but no parameter is named like {}t_0_1_4_5",
              prefix));
    }
    earlier.excitations.push_back(parse_excitation(std::string_view(found->first).substr(prefix.size())));
    earlier.parameters.push_back(found->second);
  }
  return earlier;
}

}  // namespace ketwarp
