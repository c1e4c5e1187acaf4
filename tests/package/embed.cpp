// Another project's program: a variational loop, and then what else has to cross the library's boundary.
#include <ketwarp.h>

#include <cmath>
#include <cstdio>
#include <cstring>
#include <vector>

#include <ketwarp/ketwarp.hpp>

namespace {

// The lowest eigenvalue of 3 Z0 + 4 X0 X1 is -5.
bool finds_ground_state() {
  ketwarp::Circuit circuit(2);
  circuit.gate("ry", {0}, {circuit.parameter("theta")}).gate("cx", {0, 1});
  ketwarp::Objective objective(circuit, ketwarp::parse_pauli_sum("3 Z0 + 4 X0 X1"));

  std::vector<double> theta = {0.1};
  std::vector<double> gradient(1);
  double energy = 0;
  for (int step = 0; step < 100; ++step) {
    energy = objective.value_and_gradient(theta, gradient);
    theta[0] -= 0.1 * gradient[0];
  }
  const ketwarp::MinimizeResult found =
      ketwarp::minimize(objective, std::vector{0.1}, {.optimizer = ketwarp::Optimizer::bobyqa});
  std::printf("energy %.10f by descent, %.10f by BOBYQA\n", energy, found.energy);
  return std::abs(energy + 5) < 1e-10 && std::abs(found.energy + 5) < 1e-6;
}

bool catches_errors_by_type() {
  try {
    static_cast<void>(ketwarp::parse_pauli_sum("Z0 +\nQ1"));
  } catch (const ketwarp::InputError& error) {
    return error.line() == 2;
  }
  return false;
}

bool reaches_c_interface() { return std::strlen(kw_last_error()) == 0; }

}  // namespace

int main() { return finds_ground_state() && catches_errors_by_type() && reaches_c_interface() ? 0 : 1; }
