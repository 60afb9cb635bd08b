// Several files as one data set, with the first one's columns.
#pragma once

#include <functional>
#include <span>

#include "core/peers.hpp"
#include "io/table.hpp"

namespace nucleate::io {

/// Calls `visit` with each file that has rows, one at a time. All get the first one's side columns.
void for_each_shard(std::span<const std::string> paths, const Wishes& wishes,
                    const std::function<void(Table&)>& visit);

/// This rank's rows, which may be none but on rank 0. Ranks divide arrays evenly by rows, whatever
/// the files' sizes; tables and packed files go to them whole.
Table read_shards(std::span<const std::string> paths, const Wishes& wishes,
                  const Peers& peers = {});

}  // namespace nucleate::io
