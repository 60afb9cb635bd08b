// Rows that are very many for their clusters, or are spread over ranks, are searched through a
// weighted sample. Lloyd's iterations on all of them then mend what that missed.
#pragma once

#include <vector>

#include "backend/session.hpp"
#include "core/random.hpp"
#include "nucleate/kmeans.hpp"

namespace nucleate::search {

/// About how many rows the sample gets; 0 if the job has no use for one.
std::size_t coreset_size(const Job& job, const KMeansOptions& options);

/// The gain of an update at which Lloyd on all the rows may stop, given the sample's fit.
double least_gain_after(const Job& sample, const KMeansOptions& options, const KMeansResult& fit);

struct Coreset {
  std::vector<std::size_t> rows;
  std::vector<double> weights;
  Matrix values;  ///< If the rows are spread or on a GPU. Rank 0 alone gets them.
};

/// A lightweight coreset (Bachem, Lucic and Krause, 2018): a row's chance grows with its distance
/// from a few random rows, so outliers are in it. It does not depend on how the rows are spread.
Coreset draw_coreset(const Job& job, const KMeansOptions& options, Random random, Workers& workers);

}  // namespace nucleate::search
