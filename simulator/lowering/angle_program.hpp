// The angles of a lowered circuit as functions of its parameters.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace ketwarp::detail {

class AngleGraph;
struct AngleTape;

// A flat tape: neither `evaluate` nor `pull_back` allocates. Copies share the tape, and each has its own
// point of evaluation.
class AngleProgram {
 public:
  struct Output {
    int node = 0;
    double largest_factor = 1;  // Of the Angles that use this slot: their products must be finite too.
  };

  AngleProgram();
  AngleProgram(const AngleGraph& graph, std::span<const Output> outputs);

  // Each parameter is the angle in its slot.
  [[nodiscard]] static AngleProgram identity(std::size_t size);
  // A program whose slot k is this one's slots[k].
  [[nodiscard]] AngleProgram with_slots(std::span<const int> slots) const;

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::size_t parameter_count() const;
  [[nodiscard]] const AngleTape& tape() const { return *tape_; }
  [[nodiscard]] std::span<const double> constants() const;

  // Fills size() angles. A wrong count, or a parameter or angle that is not finite, is invalid input.
  void evaluate(std::span<const double> parameters, std::span<double> angles);
  // The chain rule at the point last evaluated. Overwrites `gradient`.
  void pull_back(std::span<const double> angle_derivatives, std::span<double> gradient);
  // The angles' derivatives at that point along a direction of the parameters; with `second`, along both.
  void push_forward(std::span<const double> first, std::span<const double> second,
                    std::span<double> angle_derivatives) const;
  // Whether all second derivatives are 0, wherever they exist.
  [[nodiscard]] bool is_linear() const;

 private:
  std::shared_ptr<const AngleTape> tape_;
  std::vector<double> values_;
  std::vector<double> adjoints_;
};

}  // namespace ketwarp::detail
