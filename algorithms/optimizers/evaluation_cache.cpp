#include "algorithms/optimizers/evaluation_cache.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

#include "kernels/random.hpp"

namespace ketwarp::detail {
namespace {

using Kind = SearchQuestion::Kind;

void check_answer(const SearchProbe& probe) {
  const SearchQuestion& question = probe.question();
  if (std::ranges::all_of(question.answer, [](double number) { return std::isfinite(number); })) return;
  if (question.may_leave_domain) {
    std::ranges::fill(question.answer, NAN);
    return;
  }
  const SearchPoint& latest = probe.latest();
  throw Error(ErrorKind::invalid_input,
              fmt::format("the energy or a derivative is not finite {}",
                          std::isfinite(latest.energy) ? fmt::format("after iteration {}", latest.iterations)
                                                       : "at the starting point"));
}

}  // namespace

void EvaluationCache::answer(std::span<SearchProbe* const> probes) {
  unrecorded_.clear();
  for (SearchProbe* probe : probes) {
    if (journal_ == nullptr || !journal_->replay(probe->latest().start, probe->question()))
      unrecorded_.push_back(probe);
  }
  for (const Kind kind : {Kind::values, Kind::gradient, Kind::estimate, Kind::direction}) {
    ++calls_;
    alike_.clear();
    std::ranges::copy_if(unrecorded_, std::back_inserter(alike_),
                         [kind](const SearchProbe* probe) { return probe->question().kind == kind; });
    if (!alike_.empty()) evaluate_or_leave_domain(alike_);
  }
  // A round is recorded whole or not at all.
  for (const SearchProbe* probe : probes) check_answer(*probe);
  if (journal_ == nullptr) return;
  for (const SearchProbe* probe : unrecorded_) {
    journal_->record(probe->latest().start, probe->question());
  }
  journal_->save_if_due();
}

// A step may leave the domain of an angle such as sqrt(theta), and one such row fails its whole batch.
void EvaluationCache::evaluate_or_leave_domain(std::span<SearchProbe* const> probes) {
  try {
    evaluate(probes);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::invalid_input) throw;
    if (probes.size() > 1) {
      evaluate_or_leave_domain(probes.first(probes.size() / 2));
      evaluate_or_leave_domain(probes.subspan(probes.size() / 2));
    } else if (probes[0]->question().may_leave_domain) {
      probes[0]->question().answer[0] = NAN;
    } else {
      throw;
    }
  }
}

void EvaluationCache::evaluate(std::span<SearchProbe* const> probes) {
  const SearchQuestion& first = probes[0]->question();
  if (first.kind == Kind::direction) {
    for (const SearchProbe* probe : probes) {
      const SearchQuestion& question = probe->question();
      (*question.solve)(landscape_.geometric_tensor(question.points), question.answer);
    }
    return;
  }
  // A question for values may have several rows, and any other has one.
  const std::size_t extras = first.kind == Kind::values ? 0 : first.answer.size() - 1;
  points_.clear();
  values_.clear();
  for (const SearchProbe* probe : probes) {
    points_.insert(points_.end(), probe->question().points.begin(), probe->question().points.end());
    values_.resize(values_.size() + probe->question().answer.size() - extras);
  }
  extras_.resize(probes.size() * extras);
  if (landscape_.is_sampled()) landscape_.reseed(split_mix(seed_, calls_));
  if (first.kind == Kind::values) landscape_.values(points_, values_);
  if (first.kind == Kind::gradient) landscape_.gradients(points_, values_, extras_);
  if (first.kind == Kind::estimate) landscape_.estimates(points_, values_, extras_);
  const double* value = values_.data();
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const std::span<double> answer = probes[i]->question().answer;
    const std::size_t rows = answer.size() - extras;
    std::copy_n(value, rows, answer.data());
    std::copy_n(extras_.data() + (i * extras), extras, answer.data() + rows);
    value += rows;
  }
}

}  // namespace ketwarp::detail
