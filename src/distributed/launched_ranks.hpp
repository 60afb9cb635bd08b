// What libnucleate_mpi gives a program that mpirun has started.
#pragma once

#include "nucleate/communicator.hpp"

namespace nucleate {

class LaunchedRanks : public Communicator {
 public:
  /// MPI_Finalize.
  virtual void finish() = 0;
};

}  // namespace nucleate
