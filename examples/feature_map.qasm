// Encodes two features as angles. The weight `scale` sets how far apart their states lie.
OPENQASM 3.0;
include "stdgates.inc";
input float[64] width;
input float[64] height;
input float[64] scale;
qubit[2] q;
ry(scale * width) q[0];
ry(scale * height) q[1];
cx q[0], q[1];
rz(scale * width * height) q[1];
cx q[0], q[1];
