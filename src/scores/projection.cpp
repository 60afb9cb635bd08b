#include "scores/projection.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random.hpp"
#include "core/typed_rows.hpp"
#include "nucleate/kmedoids.hpp"
#include "scores/members.hpp"

namespace nucleate {
namespace {

constexpr std::size_t kMostRows = 1500;

using Vector = std::vector<double>;

double dot(const Vector& a, const double* b) {
  return std::transform_reduce(a.begin(), a.end(), b, 0.0);
}

void centre(Vector& values) {
  const double mean =
      std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  for (double& value : values) value -= mean;
}

/// By the power method on the doubly centred squares, with the first axis taken out of the second.
Projection lay_out(std::vector<std::size_t> rows, Vector distances, bool are_squares) {
  const std::size_t n = rows.size();
  const double largest = std::max(std::ranges::max(distances), 1e-300);
  for (double& value : distances) value = -std::pow(value / largest, are_squares ? 1 : 2) / 2;
  Projection projection{std::move(rows), Matrix(ElementType::float64, n, 2)};
  Random random(0);
  Vector first(n);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    Vector direction(n);
    std::ranges::generate(direction, [&] { return random.uniform(); });
    double length = 0;
    for (int step = 0; step < 50; ++step) {
      centre(direction);
      Vector next(n);
      for (std::size_t i = 0; i < n; ++i) next[i] = dot(direction, &distances[i * n]);
      centre(next);
      const double overlap = dot(next, first.data());
      for (std::size_t i = 0; i < n; ++i) next[i] -= overlap * first[i];
      length = std::sqrt(dot(next, next.data()));
      for (std::size_t i = 0; i < n; ++i) direction[i] = length < 1e-12 ? 0 : next[i] / length;
    }
    const double scale = std::sqrt(length) * (are_squares ? std::sqrt(largest) : largest);
    for (std::size_t i = 0; i < n; ++i)
      mutable_row_of<double>(projection.places, i)[axis] = direction[i] * scale;
    first = std::move(direction);
  }
  return projection;
}

}  // namespace

Projection project(MatrixView points, const Distance& distance) {
  std::vector<std::size_t> rows = sample_of_rows(points.rows(), kMostRows, 0);
  const Matrix sample = gather_rows(points, rows);
  if (points.cols() <= 2 && distance.metric != Metric::gower) {
    Matrix places(ElementType::float64, rows.size(), 2);
    for (std::size_t i = 0; i < rows.size(); ++i)
      convert_row(sample, i, mutable_row_of<double>(places, i));
    return {std::move(rows), std::move(places), /*keeps_columns=*/true};
  }
  Vector distances(rows.size() * rows.size());
  medoid_distances(sample, sample, distance, distances, {"cpu"});
  const bool are_squares =
      distance.metric == Metric::sqeuclidean || distance.metric == Metric::cosine;
  return lay_out(std::move(rows), std::move(distances), are_squares);
}

Projection project(const CostMatrix& costs) {
  std::vector<std::size_t> rows = sample_of_rows(costs.clients(), kMostRows, 0);
  const std::size_t n = rows.size();
  constexpr std::size_t kBlock = 64;
  Vector distances(n * n);
  for (std::size_t first = 0; first < n; first += kBlock) {
    const std::size_t count = std::min(kBlock, n - first);
    Vector block(costs.clients() * count);
    medoid_distances(costs, std::span(rows).subspan(first, count), block, {"cpu"});
    for (std::size_t i = 0; i < n * count; ++i) {
      const double half = block[rows[i / count] * count + i % count] / 2;
      distances[i / count * n + first + i % count] += half;
      distances[(first + i % count) * n + i / count] += half;
    }
  }
  return lay_out(std::move(rows), std::move(distances), /*are_squares=*/false);
}

}  // namespace nucleate
