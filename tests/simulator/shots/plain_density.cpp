#include "tests/simulator/shots/plain_density.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

namespace ketwarp::test {
namespace {

using Entries = PlainDensity::Entries;
constexpr std::complex<double> kI(0, 1);

// The control becomes the lowest bit.
Entries controlled(const Entries& matrix) {
  const auto order = static_cast<std::size_t>(std::lround(std::sqrt(matrix.size())));
  Entries result(4 * matrix.size());
  for (std::size_t row = 0; row < order; ++row) {
    result[2 * row * ((2 * order) + 1)] = 1;
    for (std::size_t k = 0; k < order; ++k)
      result[(((2 * row) + 1) * 2 * order) + (2 * k) + 1] = matrix[(row * order) + k];
  }
  return result;
}

Entries matrix_of(std::string name, double angle) {
  const std::size_t controls = name.find_first_not_of('c');
  name.erase(0, controls);
  const double c = std::cos(angle / 2);
  const double s = std::sin(angle / 2);
  const double r = std::sqrt(0.5);
  const std::complex<double> up = c + (kI * s);
  const std::complex<double> down = c - (kI * s);
  const std::map<std::string, Entries> matrices = {
      {"i", {1, 0, 0, 1}},
      {"x", {0, 1, 1, 0}},
      {"y", {0, -kI, kI, 0}},
      {"z", {1, 0, 0, -1}},
      {"h", {r, r, r, -r}},
      {"rx", {c, -kI * s, -kI * s, c}},
      {"ry", {c, -s, s, c}},
      {"rz", {down, 0, 0, up}},
      {"swap", {1, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1}},
      {"rzz", {down, 0, 0, 0, 0, up, 0, 0, 0, 0, up, 0, 0, 0, 0, down}}};
  Entries matrix = matrices.at(name);
  for (std::size_t k = 0; k < controls; ++k) matrix = controlled(matrix);
  return matrix;
}

void add_to(Entries& sum, const Entries& part, double weight = 1) {
  sum.resize(part.size());
  for (std::size_t i = 0; i < part.size(); ++i) sum[i] += weight * part[i];
}

bool lists(const std::vector<int>& qubits, int qubit) {
  return qubits.empty() || std::ranges::count(qubits, qubit) > 0;
}

}  // namespace

PlainDensity::PlainDensity(std::vector<int> places, int width, int bits, NoiseModel noise,
                           const Entries& start)
    : places_(std::move(places)),
      order_(std::size_t{1} << places_.size()),
      bits_(bits),
      noise_(std::move(noise)),
      qasm_(fmt::format("OPENQASM 3; include \"stdgates.inc\"; qubit[{}] q; bit[{}] c;\n", width, bits)) {
  Entries& rho = parts_[0] = Entries(order_ * order_);
  rho[0] = 1;
  for (std::size_t i = 0; !start.empty() && i < rho.size(); ++i)
    rho[i] = start[i / order_] * std::conj(start[i % order_]);
}

std::string PlainDensity::operand(int qubit) const { return fmt::format("q[{}]", places_[qubit]); }

Entries PlainDensity::from_left(const Entries& matrix, const std::vector<int>& qubits,
                                const Entries& rho) const {
  const std::size_t size = std::size_t{1} << qubits.size();
  Entries product(rho.size());
  for (std::size_t row = 0; row < order_; ++row) {
    for (std::size_t k = 0; k < size; ++k) {
      std::size_t small_row = 0;
      std::size_t source = row;
      for (std::size_t t = 0; t < qubits.size(); ++t) {
        small_row |= ((row >> qubits[t]) & 1) << t;
        source = (source & ~(std::size_t{1} << qubits[t])) | (((k >> t) & 1) << qubits[t]);
      }
      for (std::size_t column = 0; column < order_; ++column)
        product[(row * order_) + column] += matrix[(small_row * size) + k] * rho[(source * order_) + column];
    }
  }
  return product;
}

// K rho K^ is K (K rho)^, since rho is Hermitian.
Entries PlainDensity::mapped(const std::vector<Entries>& kraus, const std::vector<int>& qubits,
                             const Entries& rho) const {
  Entries sum;
  for (const Entries& matrix : kraus) {
    const Entries half = from_left(matrix, qubits, rho);
    Entries adjoint(half.size());
    for (std::size_t i = 0; i < half.size(); ++i)
      adjoint[i] = std::conj(half[((i % order_) * order_) + (i / order_)]);
    add_to(sum, from_left(matrix, qubits, adjoint));
  }
  return sum;
}

void PlainDensity::add_noise(const std::string& name, const std::vector<int>& qubits, Entries& rho) const {
  for (const GateNoise& noise : noise_.channels) {
    if (std::ranges::count(noise.after, name) == 0) continue;
    const auto is_chosen = [&](int qubit) { return lists(noise.qubits, places_[qubit]); };
    if (noise.channel.qubits() == 2) {
      if (std::ranges::all_of(qubits, is_chosen)) rho = mapped(noise.channel.kraus(), qubits, rho);
      continue;
    }
    for (const int qubit : qubits) {
      if (is_chosen(qubit)) rho = mapped(noise.channel.kraus(), {qubit}, rho);
    }
  }
}

void PlainDensity::gate(const std::string& name, const std::vector<int>& qubits, double angle,
                        int condition) {
  if (condition >= 0) qasm_ += fmt::format("if (c[{}]) ", condition);
  qasm_ += name.find('r') == std::string::npos ? name : fmt::format("{}({})", name, angle);
  for (const int qubit : qubits)
    qasm_ += fmt::format(" {}{}", operand(qubit), qubit == qubits.back() ? ";\n" : ",");
  for (auto& [bits, rho] : parts_) {
    if (condition >= 0 && ((bits >> condition) & 1) == 0) continue;
    rho = mapped({matrix_of(name, angle)}, qubits, rho);
    add_noise(name, qubits, rho);
  }
}

void PlainDensity::measure(int qubit, int bit) {
  qasm_ += fmt::format("c[{}] = measure {};\n", bit, operand(qubit));
  ReadoutError error;
  for (const ReadoutError& each : noise_.readout) {
    if (lists(each.qubits, places_[qubit])) error = each;
  }
  const std::uint64_t mask = std::uint64_t{1} << bit;
  for (const auto& [bits, rho] : std::exchange(parts_, {})) {
    for (const bool one : {false, true}) {
      Entries part = mapped({one ? Entries{0, 0, 0, 1} : Entries{1, 0, 0, 0}}, {qubit}, rho);
      add_noise("measure", {qubit}, part);
      const double reads_one = one ? 1 - error.zero_given_one : error.one_given_zero;
      add_to(parts_[bits | mask], part, reads_one);
      add_to(parts_[bits & ~mask], part, 1 - reads_one);
    }
  }
}

void PlainDensity::reset(int qubit) {
  qasm_ += fmt::format("reset {};\n", operand(qubit));
  for (auto& [bits, rho] : parts_) {
    rho = mapped({{1, 0, 0, 0}, {0, 1, 0, 0}}, {qubit}, rho);
    add_noise("reset", {qubit}, rho);
  }
}

double PlainDensity::trace(const Entries& rho) const {
  double sum = 0;
  for (std::size_t i = 0; i < order_; ++i) sum += rho[i * (order_ + 1)].real();
  return sum;
}

std::map<std::string, double> PlainDensity::distribution() const {
  std::map<std::string, double> distribution;
  for (const auto& [bits, rho] : parts_) distribution[fmt::format("{:0{}b}", bits, bits_)] = trace(rho);
  return distribution;
}

double PlainDensity::expectation(const std::string& paulis) const {
  Entries sum;
  for (const auto& [bits, rho] : parts_) add_to(sum, rho);
  for (int qubit = 0; qubit < std::ssize(paulis); ++qubit)
    sum = from_left(matrix_of(paulis.substr(qubit, 1), 0), {qubit}, sum);
  return trace(sum);
}

std::string PlainDensity::pauli_text(const std::string& paulis) const {
  std::string text;
  for (std::size_t qubit = 0; qubit < paulis.size(); ++qubit) {
    if (paulis[qubit] != 'i')
      text += fmt::format("{}{} ", static_cast<char>(paulis[qubit] - 'a' + 'A'), places_[qubit]);
  }
  return text;
}

}  // namespace ketwarp::test
