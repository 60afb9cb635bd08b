#pragma once

#include <cstddef>

namespace nucleate {

/// One of the targets to which a row's lower bounds are lowest.
struct Leader {
  double bound;
  std::size_t place;  ///< Among the targets.
};

}  // namespace nucleate
