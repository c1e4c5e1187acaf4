#include "algorithms/chemistry/spin_sectors.hpp"

#include <fmt/core.h>
#include <ketwarp/error.hpp>

namespace ketwarp::detail {

SpinLayout spins_of(const State& state, std::optional<SpinOrder> order) {
  if (state.qubits() == 0 || state.qubits() % 2 != 0 || state.qubits() > kMaxSpinOrbitals) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("an orbital takes two qubits, of at most {}, so {} hold no whole number of them",
                            kMaxSpinOrbitals, state.qubits()));
  }
  require_whole_state(StateAccess::holder(state).options(), "a state of electrons");
  return {state.qubits(), order ? *order : guess_spin_order(state)};
}

std::vector<Sector> spin_sectors(const State& state, const SpinLayout& spins) {
  const PlacedVector held = StateAccess::holder(state).placed();
  const int rows = held.basis.rows.ones;
  const int columns = held.basis.columns.ones;
  std::vector<Sector> sectors;
  for (int ups = 0; ups <= spins.orbitals(); ++ups) {
    for (int downs = 0; downs <= spins.orbitals(); ++downs) {
      if ((!held.is_full() && ups + downs != rows + columns) ||
          (held.kinds.rows == spins.up_qubits() && ups != rows) ||
          (held.kinds.rows == spins.down_qubits() && downs != rows))
        continue;
      sectors.push_back(Sector::with_ones(spins.qubits, spins.up_qubits(), ups, downs));
    }
  }
  return sectors;
}

SharedSector space_beside(const State& state, const Sector& sector, bool is_complex) {
  return make_sector_space(StateAccess::holder(state).stored().space()->placement(), sector, is_complex);
}

}  // namespace ketwarp::detail
