#include "algorithms/krylov/davidson.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "algorithms/dot.hpp"
#include "circuits/chemistry/determinants.hpp"
#include "kernels/random.hpp"

namespace ketwarp::detail {
namespace {

constexpr int kMostInBasis = 10;
// The least that a residual is divided by, as a share of what is off the diagonal.
constexpr double kLeastDivisor = 0.1;

// The product of (1 +- Z...Z) / 2 over the parities.
PauliSum projector_on(const std::vector<Parity>& parities) {
  PauliSum sum;
  for (u64 subset = 0; subset < u64{1} << parities.size(); ++subset) {
    MaskedTerm term = {.coefficient = std::ldexp(1, -static_cast<int>(parities.size()))};
    for (const int k : positions_in(subset))
      term = {0, term.z ^ parities[k].qubits, parities[k].is_odd ? -term.coefficient : term.coefficient};
    sum.add(term);
  }
  return sum;
}

}  // namespace

DavidsonSearch::DavidsonSearch(SharedSector space, const LevelProblem& problem, int levels)
    : space_(std::move(space)),
      settings_(problem.settings),
      accuracy_(settings_, space_->options()),
      hamiltonian_(space_->load_operator(problem.hamiltonian.unit, {})),
      spin_(*space_, problem.sector),
      overlaps_(space_->storage(), kMostInBasis) {
  if (problem.sector.symmetry)
    symmetry_ = space_->load_operator(projector_on(parities_of(problem.sector)), {});
  Demand demand = space_->demand((2 * kMostInBasis) + 1 + levels, "a Davidson search");
  demand.vectors = std::max(vectors_that_fit(space_->options(), demand), kFewestVectors + levels);
  require_memory(space_->options(), demand);
  most_ = (demand.vectors - levels - 1) / 2;
  vectors_ = space_->allocate({(2 * most_) + 1});
  find_diagonal(problem.hamiltonian.unit);
}

double DavidsonSearch::norm(const Array& vector) const {
  return std::sqrt(overlaps_(view(vector), view(vector)).front());
}

void DavidsonSearch::combine(const SectorVectors& in, const std::vector<Weights>& outputs,
                             const SectorVectors& out) const {
  CombineJob job = {in, out};
  for (u32 k = 0; k < out.members; ++k) {
    for (u32 j = 0; j < in.members; ++j) job.weights[j][k] = outputs[k][j];
  }
  space_->storage()->kernels().run(job);
}

void DavidsonSearch::fill(const Array& vector, FillJob::Kind kind, u64 seed) const {
  space_->storage()->kernels().run_elements(FillJob{view(vector), kind, seed});
}

void DavidsonSearch::find_diagonal(const PauliSum& hamiltonian) {
  PauliSum on_diagonal;
  for (const auto& [string, coefficient] : hamiltonian.terms()) {
    string.x_mask() == 0 ? void(on_diagonal.add(string, coefficient))
                         : void(coupling_ = std::hypot(coupling_, coefficient));
  }
  fill(vector(0), FillJob::Kind::ones);
  space_->load_operator(on_diagonal, {})->apply(vector(0), diagonal());
  // No entry is above 1, so the least is the furthest from it.
  linalg::add_scaled(vector(0), -1, diagonal());
  least_diagonal_ =
      1 - (linalg::max_norm(vector(0)) / (space_->storage()->is_complex() ? std::sqrt(2.0) : 1));
  coupling_ = std::max(coupling_, 1e-5);
}

// Noise that leans towards the lowest determinants, and some that does not.
void DavidsonSearch::draw_start() {
  constexpr int kLeanings = 6;
  constexpr double kPlainShare = 0.1;
  const u64 seed = split_mix(settings_.seed, earlier_.size());
  const double width = coupling_ * kLeastDivisor;
  fill(vector(0), FillJob::Kind::noise, seed);
  for (int turn = 0; turn < kLeanings; ++turn) {
    space_->storage()->kernels().run_elements(
        PreconditionJob{view(vector(0)), view(diagonal()), least_diagonal_ - width, width});
    combine(view(vector(0)), {{1 / norm(vector(0))}}, view(vector(0)));
  }
  fill(product(0), FillJob::Kind::noise, ~seed);
  combine(view(vectors_.slice(0, 0, 2)), {{1, kPlainShare / norm(product(0))}}, view(vector(0)));
}

// To the symmetry and the total spin, and away from the levels found. Overwrites the vector's product.
void DavidsonSearch::confine(int k) {
  if (!symmetry_ && !spin_.has_work() && earlier_.empty()) return;
  space_->storage()->synchronize();
  if (symmetry_) {
    symmetry_->apply(vector(k), product(k));
    vector(k).assign(product(k));
  }
  spin_.apply(vector(k), product(k));
  for (const Array& level : earlier_)
    linalg::add_scaled(vector(k), -linalg::inner_product(level, vector(k)), level);
}

// Takes the next vector into the basis, unless it adds nothing.
bool DavidsonSearch::extend() {
  // Rounding is large beside what is left of a vector that has shrunk much, so such a one is treated again.
  constexpr double kLeastLeft = 0.3;
  constexpr int kMostSweeps = 4;
  const bool is_confined = symmetry_ || spin_.has_work() || !earlier_.empty();
  for (int sweep = 0;; ++sweep) {
    const double unconfined = is_confined ? norm(vector(order_)) : 0;
    confine(order_);
    Weights weights = overlaps_(every_other(0, order_ + 1), view(vector(order_)));
    const double length = std::sqrt(std::exchange(weights.back(), 0));
    if (sweep == kMostSweeps || !(length > 0)) return false;
    const double left =
        std::sqrt(std::max((length * length) - dot(weights, weights), accuracy_.rounding * length * length));
    for (double& weight : weights) weight /= -left;
    weights.back() = 1 / left;
    combine(every_other(0, order_ + 1), {weights}, view(vector(order_)));
    if (left >= kLeastLeft * std::max(length, unconfined)) break;
  }
  hamiltonian_->apply(vector(order_), product(order_));
  ++products_;
  projected_.push_back(overlaps_(every_other(0, order_ + 1), view(product(order_))));
  ++order_;
  return true;
}

// Leaves it in the next vector, and returns its length.
double DavidsonSearch::find_residual(double energy, const Weights& lowest) {
  Weights weights;
  for (const double weight : lowest) weights.insert(weights.end(), {-energy * weight, weight});
  combine(view(vectors_.slice(0, 0, 2 * order_)), {weights}, view(vector(order_)));
  confine(order_);
  return norm(vector(order_));
}

// The basis becomes what these span, of which the first has length 1.
void DavidsonSearch::restart(std::vector<Weights> kept) {
  std::vector<Weights> basis;
  for (Weights& each : kept) {
    each.resize(order_);
    double length = 0;
    for (int sweep = 0; sweep < 3; ++sweep) {
      for (const Weights& earlier : basis) {
        std::ranges::transform(each, earlier, each.begin(),
                               [along = dot(each, earlier)](double a, double b) { return a - (along * b); });
      }
      length = std::sqrt(dot(each, each));
      for (double& weight : each) weight = length > 0 ? weight / length : 0;
    }
    if (length > 0.5 && std::ssize(basis) + 1 < most_) basis.push_back(each);
  }
  const auto count = static_cast<int>(basis.size());
  for (const int first : {0, 1}) combine(every_other(first, order_), basis, every_other(first, count));
  std::vector<Weights> projected;
  for (const Weights& row : basis) {
    Weights image(order_);
    for (int i = 0; i < order_; ++i) {
      for (int j = 0; j < order_; ++j) image[i] += projected_[std::max(i, j)][std::min(i, j)] * row[j];
    }
    Weights& entries = projected.emplace_back();
    while (entries.size() < projected.size()) entries.push_back(dot(image, basis[entries.size()]));
  }
  projected_ = std::move(projected);
  order_ = count;
}

// Returns the lowest Ritz vector. A restart keeps the one before it too, and so the pace of conjugate
// gradients.
DavidsonSearch::Weights DavidsonSearch::iterate(const std::function<void(double)>& report) {
  constexpr int kPatience = 20;
  Weights previous;
  double closest = 1;
  for (int since_closest = 0;; ++since_closest) {
    ProjectedMatrix matrix(order_);
    for (int i = 0; i < order_; ++i) {
      for (int j = 0; j <= i; ++j) matrix.set(i, j, projected_[i][j]);
    }
    const ProjectedMatrix::Spectrum ritz = matrix.spectrum(order_);
    Weights lowest = ritz.vectors.front();
    if (order_ == most_) {
      restart({lowest, previous, ritz.vectors[1]});
      lowest.assign(order_, 0);
      lowest.front() = 1;
    }
    const double residual = find_residual(ritz.values.front(), lowest);
    if (residual < closest) since_closest = 0;
    closest = std::min(closest, residual);
    const bool is_rounding =
        residual <= accuracy_.rounding || (closest <= 100 * accuracy_.rounding && since_closest > kPatience);
    if (residual <= accuracy_.target || is_rounding || products_ + 1 >= settings_.max_products) return lowest;
    report(accuracy_.share_done(closest));
    space_->storage()->kernels().run_elements(PreconditionJob{
        view(vector(order_)), view(diagonal()), ritz.values.front(), coupling_ * kLeastDivisor});
    if (!extend()) return lowest;
    previous = std::move(lowest);
  }
}

DavidsonSearch::Level DavidsonSearch::find_next(const std::function<void(double)>& report) {
  order_ = 0;
  products_ = 0;
  projected_.clear();
  draw_start();
  if (!extend()) throw Error(ErrorKind::internal, "a sector has fewer states than were counted");
  const Weights lowest = iterate(report);

  Level level = {.products = products_ + 1, .vector = space_->allocate({})};
  combine(every_other(0, order_), {lowest}, view(vector(0)));
  combine(view(vector(0)), {{1 / norm(vector(0))}}, view(vector(0)));
  level.energy = hamiltonian_->apply(vector(0), product(0));
  level.vector.assign(vector(0));
  linalg::add_scaled(product(0), -level.energy, level.vector);
  if (symmetry_) symmetry_->apply(product(0), vector(0));
  level.residual = norm(symmetry_ ? vector(0) : product(0));
  earlier_.push_back(level.vector);
  return level;
}

}  // namespace ketwarp::detail
