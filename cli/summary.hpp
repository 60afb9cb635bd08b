// What standard output gets: a few lines for a person, or one JSON object.
#pragma once

#include <functional>

#include "dataset.hpp"
#include "outcome.hpp"

namespace nucleate::cli {

std::string summary_as_text(const FitCommand& command, const Dataset& data, const Outcome& outcome);
Json summary_as_json(const Dataset& data, const Outcome& outcome);

// Their parts.

/// The lines above the tables, each a label of twelve characters and a value.
std::string facts_as_text(const FitCommand& command, const Dataset& data, const Outcome& outcome);
std::string columns_as_text(const io::Table& table);
/// `describe` gives what follows a cluster's share, or with the number of clusters, the heading.
std::string sizes_as_text(std::span<const std::size_t> sizes,
                          const std::function<std::string(std::size_t)>& describe = {});
Json table_as_json(const io::Table& table, std::size_t rows, std::span<const std::size_t> sizes);
/// Why this k, and on how many rows.
std::string recommendation(const Dataset& data, const Outcome& outcome);

/// The clusters' numbers, the largest first.
std::vector<std::size_t> by_size(std::span<const std::size_t> sizes);
/// A number to a few digits, or a category's name.
std::string value_as_text(const Columns& columns, std::size_t col, double value);

}  // namespace nucleate::cli
