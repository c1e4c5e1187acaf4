// Dense matrices as rotations and cx, by the block-ZXZ decomposition. It needs only polar factors and the
// Schur form, which stay accurate where singular values or eigenvalues repeat.
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

#include <Eigen/SVD>

#include "circuits/formats/writers/basic_gates.hpp"

namespace ketwarp::detail {
namespace {

// Smaller rotations are rounding, and are left out.
constexpr double kLeastAngle = 1e-15;

// The unitary W of M = S W, where S is positive.
Matrix polar_factor(Matrix matrix) {
  using Dense = Eigen::Matrix<HostComplex, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto order = static_cast<Eigen::Index>(matrix.order);
  Eigen::Map<Dense> entries(matrix.entries.data(), order, order);
  const Eigen::JacobiSVD<Dense, Eigen::NoQRPreconditioner> svd(entries,
                                                               Eigen::ComputeFullU | Eigen::ComputeFullV);
  entries = svd.matrixU().lazyProduct(svd.matrixV().adjoint());
  return matrix;
}

Matrix quarter(const Matrix& matrix, std::size_t down, std::size_t across) {
  const std::size_t half = matrix.order / 2;
  Matrix block = Matrix::identity(half);
  for (std::size_t row = 0; row < half; ++row) {
    for (std::size_t column = 0; column < half; ++column)
      block(row, column) = matrix((down * half) + row, (across * half) + column);
  }
  return block;
}

Matrix scaled(HostComplex factor, Matrix matrix) {
  for (HostComplex& entry : matrix.entries) entry *= factor;
  return matrix;
}

Matrix sum(Matrix a, const Matrix& b) {
  for (std::size_t k = 0; k < a.entries.size(); ++k) a.entries[k] += b.entries[k];
  return a;
}

// Two unitaries, of which a qubit chooses one: `before`, then a turn of that qubit about Z by an angle that
// the others choose, then `after`.
struct Demultiplexed {
  Matrix before;
  std::vector<double> angles;
  Matrix after;
};

Demultiplexed demultiplex(const Matrix& if_zero, const Matrix& if_one) {
  const Spectrum spectrum = decompose(if_zero * adjoint(if_one));
  Demultiplexed parts = {.before = adjoint(spectrum.basis) * if_one, .angles = {}, .after = spectrum.basis};
  for (std::size_t row = 0; row < if_one.order; ++row) {
    const double phase = spectrum.phases[row];
    parts.angles.push_back(-phase);
    for (std::size_t column = 0; column < if_one.order; ++column)
      parts.before(row, column) *= std::polar(1.0, phase / 2);
  }
  return parts;
}

// Only the rotations take the controls: without them, the other gates cancel.
class Synthesis {
 public:
  Synthesis(BasicGates& list, const std::vector<Control>& controls) : list_(&list), controls_(&controls) {}

  // NOLINTNEXTLINE(misc-no-recursion): each level takes a qubit away.
  void add(const Matrix& given, std::span<const int> targets) {
    if (targets.size() == 1) {
      add_one_qubit(given, targets[0]);
      return;
    }
    // The nearest unitary, or else each level would multiply the error of the one above.
    const Matrix matrix = polar_factor(given);
    // The matrix is diag(a, d) H diag(1, b) H diag(1, c), with H on the last target.
    const Matrix top_left = quarter(matrix, 0, 0);
    const Matrix top_right = quarter(matrix, 0, 1);
    const Matrix one = Matrix::identity(top_left.order);
    const Matrix c_adjoint = scaled({0, 1}, adjoint(polar_factor(top_right)) * polar_factor(top_left));
    const Matrix a = sum(top_left, top_right * c_adjoint);
    const Matrix d = sum(quarter(matrix, 1, 0), quarter(matrix, 1, 1) * c_adjoint);
    const Matrix b = sum(scaled(2, adjoint(a) * top_left), scaled(-1, one));
    const Demultiplexed first = demultiplex(one, adjoint(c_adjoint));
    const Demultiplexed last = demultiplex(a, d);
    const Demultiplexed middle = demultiplex(last.before * first.after, last.before * b * first.after);

    const std::span<const int> others = targets.first(targets.size() - 1);
    add(first.before, others);
    add_chosen_rotation(first.angles, targets);
    add(middle.before, others);
    list_->push_back({.name = "h", .target = targets.back()});
    add_chosen_rotation(middle.angles, targets);
    list_->push_back({.name = "h", .target = targets.back()});
    add(middle.after, others);
    add_chosen_rotation(last.angles, targets);
    add(last.after, others);
  }

  void finish() {
    if (std::abs(std::arg(phase_)) > kLeastAngle)
      append_phase(*list_, {.weight = std::arg(phase_)}, *controls_);
  }

 private:
  void rotate(std::string_view name, int target, double angle) {
    if (std::abs(angle) > kLeastAngle)
      list_->push_back(
          {.name = name, .target = target, .angle = WrittenAngle{.weight = angle}, .controls = *controls_});
  }

  void add_one_qubit(const Matrix& matrix, int target) {
    const HostComplex root = std::sqrt((matrix(0, 0) * matrix(1, 1)) - (matrix(0, 1) * matrix(1, 0)));
    const HostComplex cosine = matrix(1, 1) / root;
    const HostComplex sine = matrix(1, 0) / root;
    rotate("rz", target, std::arg(cosine) - std::arg(sine));
    rotate("ry", target, 2 * std::atan2(std::abs(sine), std::abs(cosine)));
    rotate("rz", target, std::arg(cosine) + std::arg(sine));
    phase_ *= root;
  }

  // rz(angles[k]) on the last qubit, where the others hold k. A Gray code walks through their parities.
  void add_chosen_rotation(const std::vector<double>& angles, std::span<const int> qubits) {
    const auto gray = [&](std::size_t step) { return step == angles.size() ? 0 : step ^ (step >> 1U); };
    for (std::size_t step = 0; step < angles.size(); ++step) {
      double total = 0;
      for (std::size_t k = 0; k < angles.size(); ++k)
        total += std::popcount(k & gray(step)) % 2 == 0 ? angles[k] : -angles[k];
      rotate("rz", qubits.back(), total / static_cast<double>(angles.size()));
      const int control = qubits[std::countr_zero(gray(step) ^ gray(step + 1))];
      list_->push_back({.name = "x", .target = qubits.back(), .controls = {{.qubit = control}}});
    }
  }

  BasicGates* list_;
  const std::vector<Control>* controls_;
  HostComplex phase_ = 1;
};

}  // namespace

void append_matrix(BasicGates& list, const Matrix& matrix, std::span<const int> targets,
                   const std::vector<Control>& controls) {
  if (targets.empty()) {
    append_phase(list, {.weight = std::arg(matrix(0, 0))}, controls);
    return;
  }
  Synthesis synthesis(list, controls);
  synthesis.add(matrix, targets);
  synthesis.finish();
}

}  // namespace ketwarp::detail
