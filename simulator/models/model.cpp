#include <ketwarp/model.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <utility>

#include <fmt/core.h>
#include <ketwarp/error.hpp>

#include "kernels/random.hpp"
#include "linalg/runtime/alive.hpp"
#include "simulator/batches/host_table.hpp"
#include "simulator/models/argument_columns.hpp"
#include "simulator/models/directional.hpp"
#include "simulator/models/model_evaluator.hpp"
#include "simulator/models/tiny_model.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/spaces/observable.hpp"

namespace ketwarp {

using namespace detail;

namespace {

// Far beyond any memory, and within the range of a count.
constexpr int kMostBitsInARow = 40;

void check_row_bits(std::size_t bits, std::string_view what) {
  if (bits <= kMostBitsInARow) return;
  throw Error(ErrorKind::out_of_memory, fmt::format("the {} of {} qubits fit no memory", what, bits));
}

void check_signature(const ModelSignature& signature, int qubits) {
  const std::array kinds = {!signature.observables.empty(), !signature.probabilities.empty(),
                            signature.gives_state};
  if (std::ranges::count(kinds, true) != 1)
    throw Error(ErrorKind::invalid_input, "a model gives one of observables, probabilities and the state");
  std::set<int> seen;
  for (const int qubit : signature.probabilities) {
    if (qubit >= 0 && qubit < qubits && seen.insert(qubit).second) continue;
    throw Error(ErrorKind::invalid_input,
                fmt::format("probabilities are of different qubits from 0 to {}, so not of qubit {}{}",
                            qubits - 1, qubit, seen.contains(qubit) ? " twice" : ""));
  }
  check_row_bits(seen.size(), "probabilities");
  if (signature.takes_amplitudes || signature.gives_state) check_row_bits(qubits, "amplitudes");
}

// A Jacobian is asked for one output at a time, and then only one row has a weight. Products start at 0.
void evaluate_weighted_rows(Evaluator& evaluator, const Evaluation& all) {
  if (all.wanted == Evaluation::Derivatives::none) return evaluator.evaluate(all);
  const auto is_weight = [](double each) { return each != 0; };
  const std::size_t width = all.observables();
  const std::size_t first = (std::ranges::find_if(all.weights, is_weight) - all.weights.begin()) / width;
  const std::size_t after =
      (std::find_if(all.weights.rbegin(), all.weights.rend(), is_weight) - all.weights.rbegin()) / width;
  if (first == all.rows) return;
  const std::size_t rows = all.rows - first - after;
  const auto own = [&](auto table) {
    return table.subspan(first * (table.size() / all.rows), rows * (table.size() / all.rows));
  };
  evaluator.evaluate({.rows = rows,
                      .points = own(all.points),
                      .values = own(all.values),
                      .wanted = all.wanted,
                      .weights = own(all.weights),
                      .derivatives = own(all.derivatives)});
}

}  // namespace

struct Model::Impl {
  ModelDefinition model;
  ArgumentColumns columns;
  std::size_t planned_rows = 0;
  ChosenEvaluator chosen = {};
  std::optional<DirectionalEvaluator> directional = {};  // made when first asked for
  std::optional<TinyModel> tiny = {};
  std::optional<Backend> tiny_backend = {};  // of the last call

  [[nodiscard]] std::size_t outputs() const {
    const ModelSignature& signature = model.signature;
    if (!signature.observables.empty()) return signature.observables.size();
    return std::size_t{1} << (signature.gives_state ? model.circuit.qubits()
                                                    : signature.probabilities.size());
  }

  // Checks a table of outputs or of their cotangents.
  [[nodiscard]] std::size_t rows_of(const Array& array, std::string_view name) const {
    const std::int64_t rows = is_given(array) ? array.extent(0) : 0;
    HostTable::check(array, name, {rows, static_cast<std::int64_t>(outputs())},
                     model.signature.gives_state ? HostTable::Kind::complex : HostTable::Kind::real);
    return rows;
  }

  [[nodiscard]] bool run_tiny(const RowArrays& arrays, std::span<const ModelArguments> along, void* stream) {
    columns.check(arrays.at, arrays.rows);
    const ProgressWatch watch = watch_progress(model.options);
    tiny_backend =
        tiny && along.empty() && arrays.rows != 0 ? tiny->run(arrays, chosen.options, stream) : std::nullopt;
    return tiny_backend.has_value();
  }

  // No two evaluators draw the same shots.
  ChosenEvaluator next_evaluator(std::size_t rows, Variables variables) {
    ChosenEvaluator made = choose_model_evaluator(model, rows, variables);
    model.use.seed = split_mix(model.use.seed, 1);
    return made;
  }

  void plan_for(std::size_t rows) {
    // Fewer rows than planned cost nothing extra, and somewhat more run in turns.
    constexpr std::size_t kMostTurns = 2;
    if (rows <= kMostTurns * planned_rows) return;
    chosen = next_evaluator(rows, Variables::parameters);
    planned_rows = rows;
  }

  DirectionalEvaluator& directional_for(std::size_t rows) {
    if (!directional) {
      ChosenEvaluator made = next_evaluator(rows * ((2 * columns.width()) + 1), Variables::angles);
      directional.emplace(std::move(made.evaluator), std::move(made.angles).value(), columns.parts(),
                          model.signature.gives_state);
    }
    return *directional;
  }

  void run(Evaluation evaluation, const ModelArguments& at, std::span<const ModelArguments> along,
           void* stream) {
    const std::vector<double> points = columns.read(at, evaluation.rows, stream);
    std::vector<std::vector<double>> directions;
    for (const ModelArguments& direction : along)
      directions.push_back(columns.read(direction, evaluation.rows, stream));
    if (evaluation.rows == 0) return;
    evaluation.points = points;
    const ProgressWatch watch = watch_progress(model.options);
    if (directions.empty()) {
      plan_for(evaluation.rows);
      evaluate_weighted_rows(*chosen.evaluator, evaluation);
    } else {
      directional_for(evaluation.rows).evaluate(evaluation, directions);
    }
    for (const double value : evaluation.values) finite_result(value);
    for (const double derivative : evaluation.derivatives) finite_result(derivative);
  }
};

Model::Model(const Circuit& circuit, ModelSignature signature, std::size_t rows, const Options& options,
             const EvaluationOptions& use) {
  check_signature(signature, circuit.qubits());
  ArgumentColumns columns(circuit, signature);
  impl_ = std::make_unique<Impl>(Impl{{circuit, std::move(signature), options, use}, std::move(columns)});
  const ProgressWatch watch = watch_progress(options);
  constexpr std::size_t kMostRowsPlanned = std::size_t{1} << 32;
  impl_->plan_for(std::clamp<std::size_t>(rows, 1, kMostRowsPlanned));
  impl_->tiny = TinyModel::of(impl_->model, impl_->columns.inputs());
}

Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

const std::vector<std::string>& Model::weight_names() const {
  return alive(impl_, "model").columns.weight_names();
}
std::size_t Model::output_count() const { return alive(impl_, "model").outputs(); }
Backend Model::backend() const {
  const Impl& self = alive(impl_, "model");
  return self.tiny_backend.value_or(self.chosen.options.backend);
}
std::vector<std::string> Model::warnings() const { return alive(impl_, "model").chosen.all_warnings(); }

void Model::forward(const ModelArguments& at, const Array& outputs, std::span<const ModelArguments> along,
                    void* stream) {
  Impl& self = alive(impl_, "model");
  const std::size_t rows = self.rows_of(outputs, "outputs");
  if (self.run_tiny({.rows = rows, .at = at, .outputs = outputs}, along, stream)) return;
  const HostTable found(outputs, stream);
  self.run({.rows = rows, .values = found.numbers()}, at, along, stream);
  found.write();
}

void Model::backward(const ModelArguments& at, const Array& cotangents, const ModelArguments& derivatives,
                     std::span<const ModelArguments> along, void* stream) {
  Impl& self = alive(impl_, "model");
  if (!self.model.use.gradient)
    throw Error(ErrorKind::invalid_input, "this was made for values alone; set EvaluationOptions::gradient");
  const std::size_t rows = self.rows_of(cotangents, "cotangents");
  self.columns.check(derivatives, rows);
  if (self.run_tiny({.rows = rows, .at = at, .cotangents = cotangents, .derivatives = derivatives}, along,
                    stream))
    return;
  const HostTable weights(cotangents, stream);
  std::vector<double> values(weights.numbers().size());
  std::vector<double> products(rows * self.columns.width());
  self.run({.rows = rows,
            .values = values,
            .wanted = Evaluation::Derivatives::products,
            .weights = all_finite(weights.read(), "cotangents"),
            .derivatives = products},
           at, along, stream);
  self.columns.write(products, derivatives, rows, stream);
}

}  // namespace ketwarp
