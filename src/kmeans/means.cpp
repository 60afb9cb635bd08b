#include "kmeans/means.hpp"

#include <algorithm>
#include <cmath>

#include "core/buffer.hpp"
#include "core/labels.hpp"
#include "core/rows/sparse_rows.hpp"
#include "kmeans/unit_rows.hpp"

namespace nucleate {
namespace {

template <class T>
void write_mean(const LabelledRows& labelled, std::span<const std::size_t> members,
                std::vector<double>& sums, T* out) {
  const std::size_t cols = sums.size();
  std::ranges::fill(sums, 0.0);
  const T* base = nullptr;
  double total = 0;
  for (std::size_t place = 0; place < members.size(); ++place) {
    if (place + 4 < members.size()) prefetch_row(labelled.points, labelled.row(members[place + 4]));
    const double weight = labelled.weight_of(members[place]);
    if (weight == 0) continue;
    const T* values =
        fetch_row<T>(labelled.points, labelled.row(members[place]), base == nullptr ? 1 : 0);
    if (base == nullptr) base = values;
    total += weight;
    for (std::size_t col = 0; col < cols; ++col) {
      sums[col] += weight * (static_cast<double>(values[col]) - base[col]);
    }
  }
  for (std::size_t col = 0; col < cols && base != nullptr; ++col) {
    out[col] = static_cast<T>(base[col] + sums[col] / total);
  }
}

template <class T>
void write_sparse_mean(const LabelledRows& labelled, std::span<const std::size_t> members,
                       std::vector<double>& sums, T* out) {
  double total = 0;
  for (const std::size_t member : members) total += labelled.weight_of(member);
  if (total == 0) return;
  std::ranges::fill(sums, 0.0);
  for (const std::size_t member : members) {
    const double share = labelled.weight_of(member) / total;
    const SparseRow<T> row = Entries(labelled.points).row<T>(labelled.row(member));
    for (std::size_t i = 0; i < row.size; ++i) sums[row.columns[i]] += share * row.values[i];
  }
  std::ranges::transform(sums, out, [](double sum) { return static_cast<T>(sum); });
}

}  // namespace

void write_means(const LabelledRows& labelled, bool is_spherical, Matrix& centers,
                 Workers& workers) {
  const std::size_t k = centers.rows();
  const Clusters<std::size_t> clusters(labelled.labels, k);
  workers.for_ranges(
      {k, (labelled.labels.size() / k + 1) * (centers.cols() + 20)}, [&](Range range) {
        std::vector<double> sums(centers.cols());
        for (std::size_t c = range.begin; c < range.end; ++c) {
          with_element_type(centers.type(), [&]<class T>(T) {
            (is_sparse(labelled.points)
                 ? write_sparse_mean<T>
                 : write_mean<T>)(labelled, clusters[c], sums, mutable_row_of<T>(centers, c));
          });
          if (is_spherical) normalise_center(centers, c);
        }
      });
}

}  // namespace nucleate
