// Files as the user names them, in any of the formats. Messages start with the path.
#pragma once

#include <span>

#include "io/table.hpp"
#include "nucleate/cost_matrix.hpp"

namespace nucleate::io {

/// Replaces each folder or pattern by its files, with shard-2 before shard-10.
std::vector<std::string> expand_paths(std::span<const std::string> paths);

/// It may have no rows. Only an array can be read in part.
Table read_file(const std::string& path, const Wishes& wishes, std::optional<RowRange> rows = {});
/// Rejects a file without rows.
Table read_table(const std::string& path, const Wishes& wishes = {});
/// From the header alone. Nothing, if the file is a table, is packed, or is a pipe.
std::optional<std::size_t> rows_of_array(const std::string& path, const Wishes& wishes);

/// Any names of the rows are the one side column.
Table read_distances(const std::string& path, Wishes wishes);
CostMatrix costs_in(const Table& distances);

}  // namespace nucleate::io
