#include "core/metric_terms.hpp"

#include <array>

#include "core/reference_distance.hpp"

namespace nucleate {
namespace {

template <Term kTerm, class Client, class Site>
void sum_terms(const RowPair* pairs, std::size_t pair_count, std::size_t cols,
               const double* column_factors, TermSums* out) {
  for (std::size_t i = 0; i < pair_count; ++i) {
    std::array<double, kReferenceLanes> sums{};
    std::array<double, kReferenceLanes> counts{};
    for (std::size_t col = 0; col < cols; ++col) {
      add_term<kTerm, double>(static_cast<const Client*>(pairs[i].client)[col],
                              static_cast<const Site*>(pairs[i].site)[col], pairs[i],
                              kTerm == Term::capped ? column_factors[col] : 0,
                              sums[col % kReferenceLanes], counts[col % kReferenceLanes]);
    }
    for (std::size_t half = kReferenceLanes / 2; half > 0; half /= 2) {
      for (std::size_t lane = 0; lane < half; ++lane) {
        sums[lane] = combine_terms<kTerm>(sums[lane], sums[lane + half]);
        counts[lane] += counts[lane + half];
      }
    }
    out[i] = {sums[0], counts[0]};
  }
}

}  // namespace

SumTerms reference_terms(Term term, bool wide_clients, bool wide_sites) {
  return pick_terms(term, wide_clients, wide_sites, []<class C, class S>(auto kind, C, S) {
    return &sum_terms<decltype(kind)::value, C, S>;
  });
}

}  // namespace nucleate
