#pragma once

#include "backend/cuda/card.hpp"
#include "nucleate/matrix.hpp"

namespace nucleate::cuda {

/// Rows that are on a card already, where they lie.
Rows rows_in_place(MatrixView on_card);
/// The kernel that puts some of them side by side.
Gather gather_of(MatrixView on_card, Picks picks, void* to);

/// A copy of the host's rows on the card. Sessions of one call that live at the same time share it.
class Resident {
 public:
  Resident(Card& card, MatrixView points);

  /// Whether a copy exists, so that another costs nothing.
  static bool exists(const Card& card, MatrixView points);

  Rows rows() const { return rows_; }

 private:
  std::shared_ptr<void> memory_;
  Rows rows_;
};

/// To adjacent rows at `to`.
void upload_rows(Card& card, void* to, MatrixView points);

}  // namespace nucleate::cuda
