// Files as the user names them, in any of the formats. Messages start with the path.
#pragma once

#include <span>

#include "io/table.hpp"
#include "nucleate/cost_matrix.hpp"

namespace nucleate::io {

/// Replaces each folder or pattern by its files, with shard-2 before shard-10.
std::vector<std::string> expand_paths(std::span<const std::string> paths);

Table read_table(const std::string& path, const Wishes& wishes = {});
/// One table of all their rows, with the first one's columns.
Table read_shards(std::span<const std::string> paths, const Wishes& wishes);

/// Any names of the rows are the one side column.
Table read_distances(const std::string& path, Wishes wishes);
CostMatrix costs_in(const Table& distances);

}  // namespace nucleate::io
