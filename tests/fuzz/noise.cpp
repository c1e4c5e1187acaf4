#include <array>

#include <ketwarp/noise.hpp>

#include "circuits/noise/noise_rules.hpp"
#include "tests/fuzz/target.hpp"

void ketwarp::fuzz::try_input(std::string_view bytes) {
  constexpr std::array<int, 3> kQubits = {2, 0, 1};
  detail::NoiseRules rules(parse_noise_model(bytes), kQubits.size());
  const auto check = [&](std::size_t channel, std::span<const int> qubits) {
    require(rules.model().channels.at(channel).channel.qubits() == std::ssize(qubits),
            "a channel fits its qubits");
  };
  for (const auto& [name, width] : {std::pair("h", 1), {"measure", 1}, {"cx", 2}, {"ccx", 3}})
    rules.follow({.name = name, .qubits = std::span(kQubits).first(width)}, check);
  for (const int qubit : kQubits)
    require(rules.misreading(qubit, true) >= 0 && rules.misreading(qubit, true) <= 1,
            "a probability is from 0 to 1");
  static_cast<void>(rules.warnings());
}
