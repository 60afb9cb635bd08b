#include "backend/cpu/screen_seeder.hpp"

#include <algorithm>

#include "backend/cpu/panels.hpp"
#include "backend/gain_counters.hpp"
#include "core/typed_rows.hpp"

namespace nucleate::cpu {

template <class T>
ScreenSeeder<T>::ScreenSeeder(RowStore<T>& store)
    : store_(store),
      distances_(store.job().points.rows(), store.job().weights, store.workers()),
      method_(store.plan().seeding_method) {}

template <class T>
void ScreenSeeder<T>::add_seeds(MatrixView seeds) {
  if (store_.costs().measuring_beats(method_, seeds.rows(), seed_count_)) {
    measure(seeds);
  } else {
    if (method_ == Method::product_lanes && store_.plan().use_cohorts && tiles_.empty()) {
      tiles_ = Buffer<float>(distances_.size() * (seeds.cols() + 1));
      has_tile_.resize(distances_.size() / store_.kernels().lanes);
    }
    screen(seeds, Coverage::all_rows, [&](Range rows) {
      return SeedState{.distances = distances_.data() + rows.begin,
                       .first_row = rows.begin,
                       .tiles = tiles_.data(),
                       .has_tile = has_tile_.data()};
    });
  }
  distances_.rescale();
  seed_count_ += seeds.rows();
}

template <class T>
std::vector<std::uint64_t> ScreenSeeder<T>::gains(MatrixView candidates,
                                                  std::span<const SampledRow> sample) {
  GainCounters gains(candidates.rows(), store_.workers().count());
  screen(candidates, Coverage::some_rows, [&](Range rows) {
    const auto first = std::ranges::lower_bound(sample, rows.begin, {}, &SampledRow::row);
    const auto last = std::ranges::lower_bound(sample, rows.end, {}, &SampledRow::row);
    return SeedState{.distances = distances_.data() + rows.begin,
                     .gains = gains.of(rows.worker),
                     .sample = std::to_address(first),
                     .sample_size = static_cast<std::size_t>(last - first),
                     .first_row = rows.begin};
  });
  return gains.totals();
}

template <class T>
void ScreenSeeder<T>::measure(MatrixView seeds) {
  store_.for_blocks(seeds.rows() * store_.costs().pair(), [&](Range rows, RowBlock<T> block) {
    double* distances = store_.workspace(rows.worker).distances();
    double* nearest = distances_.data() + rows.begin;
    for (std::size_t seed = 0; seed < seeds.rows(); ++seed) {
      store_.exact().labelled_distances(block, seeds.cols(), row_of<T>(seeds, seed), nullptr,
                                        distances);
      for (std::size_t i = 0; i < rows.size(); ++i) nearest[i] = std::min(nearest[i], distances[i]);
    }
  });
}

template <class T>
void ScreenSeeder<T>::screen(MatrixView centers, Coverage coverage,
                             const std::function<SeedState(Range)>& state_of) {
  Panels<T> panels(store_, centers.rows());
  const Tally tally = store_.scan(method_, panels.pack(method_, row_of<T>(centers, 0)), coverage,
                                  [&](Range rows, const Scan<T>& scan) {
                                    return store_.screens().score_seeds(scan, state_of(rows));
                                  });
  // The first few seeds are near most rows, which says little about the rounds to come.
  constexpr std::size_t kSeedsToJudgeCodes = 32;
  if (seed_count_ >= kSeedsToJudgeCodes && centers.rows() >= kPanelWidth &&
      store_.costs().loses_to_floats(method_, tally)) {
    method_ = Method::float_panels;
  }
}

template class ScreenSeeder<float>;
template class ScreenSeeder<double>;

}  // namespace nucleate::cpu
