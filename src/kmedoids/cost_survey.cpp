#include "kmedoids/cost_survey.hpp"

#include <mutex>

#include "backend/sources/matrix_source.hpp"
#include "core/typed_rows.hpp"

namespace nucleate {

CostSurvey survey_costs(const CostMatrix& costs, Workers& workers) {
  const CostRange range{.allows_infinity = true};
  CostSurvey all;
  if (costs.layout() == CostMatrix::Layout::computed) {
    for (std::size_t client = 0; client < costs.clients(); ++client) {
      for (std::size_t site = 0; site < costs.sites(); ++site) {
        const double cost = costs.function()(client, site);
        if (!range.holds(cost)) CostRange::reject_cost(cost, client, site);
        all.add(cost);
      }
      workers.poll();
    }
    return all;
  }
  const MatrixView values = costs.values();
  std::mutex mutex;
  workers.for_ranges({values.rows() * values.cols(), 3}, [&](Range cells) {
    CostSurvey part;
    with_element_type(values.type(), [&]<class T>(T) {
      for (std::size_t at = cells.begin; at < cells.end;) {
        const std::size_t col = at % values.cols();
        const std::span line(row_of<T>(values, at / values.cols()) + col,
                             std::min(values.cols() - col, cells.end - at));
        for (const double cost : line) {
          if (!range.holds(cost)) MatrixSource(costs, range).check_all();
          part.add(cost);
        }
        at += line.size();
      }
    });
    const std::scoped_lock lock(mutex);
    all = {std::max(all.largest, part.largest), all.are_whole && part.are_whole};
  });
  return all;
}

}  // namespace nucleate
