// Two steps of a kicked Ising chain of 100 spins.
OPENQASM 3.0;
include "stdgates.inc";
input float theta;
qubit[100] q;
for int step in [1:2] {
  rx(theta) q;
  for int k in [0:98] {
    cx q[k], q[k + 1];
    rz(-1.1) q[k + 1];
    cx q[k], q[k + 1];
  }
}
