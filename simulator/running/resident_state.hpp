#pragma once

#include <complex>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include <ketwarp/array.hpp>
#include <ketwarp/pauli_sum.hpp>
#include <ketwarp/state.hpp>

#include "simulator/running/runner.hpp"
#include "simulator/spread/shares.hpp"

namespace ketwarp::detail {

// Amplitudes on a back end, in whatever order the last plan left them. Arguments are already checked.
class ResidentState {
 public:
  ResidentState(Site site, int qubits);

  [[nodiscard]] const Site& site() const { return site_; }
  [[nodiscard]] int qubits() const { return qubits_; }

  void reset();
  void assign(std::span<const std::complex<double>> amplitudes);

  // Plans for this state as it now is, and runs once. Returns the warnings.
  std::vector<std::string> apply(const LoweredCircuit& circuit, std::span<const double> parameters);
  void apply(Runner& runner, std::span<const double> parameters);

  [[nodiscard]] std::vector<std::complex<double>> amplitudes(std::span<const u64> indices);
  [[nodiscard]] std::vector<RankedState> likeliest(std::size_t count);
  [[nodiscard]] std::vector<u64> sample(std::size_t shots, u64 seed);
  [[nodiscard]] double expectation(const PauliSum& observable);
  [[nodiscard]] Array view();
  void copy_to(std::span<std::complex<double>> amplitudes);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  // This rank's entries of the vector in natural order.
  [[nodiscard]] IndexRange own_range() const { return range_of(share_of(site_.options), qubits_); }
  [[nodiscard]] Array own_part(bool for_writing);
  // Shows every rank the whole vector in natural order, a piece at a time.
  void for_each_host_piece(const std::function<void(const Array&)>& visit);
  // This rank's stored amplitudes, padding included, moved into that layout. To be written only if
  // `for_writing`.
  [[nodiscard]] Array stored(const Layout& layout, bool for_writing);

 private:
  [[nodiscard]] Amplitudes memory() const;
  // The memory, with |0...0> written out if that was put off.
  [[nodiscard]] Amplitudes contents();
  void reorder(const Layout& layout);
  void run(Runner& runner);

  Site site_;
  int qubits_;
  Layout layout_;
  Array array_;  // [member][amplitude], with one member

  // A first pass makes |0...0> up as it goes, which saves writing it and reading it back.
  enum class Holds { zero_unwritten, zero, anything };
  Holds holds_ = Holds::zero_unwritten;
};

struct StateAccess {
  // As State::apply, for a circuit that is lowered already.
  static void apply(State& state, const Circuit& circuit, const LoweredCircuit& lowered,
                    std::span<const double> parameters);
  [[nodiscard]] static ResidentState& resident(const State& state);
};

}  // namespace ketwarp::detail
