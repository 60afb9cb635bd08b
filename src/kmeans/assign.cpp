#include "nucleate/assign.hpp"

#include "backend/gpu_memory.hpp"
#include "backend/session.hpp"
#include "core/buffer.hpp"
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
  const OnHost readable(points, device_named(execution.device, points));
  points = readable;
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
  return query(points, centers, {}, execution, [&](Session& session, MatrixView prepared) {
    session.assign(prepared);
    std::vector<double> distances = large_vector(points.rows(), 0.0);
    session.write_distances(prepared, distances.data());
    return Assignment{session.take_labels(), std::move(distances)};
  });
}

void assign(MatrixView points, MatrixView centers, std::span<std::int32_t> labels,
            std::span<double> distances, const Execution& execution) {
  const auto write = [&](Session& session, MatrixView prepared) {
    check_output_size(labels.size(), points.rows(), 1);
    if (!distances.empty()) check_output_size(distances.size(), points.rows(), 1);
    session.assign(prepared);
    session.write_labels(labels.data());
    if (!distances.empty()) session.write_distances(prepared, distances.data());
  };
  query(points, centers, {}, execution, write, /*discards_labels=*/true);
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
