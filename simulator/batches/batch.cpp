#include <ketwarp/batch.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <fmt/format.h>
#include <ketwarp/error.hpp>
#include <ketwarp/shots.hpp>

#include "linalg/runtime/alive.hpp"
#include "simulator/batches/batch_access.hpp"
#include "simulator/batches/choose_evaluator.hpp"
#include "simulator/batches/geometric_tensor.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/spaces/observable.hpp"

namespace ketwarp {

using namespace detail;

namespace {

void check_size(std::string_view table, std::size_t size, std::size_t rows, std::size_t columns) {
  if (size == rows * columns) return;
  throw Error(ErrorKind::invalid_input,
              fmt::format("{} must hold {} x {} numbers, not {}", table, rows, columns, size));
}

}  // namespace

struct Batch::Impl : BatchDefinition {
  ChosenEvaluator chosen;
  std::optional<GeometricTensor> tensor = {};  // made when first asked for

  [[nodiscard]] std::size_t parameters() const { return circuit.parameter_names().size(); }

  [[nodiscard]] Evaluation describe(std::span<const double> points, std::span<double> values) const {
    if (values.size() % observables.size() != 0) {
      throw Error(ErrorKind::invalid_input,
                  fmt::format("the values must hold whole rows of {} numbers, not {}", observables.size(),
                              values.size()));
    }
    const std::size_t rows = values.size() / observables.size();
    // For one row, the circuit's own message also lists the names.
    if (rows != 1) check_size("the points", points.size(), rows, parameters());
    return {.rows = rows, .points = points, .values = values};
  }

  void differentiate(Evaluation evaluation, Evaluation::Derivatives wanted,
                     std::span<double> derivatives) const {
    if (!use.gradient)
      throw Error(ErrorKind::invalid_input,
                  "this was made for values alone; set EvaluationOptions::gradient");
    const bool jacobians = wanted == Evaluation::Derivatives::jacobians;
    check_size(jacobians ? "the Jacobians" : "the products", derivatives.size(), evaluation.rows,
               parameters() * (jacobians ? observables.size() : 1));
    evaluation.wanted = wanted;
    evaluation.derivatives = derivatives;
    run(evaluation);
  }

  void run(const Evaluation& evaluation) const {
    if (evaluation.rows == 0) return;
    const ProgressWatch watch = watch_progress(options);
    chosen.evaluator->evaluate(evaluation);
    for (const double value : evaluation.values) finite_result(value);
    for (const double derivative : evaluation.derivatives) finite_result(derivative);
  }
};

std::uint64_t shots_for(const Circuit& circuit, const EvaluationOptions& evaluation) {
  if (!has_channels(circuit, evaluation.noise)) return evaluation.shots;
  if (evaluation.noise_method == NoiseMethod::density) return 0;
  return evaluation.shots == 0 ? ShotRequest().shots : evaluation.shots;
}

Batch::Batch(const Circuit& circuit, const std::vector<PauliSum>& observables, std::size_t rows,
             const Options& options, const EvaluationOptions& use)
    : Batch(BatchAccess::make({circuit, observables, options, use}, rows, nullptr)) {}

Batch::Batch(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}

Batch BatchAccess::make(BatchDefinition batch, std::size_t rows, const SharedSpace& space) {
  if (batch.observables.empty())
    throw Error(ErrorKind::invalid_input, "a batch needs at least one observable");
  for (const PauliSum& observable : batch.observables) check_observable(observable, batch.circuit.qubits());
  constexpr std::size_t kMostRowsPlanned = std::size_t{1} << 32;
  rows = std::clamp<std::size_t>(rows, 1, kMostRowsPlanned);
  const Options options = batch.options;
  const ProgressWatch watch = watch_progress(options);
  ChosenEvaluator chosen =
      choose_evaluator(batch.circuit, batch.observables, rows, options, batch.use, space);
  return Batch(std::make_unique<Batch::Impl>(Batch::Impl{std::move(batch), std::move(chosen)}));
}

const BatchDefinition& BatchAccess::definition(const Batch& batch) { return alive(batch.impl_, "batch"); }

Batch::Batch(Batch&&) noexcept = default;
Batch& Batch::operator=(Batch&&) noexcept = default;
Batch::~Batch() = default;

std::size_t Batch::parameter_count() const { return alive(impl_, "batch").parameters(); }
std::size_t Batch::observable_count() const { return alive(impl_, "batch").observables.size(); }
Backend Batch::backend() const { return alive(impl_, "batch").chosen.options.backend; }
Space Batch::space() const { return alive(impl_, "batch").chosen.space; }
bool Batch::is_sampled() const {
  const Impl& self = alive(impl_, "batch");
  return shots_for(self.circuit, self.use) != 0;
}
std::vector<std::string> Batch::warnings() const { return alive(impl_, "batch").chosen.all_warnings(); }
void Batch::reseed(std::uint64_t seed) { alive(impl_, "batch").chosen.evaluator->reseed(seed); }

void Batch::values(std::span<const double> points, std::span<double> values,
                   std::span<double> standard_errors) {
  const Impl& self = alive(impl_, "batch");
  Evaluation evaluation = self.describe(points, values);
  if (!standard_errors.empty())
    check_size("the standard errors", standard_errors.size(), evaluation.rows, self.observables.size());
  std::ranges::fill(standard_errors, 0.0);
  evaluation.standard_errors = standard_errors;
  self.run(evaluation);
}

void Batch::jacobians(std::span<const double> points, std::span<double> values, std::span<double> jacobians) {
  const Impl& self = alive(impl_, "batch");
  self.differentiate(self.describe(points, values), Evaluation::Derivatives::jacobians, jacobians);
}

void Batch::vector_jacobian_products(std::span<const double> points, std::span<const double> weights,
                                     std::span<double> values, std::span<double> products) {
  const Impl& self = alive(impl_, "batch");
  Evaluation evaluation = self.describe(points, values);
  check_size("the weights", weights.size(), evaluation.rows, self.observables.size());
  const auto bad = std::ranges::find_if(weights, [](double weight) { return !std::isfinite(weight); });
  if (bad != weights.end())
    throw Error(ErrorKind::invalid_input,
                fmt::format("weight {} must be finite, not {}", bad - weights.begin(), *bad));
  evaluation.weights = weights;
  self.differentiate(evaluation, Evaluation::Derivatives::products, products);
}

Array Batch::geometric_tensor(std::span<const double> parameters) {
  Impl& self = alive(impl_, "batch");
  const ProgressWatch watch = watch_progress(self.options);
  if (!self.tensor)
    self.tensor.emplace(self.circuit, self.chosen.options, static_cast<double>(self.use.evaluations));
  return self.tensor->at(parameters);
}

}  // namespace ketwarp
