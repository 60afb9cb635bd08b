// Builds one instruction set's table.

#include NUCLEATE_SET_HEADER
#include "backend/cpu/kernels/all_distances.hpp"
#include "backend/cpu/kernels/code_screen.hpp"
#include "backend/cpu/kernels/cohort_search.hpp"
#include "backend/cpu/kernels/float_screen.hpp"
#include "backend/cpu/kernels/lane_search.hpp"
#include "backend/cpu/kernels/pair_search.hpp"
#include "backend/cpu/kernels/panel_search.hpp"
#include "backend/cpu/kernels/product_search.hpp"
#include "backend/cpu/kernels/rank_search.hpp"
#include "backend/cpu/kernels/seed_search.hpp"

namespace nucleate::cpu::NUCLEATE_SET {
namespace {

/// Calls `body` with the screen for a panel method.
template <class T, class Body>
auto with_screen(const Scan<T>& scan, Body body) {
  if constexpr (!std::is_void_v<Dot>) {
    if (scan.method == Method::code_panels) return body(CodeScreen<Dot, T>(scan));
  }
  return body(FloatScreen<T>(scan));
}

template <class T>
Tally assign(const Scan<T>& scan, const Bounds& bounds, std::int32_t* labels) {
  Ledger ledger(scan, bounds, labels);
  // A search by panels asks for fewer rows, by itself.
  for (std::size_t i = 0;
       scan.supplier.supply != nullptr && !uses_panels(scan.method) && i < ledger.active_count();
       ++i) {
    ask_for(scan.supplier, ledger.active(i));
  }
  if (scan.method == Method::pairs) {
    PairSearch<T>(scan, ledger).run();
  } else if (!uses_panels(scan.method)) {
    if (scan.method == Method::product_lanes) decide_by_products(scan, ledger);
    LaneSearch<T>(scan, ledger).run();
    return {ledger.change_count(), 0, ledger.active_count()};
  } else {
    return with_screen(scan, [&]<class Screen>(const Screen&) {
      return PanelSearch<Screen, T>(scan, bounds, ledger).run();
    });
  }
  return {ledger.change_count(), 0, 0};
}

template <class T>
bool fill_cohort(const Scan<T>& scan, const Cohort& cohort) {
  const auto row_at = [&](std::size_t i) { return cohort.rows[i]; };
  const ProductLanes<T> lanes(scan, cohort.tile);
  lanes.fill(cohort.size, row_at);
  return __builtin_popcount(lanes.usable_rows()) == ProductLanes<T>::kTileRows;
}

template <class T>
std::size_t assign_cohort(const Scan<T>& scan, const Cohort& cohort) {
  return CohortSearch<T>(scan, cohort).run();
}

template <class T>
Tally score_seeds(const Scan<T>& scan, const SeedState& state) {
  for (std::size_t i = 0; scan.supplier.supply != nullptr && i < state.sample_size; ++i) {
    ask_for(scan.supplier, SeedRows<T>(scan, state)[i]);
  }
  if (scan.method == Method::product_lanes) return search_seeds_by_products(scan, state);
  return with_screen(
      scan, [&]<class Screen>(const Screen&) { return search_seeds<Screen>(scan, state); });
}

template <class T>
void rank(const Scan<T>& scan, const Ranks& ranks) {
  if (ranks.measures_all) return count_ranks(scan, ranks);
  if (scan.method == Method::pairs) return search_ranks<PairScreen<T>>(scan, ranks);
  with_screen(scan, [&]<class Screen>(const Screen&) { search_ranks<Screen>(scan, ranks); });
}

template <class T>
void all_distances(const Scan<T>& scan, void* out, bool as_doubles) {
  if (as_doubles) return AllDistances(scan, static_cast<double*>(out)).run();
  AllDistances(scan, static_cast<float*>(out)).run();
}

template <class T>
void pack_panel(const Scan<T>& scan, std::size_t panel, std::byte* out) {
  if (scan.method == Method::product_lanes) return ProductLanes<T>(scan).pack(panel, out);
  with_screen(scan, [&](const auto& screen) { screen.pack(panel, out); });
}

template <class T>
float distance_at_most(const Space<T>& space, const T* a, const T* b) {
  return root_up(refined_distance(space, a, b).high);
}

template <class T>
constexpr TypedKernels<T> kScreens{assign<T>,        restamp,        fill_cohort<T>,
                                   assign_cohort<T>, score_seeds<T>, rank<T>,
                                   all_distances<T>, pack_panel<T>,  distance_at_most<T>};

template <class SetDot>
constexpr auto code_sizes_of() -> CodeSizes (*)(std::size_t) {
  if constexpr (std::is_void_v<SetDot>) {
    return nullptr;
  } else {
    return code_sizes<SetDot>;
  }
}

}  // namespace

extern const CostKernels kCostKernels;
const SketchKernels& sketch_kernels(bool as_codes);

extern constinit const Kernels kKernels{.name = kSetName,
                                        .lanes = kLanes<Widest<float>>,
                                        .code_sizes = code_sizes_of<Dot>(),
                                        .screen_floats = kScreens<float>,
                                        .screen_doubles = kScreens<double>,
                                        .exact_floats = &kExactFloats,
                                        .exact_doubles = &kExactDoubles,
                                        .costs = &kCostKernels,
                                        .sketches = sketch_kernels,
                                        .boxes = box_kernels};

}  // namespace nucleate::cpu::NUCLEATE_SET
