#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/array.hpp>
#include <ketwarp/objective.hpp>

namespace ketwarp {

/// What a Model takes and gives. It gives one of the last three. Set fields by name: later releases add more.
struct ModelSignature {
  /// The parameters that have a value for each row. The others are weights, in order of declaration.
  std::vector<std::string> inputs = {};
  /// Whether each row starts from amplitudes of its own, in place of |0...0>. They are not normalised.
  bool takes_amplitudes = false;

  std::vector<PauliSum> observables = {};  ///< Their expectation values.
  std::vector<int> probabilities = {};     ///< Of these qubits' outcomes; the first is the lowest bit.
  bool gives_state = false;                ///< All amplitudes, as complex numbers.
};

/// The arguments of a Model, a direction in which they change, or the derivatives by them: arrays of either
/// precision and any strides, on any device. One that the model does not take is left empty.
struct ModelArguments {
  Array inputs = {};  ///< [row][input]
  /// [weight], for all rows; or [group][weight], where the rows form so many equal runs.
  Array weights = {};
  /// [row][basis state], complex. In a derivative, each part is the derivative by that part.
  Array amplitudes = {};
};

/// A circuit as a differentiable function from rows of data and shared weights to rows of outputs.
///
/// Arrays on a GPU are read once the work on `stream`, a cudaStream_t of that GPU, is done; null is CUDA's
/// default stream. Calls return with their results in place. One thread at a time may use it.
class Model {
 public:
  /// `rows` is the usual number in a call; one with many more plans again. Amplitudes, taken or given, rule
  /// out shots and noise.
  Model(const Circuit& circuit, ModelSignature signature, std::size_t rows = 1, const Options& options = {},
        const EvaluationOptions& use = {});
  Model(Model&&) noexcept;
  Model& operator=(Model&&) noexcept;
  ~Model();

  [[nodiscard]] const std::vector<std::string>& weight_names() const;
  /// In a row.
  [[nodiscard]] std::size_t output_count() const;
  /// The back end in use; never `automatic`.
  [[nodiscard]] Backend backend() const;
  /// Trouble that did not stop the work, such as a missing NVRTC.
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// Writes `outputs`, [row][output]; or their derivative along each of the directions `along` in turn.
  ///
  /// A direction costs two or four runs for each rotation whose angle it changes. Derivatives beyond the
  /// second need angles that are linear in the parameters.
  void forward(const ModelArguments& at, const Array& outputs, std::span<const ModelArguments> along = {},
               void* stream = nullptr);
  /// Writes the gradient of the sum of those outputs times their `cotangents`, which have their shape, by one
  /// run forward and one back. For a state, that sum is over real and imaginary parts.
  void backward(const ModelArguments& at, const Array& cotangents, const ModelArguments& derivatives,
                std::span<const ModelArguments> along = {}, void* stream = nullptr);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ketwarp
