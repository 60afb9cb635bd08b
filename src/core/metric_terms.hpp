// What each metric adds up over the columns of two rows. The order is that of
// reference_distance.hpp, so plain and vector code give the same bytes.
//
// Kernels include this file: it has plain data and static functions only.
#pragma once

#include <cstddef>
#include <type_traits>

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

/// V is a double or a vector of them.
template <Term kTerm, class V>
[[gnu::always_inline]] static inline V combine_terms(V a, V b) {
  if constexpr (kTerm == Term::largest) return a > b ? a : b;
  return a + b;
}

/// Zeros for both values add nothing, so vectors can be padded.
template <Term kTerm, class V>
[[gnu::always_inline]] static inline void add_term(V a, V b, const RowPair& pair, V column_factor,
                                                   V& sum, V& count) {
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

/// Returns `pick(term, client, site)`, given the term as a constant and a value of each row's type.
/// Sites are never narrower than clients.
template <class Pick>
static inline SumTerms pick_terms(Term term, bool wide_clients, bool wide_sites, Pick pick) {
  const auto typed = [&]<Term kTerm>() -> SumTerms {
    constexpr std::integral_constant<Term, kTerm> kConstant;
    if (wide_clients) return pick(kConstant, double{}, double{});
    return wide_sites ? pick(kConstant, float{}, double{}) : pick(kConstant, float{}, float{});
  };
  switch (term) {
    case Term::squares:
      return typed.template operator()<Term::squares>();
    case Term::scaled_squares:
      return typed.template operator()<Term::scaled_squares>();
    case Term::absolutes:
      return typed.template operator()<Term::absolutes>();
    case Term::largest:
      return typed.template operator()<Term::largest>();
    case Term::mismatches:
      return typed.template operator()<Term::mismatches>();
    case Term::set_differences:
      return typed.template operator()<Term::set_differences>();
    case Term::capped:
      break;
  }
  return typed.template operator()<Term::capped>();
}

using TermsFor = SumTerms (*)(Term term, bool wide_clients, bool wide_sites);

/// The plain implementation.
SumTerms reference_terms(Term term, bool wide_clients, bool wide_sites);

}  // namespace nucleate
