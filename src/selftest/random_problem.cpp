#include "selftest/random_problem.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <new>

#include "core/arithmetic.hpp"
#include "core/errors.hpp"
#include "core/random.hpp"
#include "core/typed_rows.hpp"

namespace nucleate::testing {
namespace {

enum class Kind {
  uniform,
  blobs,
  grid,
  duplicates,
  signs,
  far_pairs,
  wild_columns,
  outliers,
  sparse
};
constexpr std::size_t kKinds = 9;

/// `family` gives the same numbers to all the rows of one blob or pattern.
double value_of(Kind kind, std::size_t row, std::size_t col, Random& family, Random& random) {
  switch (kind) {
    case Kind::uniform:
      return 10 * random.uniform();
    case Kind::blobs:
      return 20 * family.uniform() + random.uniform();
    case Kind::grid:
      return static_cast<double>(below(random, 3));
    case Kind::duplicates:
      return family.uniform();
    case Kind::signs:  // Full-scale codes that line up, as the narrow sums' worst case.
      return (row % 2 == 0 ? 1 : -1) * (col % 4 < 2 || row % 3 == 0 ? 1 : 0) +
             random.uniform() / 50;
    case Kind::far_pairs:
      return (row % 2 == 0 ? 0x1p20 : -0x1p20) + 16 * random.uniform();
    case Kind::wild_columns:
      return std::ldexp(random.uniform(), static_cast<int>(col * 7 % 40) - 20);
    case Kind::outliers:
      return random.uniform() * (row % 37 == 5 ? 0x1p50 : 1);
    case Kind::sparse:
      return below(random, 8) == 0 ? random.uniform() : 0;
  }
  return 0;
}

Matrix make_centers(MatrixView points, std::size_t count, ElementType type, Random& random) {
  Matrix centers(ElementType::float64, count, points.cols());
  for (std::size_t c = 0; c < count; ++c) {
    const std::size_t a = below(random, points.rows());
    const std::size_t b = below(random, 2) == 0 ? a : below(random, points.rows());
    const double stretch = below(random, 30) == 0 ? 100 : 1;
    for (std::size_t col = 0; col < points.cols(); ++col) {
      mutable_row_of<double>(centers, c)[col] = stretch * (points(a, col) + points(b, col)) / 2;
    }
  }
  return {type, centers};
}

}  // namespace

std::shared_ptr<void> guarded(std::size_t bytes) {
  const auto page = static_cast<std::size_t>(getpagesize());
  const std::size_t size = round_up(bytes, page) + page;
  auto* mapping = static_cast<char*>(
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  mprotect(mapping + size - page, page, PROT_NONE);
  return {mapping + size - page - bytes, [=](void*) { munmap(mapping, size); }};
}

Problem::Problem(std::uint64_t seed) {
  Random random(seed);
  const auto kind = static_cast<Kind>(seed % kKinds);
  const auto type = pick(random, {ElementType::float32, ElementType::float64});
  const auto cols =
      pick<std::size_t>(random, {1, 2, 2, 3, 4, 5, 6, 7, 8, 15, 16, 17, 33, 64, 67, 130, 261});
  const std::size_t most_rows = std::min<std::size_t>(900, 20'000 / cols);
  const std::size_t rows = 1 + below(random, below(random, 6) == 0 ? 20 : most_rows);
  const std::size_t k =
      std::min(rows, pick<std::size_t>(random, {1, 2, 5, 16, 17, 40, 50, 70, 150}));
  const int extreme = type == ElementType::float32 ? 62 : 300;
  const int exponent = pick(random, {0, 0, 0, 0, -20, 20, -extreme - 10, -extreme + 8, extreme});
  const double offset = pick(random, {0.0, 0.0, 0.0, -300.0, 1e6});
  const std::size_t stride = cols + pick<std::size_t>(random, {0, 0, 3});

  memory = guarded(((rows - 1) * stride + cols) * size_of(type));
  points = {memory.get(), type, rows, cols, stride};
  const Random families = random.fork(0);
  for (std::size_t row = 0; row < rows; ++row) {
    Random family = families.fork(below(random, 24));
    for (std::size_t col = 0; col < cols; ++col) {
      const double value = std::ldexp(offset + value_of(kind, row, col, family, random), exponent);
      with_element_type(type, [&]<class T>(T) {
        static_cast<T*>(memory.get())[row * stride + col] = static_cast<T>(value);
      });
    }
  }
  if (below(random, 3) == 0) {
    weights.resize(rows, 1);
    for (std::size_t row = 1; row < rows; ++row) {
      weights[row] = pick(random, {0.0, 1.0, 1e-9, 1e4 * random.uniform(), random.uniform()});
    }
  }
  centers = make_centers(points, k, pick(random, {type, ElementType::float64}), random);
  if (type == ElementType::float64 && exponent == 0 && below(random, 2) == 0) {
    centers = Matrix(ElementType::float32, centers);
  }

  options = {.n_clusters = k,
             .init = pick(random, {Init::kmeans_plus_plus, Init::random}),
             .n_init = pick<std::size_t>(random, {1, 1, 2}),
             .max_iter = pick<std::size_t>(random, {1, 3, 40, 40, 40}),
             .tol = pick(random, {0.0, 0.0, 1e-3}),
             .seed = seed,
             .algorithm = seed % 5 == 0 ? Algorithm::automatic : Algorithm::lloyd,
             .empty_clusters = pick(random, {EmptyClusters::relocate, EmptyClusters::keep}),
             .weights = weights};
  // The search has tests of its own, and on long rows only the CPU runs it.
  if (points.cols() > 8 || (points.cols() > 1 && seed % 3 != 0))
    options.algorithm = Algorithm::lloyd;
  if (below(random, 3) == 0) options.initial_centers = centers;
  description = concat("seed ", seed, ": kind ", seed % kKinds, ", ", rows, " x ", cols, " of ",
                       size_of(type), " bytes, k ", k, ", scale 2^", exponent, ", offset ", offset);
}

}  // namespace nucleate::testing
