"""The peers on the CPU, each a program that bench/compare runs."""
