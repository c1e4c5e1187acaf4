// What ADAPT-VQE may choose from, and the names that its choices get.
#pragma once

#include <span>

#include <ketwarp/adapt.hpp>

namespace ketwarp::detail {

[[nodiscard]] std::vector<Excitation> pool_of(const Reference& reference, const AdaptOptions& adapt);
// The k-th parameter is like "k3_t_0_1_4_5".
[[nodiscard]] Circuit ansatz_of(const Reference& reference, std::span<const Excitation> excitations);
// The excitations and parameters that such names stand for.
[[nodiscard]] AdaptResult read_ansatz(const std::map<std::string, double>& parameters);

}  // namespace ketwarp::detail
