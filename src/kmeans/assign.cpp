#include "nucleate/assign.hpp"

#include <cmath>

#include "backend/session.hpp"
#include "core/typed_rows.hpp"
#include "core/validation.hpp"

namespace nucleate {
namespace {

/// Checks the input, then calls `body` with a session and the centres as that session needs them.
template <class Body>
auto query(MatrixView points, MatrixView centers, std::span<const double> weight_values,
           const Execution& execution, const Body& body, bool discards_labels = false) {
  Workers workers(execution);
  check_against_centers(points, centers);
  const ElementType type = points.type() == centers.type() ? points.type() : ElementType::float64;
  Matrix copy;
  if (centers.type() != type || centers.stride() != centers.cols()) {
    copy = Matrix(type, centers);
    centers = copy;
  }
  const Weights weights(weight_values, points.rows());
  workers.report({"labelling"});
  const auto session = open_session({.points = points,
                                     .weights = weights,
                                     .purpose = Purpose::query,
                                     .n_clusters = centers.rows(),
                                     .center_type = type,
                                     .max_memory = execution.max_memory,
                                     .discards_labels = discards_labels},
                                    execution.device, workers);
  return body(*session, centers);
}

template <class Out>
void transform_into(MatrixView points, MatrixView centers, std::span<Out> out,
                    const Execution& execution) {
  query(points, centers, {}, execution, [&](Session& session, MatrixView prepared) {
    check_output_size(out.size(), points.rows(), centers.rows());
    session.all_distances(prepared, out.data(), kElementType<Out>);
  });
}

}  // namespace

std::vector<std::int32_t> predict(MatrixView points, MatrixView centers,
                                  const Execution& execution) {
  return query(points, centers, {}, execution, [](Session& session, MatrixView prepared) {
    session.assign(prepared);
    return session.take_labels();
  });
}

Assignment assign(MatrixView points, MatrixView centers, const Execution& execution) {
  return query(points, centers, {}, execution, [](Session& session, MatrixView prepared) {
    session.assign(prepared);
    std::vector<double> distances = session.squared_distances(prepared);
    for (double& distance : distances) distance = std::sqrt(distance);
    return Assignment{session.take_labels(), std::move(distances)};
  });
}

double inertia(MatrixView points, MatrixView centers, std::span<const double> weights,
               const Execution& execution) {
  const auto loss = [](Session& session, MatrixView prepared) {
    session.assign(prepared);
    return session.loss(prepared).value();
  };
  return query(points, centers, weights, execution, loss, /*discards_labels=*/true);
}

void transform(MatrixView points, MatrixView centers, std::span<float> out,
               const Execution& execution) {
  transform_into(points, centers, out, execution);
}

void transform(MatrixView points, MatrixView centers, std::span<double> out,
               const Execution& execution) {
  transform_into(points, centers, out, execution);
}

}  // namespace nucleate
