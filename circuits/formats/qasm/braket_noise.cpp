#include "circuits/formats/qasm/braket_noise.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include <ketwarp/noise.hpp>

#include "circuits/model/checks.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

using Numbers = std::span<const double>;

Channel two_qubit_dephasing(Numbers p) {
  std::vector<std::vector<HostComplex>> kraus;
  for (const double high : {1, -1}) {
    for (const double low : {1, -1}) {
      const double root = std::sqrt(kraus.empty() ? 1 - p[0] : p[0] / 3);
      std::vector<HostComplex>& entries = kraus.emplace_back(16);
      entries[0] = root;
      entries[5] = root * low;
      entries[10] = root * high;
      entries[15] = root * low * high;
    }
  }
  return Channel(kraus);
}

// Damps toward 0 with probability p[1], and otherwise toward 1.
Channel generalized_damping(Numbers p) {
  const double moves = std::sqrt(p[0]);
  const double stays = std::sqrt(1 - p[0]);
  const double down = std::sqrt(p[1]);
  const double up = std::sqrt(1 - p[1]);
  return Channel(
      {{down, 0, 0, down * stays}, {0, down * moves, 0, 0}, {up * stays, 0, 0, up}, {0, 0, up * moves, 0}});
}

struct NamedChannel {
  std::string_view name;
  std::size_t numbers;
  Channel (*make)(Numbers);
};

// Braket's depolarizing probability is that of an error, so the identity has no share in it.
constexpr auto kChannels = std::to_array<NamedChannel>({
    {"bit_flip", 1, [](Numbers p) { return Channel::pauli(p[0], 0, 0); }},
    {"phase_flip", 1, [](Numbers p) { return Channel::pauli(0, 0, p[0]); }},
    {"pauli_channel", 3, [](Numbers p) { return Channel::pauli(p[0], p[1], p[2]); }},
    {"depolarizing", 1, [](Numbers p) { return Channel::depolarizing(p[0] * 4 / 3); }},
    {"two_qubit_depolarizing", 1, [](Numbers p) { return Channel::depolarizing(p[0] * 16 / 15, 2); }},
    {"two_qubit_dephasing", 1, two_qubit_dephasing},
    {"amplitude_damping", 1, [](Numbers p) { return Channel::amplitude_damping(p[0]); }},
    {"generalized_amplitude_damping", 2, generalized_damping},
    {"phase_damping", 1, [](Numbers p) { return Channel::phase_damping(p[0]); }},
});

}  // namespace

std::vector<Matrix> braket_channel(std::string_view name, std::span<const double> numbers) {
  const auto* found = std::ranges::find(kChannels, name, &NamedChannel::name);
  if (found == kChannels.end()) {
    std::vector<std::string_view> names = {"kraus"};
    for (const NamedChannel& known : kChannels) names.push_back(known.name);
    throw Error(ErrorKind::invalid_input,
                fmt::format("unknown channel {}{}", in_quotes(name), suggestion(name, names)));
  }
  if (numbers.size() != found->numbers) {
    throw Error(ErrorKind::invalid_input, fmt::format("channel {} takes {}, not {}", in_quotes(name),
                                                      counted(found->numbers, "number"), numbers.size()));
  }
  for (const double number : numbers) check_probability(fmt::format("each number of {}", name), number);
  const Channel channel = found->make(numbers);
  std::vector<Matrix> kraus;
  for (const std::vector<HostComplex>& entries : channel.kraus())
    kraus.push_back({.order = channel.qubits() == 1 ? 2U : 4U, .entries = entries});
  return kraus;
}

// One Newton step toward K S^(-1/2), where S is the sum of K^ K. It squares the error.
void mend_rounding(std::vector<Matrix>& kraus) {
  Matrix defect = Matrix::identity(kraus.front().order);
  for (const Matrix& matrix : kraus) {
    const Matrix effect = adjoint(matrix) * matrix;
    for (std::size_t k = 0; k < effect.entries.size(); ++k) defect.entries[k] -= effect.entries[k];
  }
  const auto is_within = [&](double bound) {
    return std::ranges::all_of(defect.entries, [&](HostComplex entry) { return std::abs(entry) <= bound; });
  };
  if (is_within(1e-14) || !is_within(1e-5)) return;
  for (Matrix& matrix : kraus) {
    const Matrix change = matrix * defect;
    for (std::size_t k = 0; k < change.entries.size(); ++k) matrix.entries[k] += 0.5 * change.entries[k];
  }
}

}  // namespace ketwarp::detail
