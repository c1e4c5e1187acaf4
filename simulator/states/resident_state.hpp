#pragma once

#include <complex>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include <ketwarp/array.hpp>
#include <ketwarp/pauli_sum.hpp>

#include "simulator/states/stored_state.hpp"

namespace ketwarp::detail {

// All 2^n amplitudes, in whatever order the last plan left them.
class ResidentState final : public StoredState {
 public:
  explicit ResidentState(SharedSpace space);

  [[nodiscard]] SharedSpace space() const override { return space_; }
  [[nodiscard]] VectorInSpace vector(bool for_writing) override {
    return {space_, stored(layout_, for_writing), layout_};
  }

  void reset() override;
  void assign(std::span<const std::complex<double>> amplitudes);

  // Plans for this state as it now is, and runs once. Returns the warnings.
  std::vector<std::string> apply(const LoweredCircuit& circuit, std::span<const double> parameters);
  void apply(CircuitRunner& runner, std::span<const double> parameters);

  [[nodiscard]] std::vector<std::complex<double>> amplitudes(std::span<const u64> indices) override;
  [[nodiscard]] std::vector<RankedState> likeliest(std::size_t count) override;
  [[nodiscard]] std::vector<u64> sample(std::size_t shots, u64 seed) override;
  void read_marginal(std::span<const int> qubits, std::span<double> probabilities) override;
  [[nodiscard]] Array view();
  void copy_to(std::span<std::complex<double>> amplitudes);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  // This rank's entries of the vector in natural order.
  [[nodiscard]] IndexRange own_range() const { return range_of(share_of(options()), qubits()); }
  [[nodiscard]] Array own_part(bool for_writing);
  // Shows every rank the whole vector in natural order, a piece at a time.
  void for_each_host_piece(const std::function<void(const Array&)>& visit);
  // This rank's stored amplitudes, padding included, moved into that layout. To be written only if
  // `for_writing`.
  [[nodiscard]] Array stored(const Layout& layout, bool for_writing);

 private:
  // The memory, with |0...0> written out if that was put off.
  [[nodiscard]] Amplitudes contents();
  void reorder(const Layout& layout);
  void run(CircuitRunner& runner);

  SharedSpace space_;
  Layout layout_;
  Array vector_;

  // A first pass makes |0...0> up as it goes, which saves writing it and reading it back.
  enum class Holds { zero_unwritten, zero, anything };
  Holds holds_ = Holds::zero_unwritten;
};

}  // namespace ketwarp::detail
