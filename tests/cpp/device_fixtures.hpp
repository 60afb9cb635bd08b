// What the tests of the devices share.
#pragma once

#include <stdexcept>
#include <string>

#include "core/random.hpp"
#include "core/typed_rows.hpp"
#include "nucleate/nucleate.hpp"

namespace nucleate {

inline constexpr std::size_t kAmple = std::size_t{1} << 32;

inline Matrix uniform(std::size_t rows, std::size_t cols) {
  Matrix points(ElementType::float32, rows, cols);
  Random random(rows);
  std::generate_n(mutable_row_of<float>(points, 0), rows * cols,
                  [&] { return static_cast<float>(random.uniform()); });
  return points;
}

inline KMeansResult fit(MatrixView points, std::size_t k, const Execution& execution,
                        std::size_t max_iter = 300) {
  return kmeans(points, {.n_clusters = k,
                         .init = Init::random,
                         .n_init = 1,
                         .max_iter = max_iter,
                         .tol = 0,
                         .algorithm = Algorithm::lloyd,
                         .execution = execution});
}

template <class Call>
std::string failure_of(const Call& call) {
  try {
    call();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "none";
}

}  // namespace nucleate
