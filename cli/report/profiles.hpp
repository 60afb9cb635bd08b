// What sets each cluster apart from the rest, and a row that is typical of it.
#pragma once

#include <string>
#include <vector>

#include "dataset.hpp"
#include "outcome.hpp"

namespace nucleate::cli {

struct Trait {
  std::size_t col;
  double strength;  ///< In the column's deviations, with the sign of the difference.
  std::string own;
  std::string overall;
};

struct Profile {
  std::vector<Trait> traits;  ///< The strongest few.
  std::size_t example;        ///< An input row: the medoid, or the row nearest to the centre.
};

/// For clusters that have rows.
std::vector<Profile> profiles_of(std::span<const std::size_t> clusters, const Dataset& data,
                                 const Clustering& clustering);

}  // namespace nucleate::cli
