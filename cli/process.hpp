// What the program asks of the system before it starts.
#pragma once

#include "distributed/launched_ranks.hpp"

namespace nucleate::cli {

/// Makes a full disk or a file that is cut off end in a message, and allows many open shards.
void prepare_process();

/// Null unless mpirun has started several. Then it must be told to `finish`.
LaunchedRanks* join_ranks();

}  // namespace nucleate::cli
