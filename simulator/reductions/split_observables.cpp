#include "simulator/reductions/split_observables.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>
#include <ketwarp/error.hpp>

#include "kernels/program.hpp"
#include "simulator/reductions/known_bits.hpp"
#include "simulator/reductions/light_cones.hpp"
#include "simulator/reductions/standard_order.hpp"

namespace ketwarp::detail {
namespace {

// Work is counted in updates of one amplitude by one simple gate.
constexpr double kToPlanAStep = 2e4;
constexpr double kToFindAStep = 4e3;
constexpr double kStepsForReadout = 8;

class Splitter {
 public:
  Splitter(const WideCircuit& circuit, std::span<const PauliSum> observables, const PieceUse& use)
      : circuit_(circuit), use_(use), cones_(circuit), collector_(circuit), sums_(observables.size()) {
    std::vector<std::vector<PauliTerm>> terms;
    Support support;
    for (const PauliSum& observable : observables) {
      terms.emplace_back();
      for (const PauliTerm& term : observable.terms()) {
        const PauliTerm rest = without_known_bits(term, circuit);
        if (rest.coefficient != 0) add_letters(support, terms.back().emplace_back(rest).string);
      }
    }
    std::vector<std::size_t> part_of(circuit.qubits);
    for (const Region& region : cones_.of(support)) {
      for (const int qubit : region.qubits) part_of[qubit] = parts_.size();
      parts_.push_back({.region = region, .name = name_of_part(region)});
    }
    for (std::size_t sum = 0; sum < terms.size(); ++sum) {
      for (const PauliTerm& term : terms[sum]) share_out(term, sum, part_of);
    }
  }

  Pieces run() && {
    for (Part& part : parts_) {
      if (!add_cones(part)) add_whole(part);
    }
    for (std::vector<ValueProduct>& sum : sums_)
      std::erase_if(sum, [](const ValueProduct& product) { return product.coefficient == 0; });
    Pieces pieces = std::move(collector_).finish(std::move(sums_));
    pieces.parts = parts_.size();
    pieces.cones = cone_count_;
    return pieces;
  }

 private:
  struct Use {
    std::size_t sum = 0;
    std::size_t product = 0;
    bool is_alone = false;  // No other part has a factor in that product.
  };
  struct Part {
    Region region;
    std::map<PauliString, std::vector<Use>> strings = {};
    std::string name = {};
  };

  void share_out(const PauliTerm& term, std::size_t sum, std::span<const std::size_t> part_of) {
    std::map<std::size_t, PauliString> strings;
    for (const PauliFactor& factor : term.string.factors()) strings[part_of[factor.qubit]].set(factor);
    for (const auto& [part, string] : strings)
      parts_[part].strings[string].push_back({sum, sums_[sum].size(), strings.size() == 1});
    sums_[sum].push_back({term.coefficient});
  }

  [[nodiscard]] int bits_of(const Region& region) const {
    return static_cast<int>(region.qubits.size()) * (use_.is_density ? 2 : 1);
  }

  [[nodiscard]] double work_of(const Region& region, std::size_t terms) const {
    return std::ldexp(use_.runs * (static_cast<double>(region.steps.size() + terms) + kStepsForReadout),
                      std::max(bits_of(region), kMinStoredQubits));
  }

  // False as soon as they cost as much as the part. If one is as wide, the part takes its name.
  bool add_cones(Part& part) {
    const bool may_be_whole = bits_of(part.region) <= use_.most_bits;
    double spare = may_be_whole ? work_of(part.region, part.strings.size()) : HUGE_VAL;
    std::vector<std::pair<const std::vector<Use>*, ValuePlace>> found;
    for (const auto& [each, uses] : part.strings) {
      const PauliString& string = each;
      const auto name = [&] { return "the light cone of " + to_string(string); };
      Support support;
      add_letters(support, string);
      for (const Region& cone : cones_.of(support)) {
        if (cone.qubits.size() > kMaxLoweredQubits)
          refuse_width(name(), cone.qubits.size(), "no memory holds that");
        if (cone.qubits.size() == part.region.qubits.size()) {
          part.name = name();
          return false;
        }
        const PauliSum term = PauliSum().add(string, 1);
        const auto added =
            collector_.add(in_standard_order(cone, string, circuit_, cones_), {&term, 1}, name);
        const double steps = static_cast<double>(cone.steps.size()) + kStepsForReadout;
        if (may_be_whole) {
          spare -= (steps * (kToFindAStep + (added.has_new_shape ? kToPlanAStep : 0))) +
                   (added.has_new_row ? work_of(cone, 1) : 0);
        }
        if (spare <= 0) return false;
        found.emplace_back(&uses, added.place);
      }
    }
    for (const auto& [uses, place] : found) {
      for (const Use& use : *uses) sums_[use.sum][use.product].factors.push_back(place);
    }
    cone_count_ += found.size();
    return true;
  }

  // The terms of a sum that lie wholly in the part are one observable there.
  void add_whole(const Part& part) {
    std::vector<PauliSum> observables;
    std::map<std::size_t, PauliSum> own_terms;
    std::vector<std::pair<Use, std::size_t>> factors;
    for (const auto& [string, uses] : part.strings) {
      const std::size_t next = observables.size();
      for (const Use& use : uses) {
        if (use.is_alone) {
          own_terms[use.sum].add(string, std::exchange(sums_[use.sum][use.product].coefficient, 0));
          continue;
        }
        if (observables.size() == next) observables.emplace_back().add(string, 1);
        factors.emplace_back(use, next);
      }
    }
    for (auto& [sum, terms] : own_terms) {
      factors.emplace_back(Use{sum, sums_[sum].size()}, observables.size());
      sums_[sum].push_back({1});
      observables.push_back(std::move(terms));
    }
    const ValuePlace place = collector_.add(part.region, observables, [&] { return part.name; }).place;
    for (const auto& [use, observable] : factors)
      sums_[use.sum][use.product].factors.push_back({place.piece, place.row, observable});
  }

  const WideCircuit& circuit_;
  PieceUse use_;
  LightCones cones_;
  PieceCollector collector_;
  std::vector<Part> parts_;
  std::vector<std::vector<ValueProduct>> sums_;
  std::size_t cone_count_ = 0;
};

}  // namespace

Pieces split_observables(const WideCircuit& circuit, std::span<const PauliSum> observables,
                         const PieceUse& use) {
  return Splitter(circuit, observables, use).run();
}

void refuse_width(const std::string& name, std::size_t qubits, std::string_view reason) {
  throw Error(ErrorKind::out_of_memory, fmt::format("{} has {} qubits: {}", name, qubits, reason));
}

std::string name_of_part(const Region& part) {
  return fmt::format("the part around qubit {}", part.qubits.front());
}

}  // namespace ketwarp::detail
