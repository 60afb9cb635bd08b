// Which rows a search sees. Rows without weight are never among them.
#pragma once

#include "backend/session.hpp"
#include "backend/sketch/sketch.hpp"
#include "core/random.hpp"

namespace nucleate::search {

/// Up to `count` rows, all equally likely. None if the weights are too unequal for that.
Selection select_evenly(const Job& job, std::size_t count, Random random);

/// About `each` rows of a cluster at most, weighted to stand for it. `labels` then holds theirs.
/// None if a cluster has no weight, or if the weights are too unequal for floats.
Selection select_by_cluster(const Job& job, std::vector<std::int32_t>& labels, std::size_t each,
                            Random random);

}  // namespace nucleate::search
