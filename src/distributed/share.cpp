#include "distributed/share.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "backend/device.hpp"
#include "core/cpu_allowance.hpp"
#include "core/settings.hpp"
#include "core/typed_rows.hpp"

namespace nucleate {
namespace {

struct Shape {
  std::size_t rows;
  std::size_t cols;
  ElementType type;
  bool is_sparse;
};

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string affinity() {
#ifdef __linux__
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) == 0) {
    return {reinterpret_cast<const char*>(&mask), sizeof mask};
  }
#endif
  return {};
}

}  // namespace

Share::Share(MatrixView points, const std::string& settings, Peers peers)
    : points_(points), peers_(peers.holding(points.rows())) {
  const std::vector<std::string> all_settings = peers.gather(settings);
  for (std::size_t rank = 1; rank < all_settings.size(); ++rank) {
    if (all_settings[rank] == all_settings[0]) continue;
    const auto [first, other] = first_difference(all_settings[0], all_settings[rank]);
    reject("the ranks' options differ: rank 0 has ", first, ", and rank ", rank, " has ", other);
  }
  const std::vector<Shape> shapes =
      peers.one_each(Shape{points.rows(), points.cols(), points.type(), is_sparse(points)});
  std::optional<Shape> common;
  for (std::size_t rank = 0; rank < shapes.size(); ++rank) {
    const Shape& shape = shapes[rank];
    if (shape.rows == 0) continue;
    if (!common) common = shape;
    if (shape.cols != common->cols) {
      reject("rank ", rank, " has ", shape.cols, " columns, but the first has ", common->cols);
    }
    if (shape.is_sparse != common->is_sparse || (shape.is_sparse && shape.type != common->type)) {
      reject("sparse rows must be sparse, and of one type, on every rank; rank ", rank, " differs");
    }
    common->type = std::max(common->type, shape.type);
  }
  if (!common) return;
  if (points.rows() == 0) {
    static constexpr std::array<std::int64_t, 1> kNoStarts{};
    points_ = common->is_sparse ? no_entries_
                                      .emplace(kNoStarts, std::span<const std::int32_t>(), nullptr,
                                               common->type, common->cols)
                                      .view()
                                : MatrixView(nullptr, common->type, 0, common->cols);
  } else if (points.type() != common->type) {
    points_ = widened_.emplace(std::span(&points, 1), common->type);
  }
}

Execution share_host(Execution execution, MatrixView points, const Peers& peers) {
  if (peers.is_alone()) return execution;
  // Asking for a loss is collective, and a callback would not ask on every rank at once.
  execution.on_step = {};
  const std::vector<std::string> hosts = peers.gather(host_name());
  const std::vector<std::string> cores = peers.gather(host_name() + affinity());
  if (execution.n_threads == 0 && std::getenv("OMP_NUM_THREADS") == nullptr) {
    const std::size_t sharers = std::ranges::count(cores, cores[peers.rank()]);
    execution.n_threads = std::max<std::size_t>(cpu_allowance() / sharers, 1);
  }
  const std::size_t place =
      std::ranges::count(std::span(hosts).first(peers.rank()), hosts[peers.rank()]);
  execution.device = device_in_turn(execution.device, points, place);
  return execution;
}

}  // namespace nucleate
