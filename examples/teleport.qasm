// Moves ry(1) |0> from q[0] to q[2], so `received` is 1 in sin(1/2)^2 = 23% of the shots.
OPENQASM 3.0;
include "stdgates.inc";
qubit[3] q;
bit[2] sent;
bit received;
ry(1) q[0];
h q[1];
cx q[1], q[2];
cx q[0], q[1];
h q[0];
sent = measure q[0:1];
if (sent[1]) x q[2];
if (sent[0]) z q[2];
received = measure q[2];
