#include "circuits/hamiltonians/term_collector.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace ketwarp::detail {

void TermCollector::add(PauliTerm string, std::complex<double> coefficient, std::size_t offset) {
  string.coefficient = coefficient.real();
  try {
    sum_.add(string);
  } catch (const Error& overflow) {
    scanner_.fail(offset, overflow.what());
  }
  largest_ = std::max(largest_, std::abs(coefficient.real()));
  if (coefficient.imag() == 0) return;
  const auto entry = imaginary_.try_emplace({string.x, string.z}, ImaginaryPart{.offset = offset}).first;
  entry->second.value += coefficient.imag();
}

PauliSum TermCollector::finish() {
  constexpr double kRoundingNoise = 1e-12;
  const ImaginaryPart* first = nullptr;
  for (const auto& [string, part] : imaginary_) {
    if (std::abs(part.value) <= kRoundingNoise * largest_) continue;
    if (first == nullptr || part.offset < first->offset) first = &part;
  }
  if (first != nullptr) {
    scanner_.fail(first->offset, fmt::format("a coefficient must be real, since an observable is Hermitian; "
                                             "this one has the imaginary part {}",
                                             first->value));
  }
  return std::move(sum_);
}

void set_factor(PauliTerm& term, char letter, unsigned qubit) {
  const std::uint64_t bit = std::uint64_t{1} << qubit;
  if (letter == 'X' || letter == 'Y') term.x |= bit;
  if (letter == 'Z' || letter == 'Y') term.z |= bit;
}

}  // namespace ketwarp::detail
