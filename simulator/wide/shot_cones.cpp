#include "simulator/wide/shot_cones.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "kernels/program.hpp"
#include "simulator/placement/cost_model.hpp"
#include "simulator/reductions/known_bits.hpp"
#include "simulator/reductions/light_cones.hpp"
#include "simulator/reductions/split_observables.hpp"

namespace ketwarp::detail {
namespace {

using Ending = ShotCircuit::Ending;

class ConeFinder {
 public:
  ConeFinder(const ShotCircuit& circuit, int whole_qubits)
      : circuit_(circuit), cones_(circuit.wide), spare_(work_of(whole_qubits, circuit.wide.steps.size())) {}

  bool add(const PauliSum& observable) {
    found_.sums.emplace_back();
    own_sums_.clear();
    return std::ranges::all_of(observable.terms(), [this](const PauliTerm& term) { return add(term); });
  }

  ShotCones finish() && {
    std::vector<std::size_t> order(found_.parts.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t k) { return found_.parts[k].qubits.size(); });
    std::vector<ShotPart> unsorted = std::exchange(found_.parts, {});
    std::vector<std::size_t> places(order.size());
    for (const std::size_t k : order) {
      places[k] = found_.parts.size();
      found_.parts.push_back(std::move(unsorted[k]));
    }
    for (std::vector<ValueProduct>& sum : found_.sums) {
      for (ValueProduct& product : sum) {
        for (ValuePlace& factor : product.factors) factor.piece = places[factor.piece];
      }
    }
    return std::move(found_);
  }

 private:
  // Infinite for a state that no device holds, so that any cones will do.
  static double work_of(int qubits, std::size_t steps) {
    if (qubits > kMostOnADevice) return HUGE_VAL;
    return std::ldexp(static_cast<double>(steps + 1), std::max(qubits, kMinStoredQubits));
  }

  bool add(const PauliTerm& term) {
    if (term.coefficient == 0) return true;
    PauliTerm on_wires = {.coefficient = term.coefficient};
    for (const auto& [qubit, letter] : term.string.factors()) {
      const auto& [wire, ending, has_noise] = circuit_.ends[qubit];
      if (ending == Ending::undecided && (letter != 'Z' || has_noise)) return false;
      on_wires.string.set({wire, letter});
    }
    on_wires = without_known_bits(on_wires, circuit_.wide);
    if (on_wires.coefficient == 0) return true;
    Support support;
    add_letters(support, on_wires.string);
    const std::vector<Region> regions = cones_.of(support);
    if (regions.size() == 1) {
      add_within(regions.front(), on_wires);
    } else {
      ValueProduct& product = found_.sums.back().emplace_back(ValueProduct{on_wires.coefficient});
      for (const Region& region : regions) product.factors.push_back(factor_in(region, on_wires.string));
    }
    return spare_ > 0;
  }

  // The terms of a sum that have the same cone are one observable there, whose error has their correlations.
  void add_within(const Region& region, const PauliTerm& term) {
    const PauliString string = on_qubits(region, term.string);
    const std::size_t part = part_for(region, string);
    std::vector<PauliSum>& observables = found_.parts[part].observables;
    const auto [own, is_new] = own_sums_.try_emplace(part, observables.size());
    if (is_new) {
      observables.emplace_back();
      found_.sums.back().push_back({1, {{.piece = part, .observable = own->second}}});
    }
    observables[own->second].add(string, term.coefficient);
  }

  ValuePlace factor_in(const Region& region, const PauliString& string) {
    const PauliString own = on_qubits(region, string);
    const std::size_t part = part_for(region, own);
    std::vector<PauliSum>& observables = found_.parts[part].observables;
    const auto [place, is_new] = factors_.try_emplace({part, own}, observables.size());
    if (is_new) observables.emplace_back().add(own, 1);
    return {.piece = part, .observable = place->second};
  }

  [[nodiscard]] PauliString on_qubits(const Region& region, const PauliString& string) const {
    PauliString own;
    for (const auto& [wire, letter] : string.factors()) {
      if (std::ranges::binary_search(region.qubits, wire)) own.set({circuit_.qubit_of_wire[wire], letter});
    }
    return own;
  }

  std::size_t part_for(const Region& region, const PauliString& own) {
    const auto [place, is_new] = parts_.try_emplace({region.qubits, region.steps}, found_.parts.size());
    if (is_new) {
      ShotPart& part = found_.parts.emplace_back(circuit_.part_of(region));
      part.name = "the light cone of " + to_string(own);
      if (part.qubits.size() > kMaxLoweredQubits)
        refuse_width(part.name, part.qubits.size(), "no memory holds that");
      if (std::isfinite(spare_)) spare_ -= work_of(static_cast<int>(part.qubits.size()), region.steps.size());
    }
    std::vector<int>& touched = found_.parts[place->second].touched_later;
    for (const PauliFactor& factor : own.factors()) {
      if (circuit_.ends[factor.qubit].ending == Ending::touched &&
          std::ranges::count(touched, factor.qubit) == 0)
        touched.push_back(factor.qubit);
    }
    return place->second;
  }

  const ShotCircuit& circuit_;
  LightCones cones_;
  double spare_;
  ShotCones found_;
  std::map<std::pair<std::vector<int>, std::vector<std::size_t>>, std::size_t> parts_;
  // These two give the number of an observable in its part.
  std::map<std::pair<std::size_t, PauliString>, std::size_t> factors_;
  std::map<std::size_t, std::size_t> own_sums_;  // of the sum at hand
};

}  // namespace

std::optional<ShotCones> find_shot_cones(const ShotCircuit& circuit, std::span<const PauliSum> observables,
                                         int whole_qubits) {
  ConeFinder finder(circuit, whole_qubits);
  if (!std::ranges::all_of(observables, [&](const PauliSum& observable) { return finder.add(observable); }))
    return std::nullopt;
  return std::move(finder).finish();
}

}  // namespace ketwarp::detail
