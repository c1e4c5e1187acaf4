// The exact distribution of a small circuit's results, found by following every branch of a Machine.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <ketwarp/circuit.hpp>

namespace ketwarp::test {

// By count key: the last register first, and its highest bit on the left.
using Outcomes = std::map<std::string, double>;

[[nodiscard]] Outcomes outcomes_of(const Circuit& circuit, const std::vector<double>& parameters = {});

void expect_outcomes(const Circuit& circuit, const Outcomes& wanted,
                     const std::vector<double>& parameters = {});
void expect_outcomes(std::string_view program, const Outcomes& wanted,
                     const std::vector<double>& parameters = {});

// That reading the program, or else running it, is refused with a position and these words.
void expect_fault(ErrorKind kind, const std::string& program, std::string_view words);

}  // namespace ketwarp::test
