// Trains a circuit to tell two rings of points apart. All rows share the weights and run as one batch, and
// the gradient of the loss is one vector-Jacobian product. A fidelity kernel then does the same job
// untrained.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/ketwarp.hpp>

namespace {

using namespace ketwarp;

constexpr std::size_t kFeatures = 2;
constexpr std::size_t kClasses = 2;
constexpr std::size_t kTraining = 64;  // the other rows are for validation

// The features are its first parameters, and enter again in each layer; the others are weights.
Circuit model(int layers) {
  Circuit circuit(kFeatures);
  const std::array features = {circuit.parameter("x"), circuit.parameter("y")};
  const auto weight = [&] { return circuit.parameter(std::to_string(circuit.parameter_names().size())); };
  for (int layer = 0; layer <= layers; ++layer) {
    for (int qubit = 0; qubit < circuit.qubits(); ++qubit) {
      circuit.gate("ry", {qubit}, {features.at(qubit)});
      if (layer != 0) circuit.gate("rx", {qubit}, {weight()}).gate("ry", {qubit}, {weight()});
    }
    circuit.gate("cx", {0, 1});
  }
  return circuit;
}

std::vector<double> with_weights(std::span<const double> features, std::span<const double> weights) {
  std::vector<double> points;
  for (; !features.empty(); features = features.subspan(kFeatures)) {
    points.insert(points.end(), features.begin(), features.begin() + kFeatures);
    points.insert(points.end(), weights.begin(), weights.end());
  }
  return points;
}

// The mean squared distance of the scores from +1 for the right class and -1 for the other.
double loss(Batch& batch, std::span<const double> points, std::span<const double> labels,
            std::span<double> gradient) {
  std::vector<double> scores(labels.size() * kClasses);
  batch.values(points, scores);
  const auto count = static_cast<double>(scores.size());
  std::vector<double> slopes(scores.size());
  double sum = 0;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const double miss = scores[i] - (labels[i / kClasses] == static_cast<double>(i % kClasses) ? 1 : -1);
    sum += miss * miss / count;
    slopes[i] = 2 * miss / count;
  }
  std::vector<double> products(points.size());
  batch.vector_jacobian_products(points, slopes, scores, products);
  std::ranges::fill(gradient, 0.0);
  for (std::size_t i = 0; i < products.size(); ++i) {
    const std::size_t parameter = i % batch.parameter_count();
    if (parameter >= kFeatures) gradient[parameter - kFeatures] += products[i];
  }
  return sum;
}

}  // namespace

int main() try {
  const DataTable table = read_table("examples/rings.csv");
  const std::vector<double> all_features = table.numbers(std::array{table.column("x"), table.column("y")});
  const std::vector<double> labels = table.numbers(std::array{table.column("ring")});
  const auto training = std::span(all_features).first(kTraining * kFeatures);
  const auto validation = std::span(all_features).subspan(training.size());
  const std::size_t unseen = labels.size() - kTraining;

  Batch batch(model(3), {parse_pauli_sum("Z0"), parse_pauli_sum("Z1")}, kTraining, {}, {.evaluations = 100});
  const CostFunction cost{.evaluate = [&](std::span<const double> weights, std::span<double> gradient) {
    return loss(batch, with_weights(training, weights), std::span(labels).first(kTraining), gradient);
  }};
  const MinimizeResult trained =
      minimize(cost, random_angles(batch.parameter_count() - kFeatures, /*seed=*/1), {.max_iterations = 40});
  std::vector<double> scores(unseen * kClasses);
  batch.values(with_weights(validation, trained.parameters), scores);

  const Array kernel = fidelity_kernel(model(0), validation, training).matrix;
  std::size_t right_by_circuit = 0;
  std::size_t right_by_kernel = 0;
  for (std::size_t row = 0; row < unseen; ++row) {
    const double label = labels[kTraining + row];
    right_by_circuit += (scores[(kClasses * row) + 1] > scores[kClasses * row]) == (label == 1) ? 1 : 0;
    const std::span fidelities(static_cast<const double*>(kernel.data()) + (row * kTraining), kTraining);
    right_by_kernel += labels[std::ranges::max_element(fidelities) - fidelities.begin()] == label ? 1 : 0;
  }
  std::printf(
      "loss %.3f; of %zu unseen points, the circuit gets %zu right and the kernel's nearest neighbour %zu\n",
      trained.energy, unseen, right_by_circuit, right_by_kernel);
  return std::min(right_by_circuit, right_by_kernel) * 10 >= unseen * 9 ? 0 : 1;
} catch (const ketwarp::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
