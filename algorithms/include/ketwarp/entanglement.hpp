#pragma once

#include <complex>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/array.hpp>
#include <ketwarp/state.hpp>

/// All of these work on the state's device. They may reorder its storage, but leave the state as it is.
namespace ketwarp {

enum class SchmidtMethod : std::uint8_t {
  automatic,  ///< `svd` up to order 1,024, and `gram` above.
  svd,
  gram,  ///< Eigenvalues of the reduced density matrix: quicker, but blind to the smallest values.
};
inline constexpr Choices<SchmidtMethod, 3> kSchmidtMethods = {
    {{"auto", SchmidtMethod::automatic}, {"svd", SchmidtMethod::svd}, {"gram", SchmidtMethod::gram}}};

struct SchmidtSpectrum {
  std::vector<double> values;                 ///< All singular values, descending.
  SchmidtMethod method = SchmidtMethod::svd;  ///< Never `automatic`.
  double resolution = 0;                      ///< Values below about this are rounding noise.
};

/// Across the cut between the qubits of `part` and the rest.
[[nodiscard]] SchmidtSpectrum schmidt_spectrum(State& state, std::span<const int> part,
                                               SchmidtMethod method = SchmidtMethod::automatic);

struct SchmidtSpectra {
  std::vector<std::vector<int>> parts = {};
  std::vector<SchmidtSpectrum> spectra = {};  ///< One for each part.
  Backend backend = Backend::cpu;             ///< Never `automatic`.
  std::vector<std::string> warnings = {};
};

/// Of a circuit's final state, on the back end that suits the whole job. Without `parts`, they are those
/// below each cut: {0}, {0, 1} and so on.
[[nodiscard]] SchmidtSpectra schmidt_spectra(const Circuit& circuit, std::span<const double> parameters = {},
                                             std::vector<std::vector<int>> parts = {},
                                             SchmidtMethod method = SchmidtMethod::automatic,
                                             const Options& options = {});

/// In bits, of the spectrum normalised to 1.
[[nodiscard]] double von_neumann_entropy(const SchmidtSpectrum& spectrum);
/// In bits. `order` is at least 0, and may be 1 (von Neumann) or infinite. Order 0 counts the values above
/// the resolution.
[[nodiscard]] double renyi_entropy(const SchmidtSpectrum& spectrum, double order);

/// S(a) + S(b) - S(a and b), in bits. The sets must not overlap.
[[nodiscard]] double mutual_information(State& state, std::span<const int> a, std::span<const int> b,
                                        SchmidtMethod method = SchmidtMethod::automatic);

/// Traces out all other qubits. part[0] is the lowest bit of the matrix's indices.
[[nodiscard]] Array reduced_density_matrix(State& state, std::span<const int> part);

/// <left|right>. The states need the same size, device and precision.
[[nodiscard]] std::complex<double> overlap(State& left, State& right);
/// |<left|right>|^2
[[nodiscard]] double fidelity(State& left, State& right);

}  // namespace ketwarp
