// Whether a job runs in a sector or in the full space.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "simulator/prepare/prepare.hpp"
#include "simulator/spaces/sector/sector.hpp"

namespace ketwarp::detail {

struct SpaceChoice {
  std::optional<Sector> sector = {};
  Options options = {};  // These two are those of the sector.
  Demand demand = {};
  std::function<std::string()> reason = nullptr;  // Why there is none. It may refer to the circuit.
};

// `full` is the job's work in the full space. With Space::sector, it throws rather than give none.
[[nodiscard]] SpaceChoice choose_space(const Circuit& circuit, const ReducedCircuit& reduced,
                                       const SectorJob& job, const Demand& full, const Options& options);

// Its parts, for work that has no circuit. Why the options allow no sector, if they do not.
[[nodiscard]] std::optional<std::string> rules_out_sectors(const Options& options, int qubits);
// The options, with a back end, if that work in a sector is to be preferred.
[[nodiscard]] std::optional<Options> prefer_sector(const Options& options, const Demand& in_sector,
                                                   const Demand& full);
// Throws ErrorKind::unsupported if the options insist on a sector.
void allow_full_space(const Options& options, const std::function<std::string()>& reason);

// Of a circuit whose primitive `obstacle` changes the number of ones.
[[nodiscard]] std::string describe_obstacle(const Circuit& circuit, std::size_t obstacle);
inline constexpr const char* kSpreadSector = "a sector cannot be spread over ranks";
inline constexpr const char* kHamiltonianLeaks = "the Hamiltonian changes the number of ones";
// The places of the circuit's even qubits.
[[nodiscard]] u64 alternate_qubits(const ActiveQubits& active);

}  // namespace ketwarp::detail
