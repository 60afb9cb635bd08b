#include <cmath>
#include <numbers>
#include <print>

#include "commands.hpp"
#include "core/errors.hpp"
#include "core/random.hpp"
#include "core/typed_rows.hpp"
#include "io/output.hpp"

namespace nucleate::cli {
namespace {

/// By the Box-Muller transform.
double normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
  return radius * std::cos(2 * std::numbers::pi * random.uniform());
}

template <class T>
void fill(const GenerateCommand& command, Matrix& points) {
  const Random blobs(command.seed);
  Random random = blobs.fork(command.n_clusters);
  const bool uniform = command.kind == "uniform";
  for (std::size_t row = 0; row < points.rows(); ++row) {
    T* values = mutable_row_of<T>(points, row);
    Random center = blobs.fork(Random::below(random.next(), command.n_clusters));
    for (std::size_t col = 0; col < points.cols(); ++col) {
      // Rounding to a float could reach 10.
      values[col] =
          uniform ? std::min(static_cast<T>(10 * random.uniform()), std::nextafter(T{10}, T{0}))
                  : static_cast<T>(20 * center.uniform() - 10 + normal(random));
    }
  }
}

}  // namespace

void run(const GenerateCommand& command) {
  constexpr std::size_t kMostValues = std::size_t{1} << 36;
  if (command.n_samples > kMostValues / command.n_features) {
    reject(command.n_samples, " x ", command.n_features, " exceeds the limit of ", kMostValues,
           " values");
  }
  io::check_outputs({command.output}, {});
  const auto type = command.dtype == "float32" ? ElementType::float32 : ElementType::float64;
  Matrix points(type, command.n_samples, command.n_features);
  with_element_type(type, [&]<class T>(T) { fill<T>(command, points); });
  io::WholeFile file(command.output);
  io::write_matrix(file, command.output, points);
  file.commit();
  std::println("Wrote {} rows x {} columns ({}) to {}", points.rows(), points.cols(), command.kind,
               command.output);
}

}  // namespace nucleate::cli
