#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/array.hpp>
#include <ketwarp/objective.hpp>

namespace ketwarp {

/// The tables of Batch::evaluate(): real arrays of either precision and any strides, on any device. One that
/// is left empty is not used. Set fields by name: later releases add more.
struct BatchArrays {
  Array points = {};           ///< [row][parameter]
  Array values = {};           ///< [row][observable]
  Array standard_errors = {};  ///< As `values`. Not with derivatives.
  Array jacobians = {};        ///< [row][observable][parameter]
  Array weights = {};          ///< As `values`. With `products`, in place of `jacobians`.
  Array products = {};         ///< As `points`.
};

/// The expectation values of several observables after a circuit on |0...0>, at many points in a call.
///
/// Every span is a row-major table with a row for each point. `points` is [row][parameter], in order of
/// declaration, and `values` is [row][observable]. A call may have any number of rows, and those that do not
/// fit the memory together run in turns. One thread at a time may use it.
class Batch {
 public:
  /// `rows` is the usual number in a call. The constructor does all planning and allocation.
  Batch(const Circuit& circuit, const std::vector<PauliSum>& observables, std::size_t rows,
        const Options& options = {}, const EvaluationOptions& use = {});
  Batch(Batch&&) noexcept;
  Batch& operator=(Batch&&) noexcept;
  ~Batch();

  [[nodiscard]] std::size_t parameter_count() const;
  [[nodiscard]] std::size_t observable_count() const;
  /// The back end in use; never `automatic`.
  [[nodiscard]] Backend backend() const;
  /// Likewise.
  [[nodiscard]] Space space() const;
  /// Whether values depend on the seed.
  [[nodiscard]] bool is_sampled() const;
  /// Trouble that did not stop the work, such as a missing NVRTC.
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// `standard_errors`, unless empty, has the shape of `values`.
  void values(std::span<const double> points, std::span<double> values,
              std::span<double> standard_errors = {});
  /// `jacobians` is [row][observable][parameter]. With one observable, these are the gradients.
  void jacobians(std::span<const double> points, std::span<double> values, std::span<double> jacobians);
  /// `products`, [row][parameter], gets the gradient of the sum of each row's values times its `weights`,
  /// which have the shape of `values`. The adjoint method takes one run back for all observables.
  void vector_jacobian_products(std::span<const double> points, std::span<const double> weights,
                                std::span<double> values, std::span<double> products);
  /// Any of those three, on arrays. Those on a GPU are read once the work on `stream`, a cudaStream_t of that
  /// GPU, is done; null is CUDA's default stream. Returns with the results in place.
  void evaluate(const BatchArrays& arrays, void* stream = nullptr);

  /// As Objective::geometric_tensor, at one point.
  [[nodiscard]] Array geometric_tensor(std::span<const double> parameters);
  /// Later shots are those of a new batch with this seed.
  void reseed(std::uint64_t seed);

 private:
  friend struct detail::BatchAccess;
  struct Impl;
  explicit Batch(std::unique_ptr<Impl> impl);
  std::unique_ptr<Impl> impl_;
};

}  // namespace ketwarp
