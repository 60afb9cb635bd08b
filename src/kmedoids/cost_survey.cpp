#include "kmedoids/cost_survey.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <mutex>

#include "backend/sources/matrix_source.hpp"
#include "core/typed_rows.hpp"

namespace nucleate {
namespace {

/// Adds all but their wholeness. Returns false if one is negative or NaN.
template <class T>
bool add_line(std::span<const T> line, CostSurvey& survey) {
  typedef T Values __attribute__((vector_size(16)));  // NOLINT(modernize-use-using)
  constexpr std::size_t kLanes = sizeof(Values) / sizeof(T);
  constexpr std::size_t kChains = 4;
  Values largest[kChains] = {};
  auto is_valid = Values{} == 0;
  auto are_finite = is_valid;
  const auto take = [&](const T* run) {
    for (std::size_t chain = 0; chain < kChains; ++chain) {
      Values costs;
      std::memcpy(&costs, run + chain * kLanes, sizeof costs);
      is_valid &= costs >= 0;
      const auto is_finite = costs < std::numeric_limits<T>::infinity();
      are_finite &= is_finite;
      costs = is_finite ? costs : 0;
      largest[chain] = costs > largest[chain] ? costs : largest[chain];
    }
  };
  std::array<T, kChains * kLanes> last{};
  for (; line.size() > last.size(); line = line.subspan(last.size())) take(line.data());
  std::ranges::copy(line, last.begin());
  take(last.data());
  for (std::size_t i = 0; i < last.size(); ++i) {
    if (is_valid[i % kLanes] == 0) return false;
    survey.are_finite &= are_finite[i % kLanes] != 0;
    survey.largest = std::max<double>(survey.largest, largest[i / kLanes][i % kLanes]);
  }
  return true;
}

}  // namespace

CostSurvey survey_costs(const CostMatrix& costs, bool asks_if_whole, Workers& workers) {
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
  workers.for_ranges({values.rows() * values.cols(), 1}, [&](Range cells) {
    CostSurvey part{.are_whole = asks_if_whole};
    with_element_type(values.type(), [&]<class T>(T) {
      for (std::size_t at = cells.begin; at < cells.end;) {
        const std::size_t col = at % values.cols();
        const std::span line(row_of<T>(values, at / values.cols()) + col,
                             std::min(values.cols() - col, cells.end - at));
        if (!add_line(line, part) || !range.holds(part.largest)) {
          MatrixSource(costs, range).check_all();
        }
        for (std::size_t i = 0; part.are_whole && i < line.size(); ++i) part.add(line[i]);
        at += line.size();
      }
    });
    const std::scoped_lock lock(mutex);
    all = {std::max(all.largest, part.largest), all.are_whole && part.are_whole,
           all.are_finite && part.are_finite};
  });
  return all;
}

}  // namespace nucleate
