// A GHZ state of 40 qubits. It takes 16 TiB, so it is for `ketwarp plan` or a cluster.
OPENQASM 3;
include "stdgates.inc";
qubit[40] q;
h q[0];
for int i in [1:39] cx q[i - 1], q[i];
