// What a launcher such as mpirun or srun has told this process through its environment.
#pragma once

#include <string>

namespace ketwarp::cli {

struct Launch {
  // At least so many were started.
  long size = 1;
  // Whether there may be others, which only MPI can tell if the launcher gives no size.
  bool may_have_others = false;
  std::string evidence = {};  // the variables, for a message
};

[[nodiscard]] Launch read_launch();

}  // namespace ketwarp::cli
