#include "simulator/spaces/diagonal_terms.hpp"

#include <unordered_map>

namespace ketwarp::detail {

DiagonalTerms::DiagonalTerms(std::span<const PauliSum> observables) {
  constexpr std::size_t kTermsInRead = 16;
  std::unordered_map<u64, std::size_t> products;
  std::size_t count = 0;
  for (const PauliSum& observable : observables) {
    std::vector<Term>& terms = terms_.emplace_back();
    for (const MaskedTerm& term : observable.masks()) {
      if (term.x != 0) continue;
      const auto [found, is_new] = products.try_emplace(term.z, masks_.size());
      if (is_new) masks_.push_back(term.z);
      terms.push_back({found->second, term.coefficient});
    }
    count += terms.size();
    if (!terms.empty() && terms.size() == observable.terms().size()) ++reads_apart_;
  }
  reads_apart_ += count / kTermsInRead;
}

double DiagonalTerms::value(std::size_t observable, std::span<const double> products) const {
  double sum = 0;
  for (const Term& term : terms_[observable]) sum += term.coefficient * products[term.product];
  return sum;
}

PauliSum off_diagonal(const PauliSum& observable) {
  PauliSum others;
  for (const MaskedTerm& term : observable.masks()) {
    if (term.x != 0) others.add(term);
  }
  return others;
}

}  // namespace ketwarp::detail
