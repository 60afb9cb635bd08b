#pragma once

#include <gtest/gtest.h>

#include "core/random.hpp"
#include "core/typed_rows.hpp"

namespace nucleate {

/// For the results of any fit.
template <class Result>
void expect_same_fit(const Result& actual, const Result& expected) {
  EXPECT_EQ(actual.labels, expected.labels);
  EXPECT_EQ(actual.sizes, expected.sizes);
  EXPECT_EQ(actual.inertia, expected.inertia);
  EXPECT_EQ(actual.n_iter, expected.n_iter);
  EXPECT_EQ(actual.stop_reason, expected.stop_reason);
  if constexpr (requires { actual.medoids; }) {
    EXPECT_EQ(actual.medoids, expected.medoids);
  } else {
    EXPECT_TRUE(actual.centers == expected.centers);
  }
}

/// Blobs that overlap, so that a fit takes some iterations.
inline Matrix loose_blobs(std::size_t rows, std::size_t cols, std::size_t blobs) {
  Matrix points(ElementType::float32, rows, cols);
  Random random(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    Random middle(row * blobs / rows);
    std::generate_n(mutable_row_of<float>(points, row), cols,
                    [&] { return static_cast<float>(middle.uniform() + random.uniform()); });
  }
  return points;
}

}  // namespace nucleate
