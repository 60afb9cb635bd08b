#pragma once

namespace nucleate {

/// What becomes of one centre if it moves.
struct CenterMove {
  double squares;  ///< The reference distance from where it is.
  double weight;   ///< Of its cluster.
  bool stays;
  bool returns;  ///< To where it was a pass ago.
};

}  // namespace nucleate
