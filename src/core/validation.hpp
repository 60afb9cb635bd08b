// Checks of matrices at the library's boundary. `name` is what the message calls the matrix.
#pragma once

#include <cstddef>
#include <string_view>

#include "core/magnitudes.hpp"
#include "core/peers.hpp"
#include "core/workers.hpp"
#include "nucleate/cost_matrix.hpp"
#include "nucleate/matrix.hpp"

namespace nucleate {

/// What messages call the rows and the centres.
inline constexpr std::string_view kPointsName = "the data";
inline constexpr std::string_view kCentersName = "the centres";

/// Only the points may be on a GPU. Of several peers, some may have no rows.
void check_shape(MatrixView matrix, std::string_view name, const Peers& peers = {});

/// Rejects a matrix without clients or sites, or with too many.
void check_shape(const CostMatrix& costs);

/// The shapes of a query's rows and centres.
void check_against_centers(MatrixView points, MatrixView centers);
void check_output_size(std::size_t size, std::size_t rows, std::size_t centers);
void check_client_count(std::size_t rows);
void check_cluster_count(std::size_t clusters, std::size_t rows);

Magnitudes magnitudes_of(MatrixView matrix);
Magnitudes magnitudes_of(MatrixView matrix, Workers& workers);

/// If `found`, from any part of the matrix, shows a value that is not finite or is too large,
/// rejects the first such value by its row and column.
void check_not_too_large(MatrixView matrix, Magnitudes found, std::string_view name,
                         bool allows_nan = false);

/// That, and rejects a matrix whose squares would all underflow. `found` covers the whole of it.
void check_values(MatrixView matrix, Magnitudes found, std::string_view name);

/// Scans the points of all the peers, and checks them; for being tiny, too, if `checks_scale`.
Magnitudes checked_magnitudes(MatrixView points, bool checks_scale, const Peers& peers,
                              Workers& workers, bool allows_nan = false);

}  // namespace nucleate
