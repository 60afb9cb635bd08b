// Which rows a search sees. Rows without weight are never among them.
#pragma once

#include "backend/session.hpp"
#include "backend/sketch/sketch.hpp"
#include "core/random.hpp"

namespace nucleate::search {

/// Up to `count` rows, all equally likely. None if the weights are too unequal for that.
Selection select_evenly(const Job& job, std::size_t count, Random random);

/// Whether `select_by_cluster` leaves any row out.
bool samples_by_cluster(const Job& job, std::size_t each);

/// About `each` rows of a cluster at most, weighted to stand for it; and the `outliers`, which may
/// hold most of the loss and so stand for themselves. `labels` then holds theirs.
/// None if a cluster has no weight, or if the weights are too unequal for floats.
Selection select_by_cluster(const Job& job, std::vector<std::int32_t>& labels, std::size_t each,
                            std::span<const FarRow> outliers, Random random);

}  // namespace nucleate::search
