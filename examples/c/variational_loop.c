/* Finds the ground energy of a two-qubit Hamiltonian by gradient descent, and samples the state.
 *
 *   cc variational_loop.c $(pkg-config --cflags --libs ketwarp) -lm
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <ketwarp.h>

enum { kParameters = 2, kSteps = 200, kShots = 10000 };

static void check(kw_status status) {
  if (status == KW_OK) return;
  fprintf(stderr, "ketwarp: %s\n", kw_last_error());
  exit(EXIT_FAILURE);
}

/* ry(a) on qubit 0, ry(b) on qubit 1, then cx. */
static kw_circuit* make_ansatz(void) {
  const int32_t qubits[] = {0, 1};
  const char* const names[] = {"a", "b"};
  const double factor = 1;
  kw_circuit* circuit;
  check(kw_circuit_create(2, &circuit));
  for (int k = 0; k < 2; ++k) check(kw_circuit_add_gate(circuit, "ry", &qubits[k], 1, &factor, &names[k], 1));
  check(kw_circuit_add_gate(circuit, "cx", qubits, 2, NULL, NULL, 0));
  return circuit;
}

int main(void) {
  kw_scope* scope;
  check(kw_scope_open(&scope));

  kw_circuit* ansatz = make_ansatz();
  kw_observable* hamiltonian;
  kw_objective* objective;
  check(kw_observable_parse("3 Z0 + 4 X0 X1 - Z0 Z1", &hamiltonian));
  check(kw_objective_create(ansatz, hamiltonian, NULL, "evaluations=200", &objective));

  double angles[kParameters] = {0.1, 0.5};
  double gradient[kParameters];
  double energy = 0;
  for (int step = 0; step < kSteps; ++step) {
    check(kw_objective_gradient(objective, angles, kParameters, &energy, gradient));
    for (int k = 0; k < kParameters; ++k) angles[k] -= 0.1 * gradient[k];
  }

  static uint64_t outcomes[kShots];
  kw_state* state;
  check(kw_state_simulate(ansatz, angles, kParameters, NULL, &state));
  check(kw_state_sample(state, 1, outcomes, kShots));
  int both_ones = 0;
  for (int shot = 0; shot < kShots; ++shot) both_ones += outcomes[shot] == 3;

  check(kw_scope_close(scope));

  /* The ground state is (|00> - 2 |11>) / sqrt(5), with energy -6. */
  printf("ketwarp %s: energy %.12f, and 11 in %d of %d shots\n", kw_version(), energy, both_ones, kShots);
  return fabs(energy + 6) < 1e-9 && abs(both_ones - 8000) < 200 ? EXIT_SUCCESS : EXIT_FAILURE;
}
