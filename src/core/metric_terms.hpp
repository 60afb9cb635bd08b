// What each metric adds up over the columns of two rows. The order is that of
// reference_distance.hpp, so plain and vector code give the same bytes.
//
// Kernels include this file: it has plain data and static functions only.
#pragma once

#include <cstddef>
#include <type_traits>

#include "core/on_any_device.hpp"
#include "nucleate/metric.hpp"

namespace nucleate {

enum class Term {
  squares,
  scaled_squares,  ///< Of the rows times their factors.
  absolutes,
  largest,  ///< The largest absolute difference, and not a sum.
  mismatches,
  set_differences,  ///< Columns where just one is zero. Counts those where either is not.
  capped,           ///< Differences times their column's factor, up to 1. Counts those with a NaN.
};

NUCLEATE_ANY_DEVICE static inline Term term_of(Metric metric) {
  switch (metric) {
    case Metric::manhattan:
      return Term::absolutes;
    case Metric::chebyshev:
      return Term::largest;
    case Metric::cosine:
      return Term::scaled_squares;
    case Metric::hamming:
      return Term::mismatches;
    case Metric::jaccard:
      return Term::set_differences;
    case Metric::gower:
      return Term::capped;
    default:
      return Term::squares;
  }
}

struct RowPair {
  const void* client;
  const void* site;
  double client_factor;
  double site_factor;
};

struct TermSums {
  double sum;
  double count;
};

using SumTerms = void (*)(const RowPair* pairs, std::size_t pair_count, std::size_t cols,
                          const double* column_factors, TermSums* out);

NUCLEATE_ANY_DEVICE static constexpr bool has_counts(Term term) {
  return term == Term::set_differences || term == Term::capped;
}

inline constexpr std::size_t kTermPanel = 8;

/// All pairs of some clients and sites. Both lie in panels of `kTermPanel` rows, times their
/// factors and column by column: first all the columns of one of the reference's lanes, then those
/// of the next that its tree joins.
struct TermTile {
  const double* clients;
  std::size_t client_count;
  const double* sites;
  std::size_t site_count;
  std::size_t lanes;             ///< A power of two. The reference's others are empty.
  const std::size_t* lane_ends;  ///< Where each one's columns end.
  const double* column_factors;
  bool takes_roots;  ///< Of the sums.
  // Client by client, with room for whole panels each way.
  double* sums;
  double* counts;
  std::size_t stride;
};

using SumTile = void (*)(Term, const TermTile&);

/// V is a double or a vector of them.
template <Term kTerm, class V>
[[gnu::always_inline]] NUCLEATE_ANY_DEVICE static inline V combine_terms(V a, V b) {
  if constexpr (kTerm == Term::largest) return a > b ? a : b;
  return a + b;
}

/// Zeros for both values add nothing, so vectors can be padded.
template <Term kTerm, class V>
[[gnu::always_inline]] NUCLEATE_ANY_DEVICE static inline void add_term(V a, V b,
                                                                       const RowPair& pair,
                                                                       V column_factor, V& sum,
                                                                       V& count) {
  const V zero{};
  const V one = zero + 1;
  const V difference =
      kTerm == Term::scaled_squares ? a * pair.client_factor - b * pair.site_factor : a - b;
  const V size = difference > -difference ? difference : -difference;
  if constexpr (kTerm == Term::squares || kTerm == Term::scaled_squares) {
    sum += difference * difference;
  } else if constexpr (kTerm == Term::absolutes || kTerm == Term::largest) {
    sum = combine_terms<kTerm>(size, sum);
  } else if constexpr (kTerm == Term::mismatches) {
    sum += a != b ? one : zero;
  } else if constexpr (kTerm == Term::set_differences) {
    const V in_a = a != zero ? one : zero;
    sum += b != zero ? one - in_a : in_a;
    count += b != zero ? one : in_a;
  } else {
    const V share = size * column_factor;
    sum += share >= zero ? (share < one ? share : one) : zero;
    count += share >= zero ? zero : one;
  }
}

/// Whether `rank_from_sums` has nothing to do.
static inline bool ranks_are_sums(Metric metric) {
  const Term term = term_of(metric);
  return term == Term::squares || term == Term::absolutes || term == Term::largest;
}

/// As `CostSource::ranks`, for any metric but haversine.
NUCLEATE_ANY_DEVICE static inline double rank_from_sums(Metric metric, const RowPair& pair,
                                                        TermSums sums, std::size_t col_count) {
  const auto cols = static_cast<double>(col_count);
  switch (metric) {
    case Metric::cosine:
      // Half the squared chord, which unlike 1 - cos keeps its precision at small angles.
      return pair.client_factor == 0 || pair.site_factor == 0 ? 1 : sums.sum / 2;
    case Metric::hamming:
      return sums.sum / cols;
    case Metric::jaccard:
      return sums.count == 0 ? 0 : sums.sum / sums.count;
    case Metric::gower:
      return sums.count == cols ? 1 : sums.sum / (cols - sums.count);
    default:
      return sums.sum;
  }
}

/// Calls `body` with the term as a constant.
template <class Body>
NUCLEATE_ANY_DEVICE static inline auto with_term(Term term, Body body) {
  switch (term) {
    case Term::squares:
      return body(std::integral_constant<Term, Term::squares>{});
    case Term::scaled_squares:
      return body(std::integral_constant<Term, Term::scaled_squares>{});
    case Term::absolutes:
      return body(std::integral_constant<Term, Term::absolutes>{});
    case Term::largest:
      return body(std::integral_constant<Term, Term::largest>{});
    case Term::mismatches:
      return body(std::integral_constant<Term, Term::mismatches>{});
    case Term::set_differences:
      return body(std::integral_constant<Term, Term::set_differences>{});
    case Term::capped:
      break;
  }
  return body(std::integral_constant<Term, Term::capped>{});
}

/// Returns `pick(term, client, site)`, given the term as a constant and a value of each row's type.
/// Sites are never narrower than clients.
template <class Pick>
static inline SumTerms pick_terms(Term term, bool wide_clients, bool wide_sites, Pick pick) {
  return with_term(term, [&](auto constant) -> SumTerms {
    if (wide_clients) return pick(constant, double{}, double{});
    return wide_sites ? pick(constant, float{}, double{}) : pick(constant, float{}, float{});
  });
}

using TermsFor = SumTerms (*)(Term term, bool wide_clients, bool wide_sites);

/// The plain implementation.
SumTerms reference_terms(Term term, bool wide_clients, bool wide_sites);

}  // namespace nucleate
