// Similarity transformations without rounding, after which a general matrix's eigenvalues come out better.
#pragma once

#include <vector>

#include <Eigen/Core>

namespace ketwarp::detail {

// An order of rows and columns that makes `a` triangular but for one block on the diagonal. The eigenvalues
// outside it then need no iteration, which would move those of a defective matrix by a root of epsilon.
[[nodiscard]] std::vector<Eigen::Index> isolating_order(const Eigen::MatrixXcd& a);

// Replaces `a` by D^-1 a D, whose rows are about as long as its columns. Returns D's diagonal, of powers
// of 2.
Eigen::VectorXd balance(Eigen::MatrixXcd& a);

}  // namespace ketwarp::detail
