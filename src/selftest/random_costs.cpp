#include "selftest/random_costs.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/errors.hpp"
#include "core/typed_rows.hpp"
#include "kmedoids/metric_input.hpp"

namespace nucleate::testing {
namespace {

/// A guarded matrix of `value(row, col)`.
template <class Value>
MatrixView filled(ElementType type, std::size_t rows, std::size_t cols, std::size_t stride,
                  std::shared_ptr<void>& memory, const Value& value) {
  memory = guarded(((rows - 1) * stride + cols) * size_of(type));
  with_element_type(type, [&]<class T>(T) {
    for (std::size_t i = 0; i < rows * cols; ++i) {
      static_cast<T*>(memory.get())[i / cols * stride + i % cols] =
          static_cast<T>(value(i / cols, i % cols));
    }
  });
  return {memory.get(), type, rows, cols, stride};
}

CostMatrix random_matrix(std::size_t n, ElementType type, std::shared_ptr<void>& memory,
                         Random& random) {
  std::vector<double> places(n);
  for (double& place : places) place = random.uniform();
  const int extreme = type == ElementType::float32 ? 100 : 700;
  const int exponent = pick(random, {0, 0, 0, extreme, -extreme});
  const double noise = pick(random, {0.0, 0.1, 10.0});
  const double offset = pick(random, {0.0, 0.0, 1e6});
  const bool has_ties = below(random, 3) == 0;
  const bool has_outliers = below(random, 4) == 0;
  const auto cost = [&](std::size_t i, std::size_t j) {
    double value = 20 * (std::abs(places[i] - places[j]) + noise * random.uniform());
    if (has_outliers && (i % 50 == 7) != (j % 50 == 7)) value *= 0x1p18;
    return std::ldexp(offset + (has_ties ? std::floor(value) : value), exponent);
  };
  const std::size_t layout = below(random, 3);
  if (layout == 2 && n > 1) {
    const std::size_t size = n * (n - 1) / 2;
    return CostMatrix::condensed(
        filled(type, 1, size, size, memory, [&](auto, auto at) { return cost(at % n, at / n); }));
  }
  const MatrixView values = filled(type, n, n, n + below(random, 2), memory, cost);
  return layout == 0 ? CostMatrix(values) : CostMatrix::transposed(values);
}

}  // namespace

RandomCosts::RandomCosts(std::uint64_t seed) : problem(seed) {
  Random random = Random(seed).fork(1);
  MatrixView points = problem.points;
  constexpr std::size_t kMetrics = 9;
  const std::size_t choice = below(random, kMetrics + 7);
  if (choice >= kMetrics + 3) {
    input = random_matrix(rows(), points.type(), memory, random);
    description = concat(problem.description, "; layout ",
                         static_cast<int>(std::get<CostMatrix>(input).layout()));
    return;
  }
  const auto metric = choice < kMetrics ? static_cast<Metric>(choice) : Metric::euclidean;
  const MatrixView given = points;
  std::vector<std::size_t> categorical;
  if (metric == Metric::haversine) {
    points = filled(given.type(), rows(), 2, 2, memory, [&](std::size_t row, std::size_t col) {
      return std::fmod(given(row, col % given.cols()), col == 0 ? 1.57 : 6.28);
    });
  } else if (metric == Metric::gower) {
    points =
        filled(given.type(), rows(), given.cols(), given.cols(), memory, [&](auto row, auto col) {
          return below(random, 10) == 0 ? std::numeric_limits<double>::quiet_NaN()
                                        : given(row, col);
        });
    categorical.push_back(below(random, given.cols()));
  }
  distance = fit_distance(points, metric, categorical);
  input = RowCosts{points, {}, &distance};
  description = concat(problem.description, "; ", to_string(metric));
}

}  // namespace nucleate::testing
