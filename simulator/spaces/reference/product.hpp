#pragma once

#include <complex>
#include <span>

#include <ketwarp/pauli_sum.hpp>

namespace ketwarp::detail {

// Writes H |ket> into `product`, term by term, and returns <ket|H|ket>.
double reference_product(const PauliSum& hamiltonian, std::span<const std::complex<double>> ket,
                         std::span<std::complex<double>> product);

}  // namespace ketwarp::detail
