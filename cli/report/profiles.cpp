#include "report/profiles.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>
#include <map>

#include "core/reference_distance.hpp"
#include "core/typed_rows.hpp"
#include "scores/members.hpp"
#include "summary.hpp"

namespace nucleate::cli {
namespace {

/// Of one column over some rows, by Welford's method.
struct Moments {
  double count = 0;
  double mean = 0;
  double squares = 0;
  std::map<double, double> counts;  ///< Of each category.
};

std::vector<Moments> moments_of(std::span<const std::size_t> rows, const Dataset& data,
                                const Model& model) {
  const MatrixView values = data.table().values;
  const std::vector<double>& ranges = model.distance.ranges;
  std::vector<Moments> all(values.cols());
  std::vector<double> cells(values.cols());
  for (const std::size_t row : rows) {
    convert_row(values, data.input_row(row), cells.data());
    for (std::size_t col = 0; col < values.cols(); ++col) {
      const double value = cells[col];
      if (std::isnan(value)) continue;
      Moments& own = all[col];
      const double step = value - own.mean;
      own.mean += step / ++own.count;
      own.squares += step * (value - own.mean);
      if (!ranges.empty() && ranges[col] == 0) ++own.counts[value];
    }
  }
  return all;
}

/// For categories, that of the one most in excess.
Trait trait_of(const Columns& columns, std::size_t col, const Moments& own, const Moments& all) {
  if (own.count == 0 || all.squares == 0) return {col, 0};
  if (own.counts.empty()) {
    return {col, (own.mean - all.mean) / std::sqrt(all.squares / all.count),
            value_as_text(columns, col, own.mean), value_as_text(columns, col, all.mean)};
  }
  const auto usual = [&](double category) { return all.counts.at(category) / all.count; };
  const auto [category, count] = *std::ranges::max_element(own.counts, {}, [&](const auto& entry) {
    return entry.second / own.count - usual(entry.first);
  });
  const double share = usual(category);
  return {col, (count / own.count - share) / std::sqrt(share * (1 - share)),
          std::format("{:.0f}% {}", 100 * count / own.count, value_as_text(columns, col, category)),
          std::format("{:.0f}%", 100 * share)};
}

std::size_t nearest_row(std::span<const std::size_t> rows, std::size_t cluster, const Dataset& data,
                        const Model& model) {
  const MatrixView points = data.points();
  const auto distance = [&](std::size_t row) {
    return with_element_type(points.type(), [&]<class T>(T) {
      return reference_distance(fetch_row<T>(points, row), row_of<T>(model.centers, cluster),
                                points.cols());
    });
  };
  const auto angle = [&](std::size_t row) {
    const MatrixView own(fetch_row(points, row), points.type(), 1, points.cols());
    double product = 0;
    double square = std::numeric_limits<double>::min();
    for (std::size_t col = 0; col < points.cols(); ++col) {
      product += own(0, col) * model.centers(cluster, col);
      square += own(0, col) * own(0, col);
    }
    return -product / std::sqrt(square);
  };
  return data.input_row(model.distance.metric == Metric::cosine
                            ? std::ranges::min(rows, {}, angle)
                            : std::ranges::min(rows, {}, distance));
}

}  // namespace

std::vector<Profile> profiles_of(std::span<const std::size_t> clusters, const Dataset& data,
                                 const Clustering& clustering) {
  constexpr std::size_t kTraits = 4;
  constexpr double kLeastStrength = 0.2;
  const Model& model = clustering.model;
  std::vector<std::vector<std::size_t>> members(model.n_clusters());
  for (std::size_t row = 0; row < data.rows(); ++row)
    members[clustering.labels[row]].push_back(row);
  std::vector<Moments> all;
  if (!data.costs()) all = moments_of(sample_of_rows(data.rows(), 0, 0), data, model);
  std::vector<Profile> profiles;
  for (const std::size_t c : clusters) {
    Profile& profile = profiles.emplace_back();
    profile.example =
        model.medoids.empty() ? nearest_row(members[c], c, data, model) : model.medoids[c];
    if (data.costs()) continue;
    const std::vector<Moments> own = moments_of(members[c], data, model);
    for (std::size_t col = 0; col < own.size(); ++col) {
      Trait trait = trait_of(model.columns, col, own[col], all[col]);
      if (std::abs(trait.strength) >= kLeastStrength) profile.traits.push_back(std::move(trait));
    }
    std::ranges::stable_sort(profile.traits, std::greater{},
                             [](const Trait& trait) { return std::abs(trait.strength); });
    profile.traits.resize(std::min(profile.traits.size(), kTraits));
  }
  return profiles;
}

}  // namespace nucleate::cli
