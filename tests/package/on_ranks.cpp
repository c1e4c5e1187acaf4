// Another project's MPI program: its ranks share out a batch, and each gets every row.
#include <cmath>
#include <vector>

#include <ketwarp/batch.hpp>
#include <ketwarp/mpi.hpp>

namespace {

bool shares_out_rows() {
  ketwarp::Circuit circuit(1);
  circuit.gate("ry", {0}, {circuit.parameter("theta")});
  const std::vector<double> angles = {0.1, 0.2, 0.3, 0.4};
  std::vector<double> values(angles.size());
  ketwarp::Batch(circuit, {ketwarp::parse_pauli_sum("Z0")}, angles.size(),
                 ketwarp::with_ranks(MPI_COMM_WORLD))
      .values(angles, values);
  for (std::size_t row = 0; row < angles.size(); ++row) {
    if (!(std::abs(values[row] - std::cos(angles[row])) < 1e-12)) return false;
  }
  return true;
}

}  // namespace

int main() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  const bool right = shares_out_rows();
  MPI_Finalize();
  return right ? 0 : 1;
}
