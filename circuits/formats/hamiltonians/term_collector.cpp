#include "circuits/formats/hamiltonians/term_collector.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace ketwarp::detail {

void TermCollector::add(const PauliString& string, std::complex<double> coefficient, std::size_t offset) {
  try {
    sum_.add(string, coefficient.real());
  } catch (const Error& overflow) {
    scanner_.fail(offset, overflow.what());
  }
  largest_ = std::max(largest_, std::abs(coefficient.real()));
  if (coefficient.imag() == 0) return;
  const auto entry = imaginary_.try_emplace(string, ImaginaryPart{.offset = offset}).first;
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

}  // namespace ketwarp::detail
