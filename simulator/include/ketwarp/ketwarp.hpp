/// All of ketwarp's public interface.
#pragma once

#include <ketwarp/array.hpp>
#include <ketwarp/circuit.hpp>
#include <ketwarp/counts.hpp>
#include <ketwarp/device.hpp>
#include <ketwarp/eigen.hpp>
#include <ketwarp/error.hpp>
#include <ketwarp/expression.hpp>
#include <ketwarp/gates.hpp>
#include <ketwarp/input_error.hpp>
#include <ketwarp/minimize.hpp>
#include <ketwarp/npy.hpp>
#include <ketwarp/objective.hpp>
#include <ketwarp/operations.hpp>
#include <ketwarp/options.hpp>
#include <ketwarp/pauli_sum.hpp>
#include <ketwarp/plan.hpp>
#include <ketwarp/reference.hpp>
#include <ketwarp/state.hpp>
#include <ketwarp/transforms.hpp>
#include <ketwarp/verify.hpp>
