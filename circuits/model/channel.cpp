#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/noise.hpp>

#include "circuits/model/checks.hpp"
#include "circuits/model/gates/matrix.hpp"
#include "linalg/runtime/refuse.hpp"

namespace ketwarp {
namespace {

using detail::refuse;

using detail::check_probability;
using detail::HostComplex;
using KrausSet = std::vector<std::vector<HostComplex>>;

// Lets through matrices that were written with eight digits.
constexpr double kTraceTolerance = 1e-7;
constexpr double kRounding = 1e-12;
constexpr std::size_t kMostKrausMatrices = 256;

// The largest entry of |sum of K^ K - 1|; infinite if an entry is not finite.
double trace_defect(const KrausSet& kraus, std::size_t order) {
  detail::Matrix sum = detail::Matrix::identity(order);
  for (const std::vector<HostComplex>& entries : kraus) {
    const detail::Matrix matrix = {order, entries};
    const detail::Matrix effect = adjoint(matrix) * matrix;
    for (std::size_t i = 0; i < entries.size(); ++i) sum.entries[i] -= effect.entries[i];
  }
  double largest = 0;
  for (const HostComplex entry : sum.entries)
    largest = std::max(largest, std::isnan(std::abs(entry)) ? HUGE_VAL : std::abs(entry));
  return largest;
}

// Digit k of a string's number, in base 4, is I, X, Y or Z on qubit k.
Channel mixture_of_paulis(const std::vector<double>& probabilities, int qubits) {
  constexpr HostComplex kI(0, 1);
  constexpr std::array<std::array<HostComplex, 4>, 4> kPaulis = {
      {{1, 0, 0, 1}, {0, 1, 1, 0}, {0, -kI, kI, 0}, {1, 0, 0, -1}}};
  const std::size_t order = std::size_t{1} << qubits;
  KrausSet kraus;
  for (std::size_t string = 0; string < probabilities.size(); ++string) {
    if (probabilities[string] <= 0) continue;
    auto& entries = kraus.emplace_back(order * order, std::sqrt(probabilities[string]));
    for (std::size_t i = 0; i < entries.size(); ++i) {
      for (int k = 0; k < qubits; ++k) {
        const std::size_t row = ((i / order) >> k) & 1;
        const std::size_t column = ((i % order) >> k) & 1;
        entries[i] *= kPaulis.at((string >> (2 * k)) & 3).at((2 * row) + column);
      }
    }
  }
  return Channel(std::move(kraus));
}

// 1 falls with probability `down`, 0 rises with `up`, and coherences are multiplied by `coherence`.
Channel relaxation(double down, double up, double coherence) {
  const double zero_stays = std::sqrt(1 - up);
  const double in_step = zero_stays > 0 ? std::min(coherence / zero_stays, std::sqrt(1 - down)) : 0;
  const double out_of_step = 1 - down - (in_step * in_step);
  KrausSet kraus = {{zero_stays, 0, 0, in_step}};
  if (down > 0) kraus.push_back({0, std::sqrt(down), 0, 0});
  if (up > 0) kraus.push_back({0, 0, std::sqrt(up), 0});
  if (out_of_step > 1e-15) kraus.push_back({0, 0, 0, std::sqrt(out_of_step)});
  return Channel(std::move(kraus));
}

}  // namespace

void detail::check_probability(std::string_view name, double value) {
  if (value >= 0 && value <= 1) return;
  refuse(fmt::format("{} is a probability, from 0 to 1, and cannot be {}", name, value));
}

Channel::Channel(KrausSet kraus) : kraus_(std::move(kraus)) {
  if (kraus_.empty() || kraus_.size() > kMostKrausMatrices)
    refuse(fmt::format("a channel has 1 to {} Kraus matrices, not {}", kMostKrausMatrices, kraus_.size()));
  const std::size_t size = kraus_.front().size();
  if ((size != 4 && size != 16) ||
      std::ranges::count(kraus_, size, &KrausSet::value_type::size) != std::ssize(kraus_))
    refuse("the Kraus matrices of a channel must all be 2 x 2, or all 4 x 4");
  if (const double defect = trace_defect(kraus_, size == 4 ? 2 : 4); defect > kTraceTolerance) {
    refuse(
        fmt::format("the channel does not preserve the trace: the sum of K^dagger K over its Kraus "
                    "matrices differs from the identity by {:.3g}",
                    defect));
  }
}

int Channel::qubits() const { return !kraus_.empty() && kraus_.front().size() == 16 ? 2 : 1; }

Channel Channel::depolarizing(double p, int qubits) {
  if (qubits != 1 && qubits != 2) refuse(fmt::format("a channel acts on 1 qubit or 2, not {}", qubits));
  const int strings = qubits == 1 ? 4 : 16;
  // At the upper end an error is certain.
  if (!(p >= 0 && p <= strings / (strings - 1.0)))
    refuse(fmt::format("p of this channel is from 0 to {}/{}, and cannot be {}", strings, strings - 1, p));
  std::vector<double> probabilities(strings, p / strings);
  probabilities.front() += 1 - p;
  return mixture_of_paulis(probabilities, qubits);
}

Channel Channel::pauli(double px, double py, double pz) {
  check_probability("px", px);
  check_probability("py", py);
  check_probability("pz", pz);
  const double sum = px + py + pz;
  if (sum > 1 + kRounding) refuse(fmt::format("px, py and pz add up to {}, which is more than 1", sum));
  return mixture_of_paulis({1 - sum, px, py, pz}, 1);
}

Channel Channel::amplitude_damping(double p) {
  check_probability("p", p);
  return relaxation(p, 0, 1);
}

// The same map as a random Z, which a trajectory can draw without a look at its state.
Channel Channel::phase_damping(double p) {
  check_probability("p", p);
  return pauli(0, 0, p / 2 / (1 + std::sqrt(1 - p)));
}

Channel Channel::thermal_relaxation(double t1, double t2, double time, double excited_population) {
  if (!(t1 > 0 && t2 > 0)) refuse(fmt::format("t1 and t2 must be positive, not {} and {}", t1, t2));
  if (t2 > 2 * t1) refuse(fmt::format("t2 is {}, but can be at most twice t1, which is {}", t2, t1));
  if (!(time >= 0 && std::isfinite(time))) refuse(fmt::format("the time cannot be {}", time));
  check_probability("excited_population", excited_population);
  const double relaxed = -std::expm1(-time / t1);
  return relaxation(relaxed * (1 - excited_population), relaxed * excited_population, std::exp(-time / t2));
}

}  // namespace ketwarp
