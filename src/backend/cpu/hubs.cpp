#include "backend/cpu/hubs.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "core/typed_rows.hpp"

namespace nucleate::cpu {
namespace {

/// Rounding that keeps the order, so that what was within reach stays so.
float narrowed(double distance, double unit) {
  return static_cast<float>(std::min(distance * unit, 1e38));
}

/// The margins cover the rounding and the underflow of all three distances.
double reach_at(double distance) { return 2.001 * distance + 1e-150; }

}  // namespace

template <class T>
bool Hubs<T>::would_pay(RowStore<T>& store, const T* centers) {
  constexpr std::size_t kRows = 16;
  constexpr std::size_t kCenters = 256;
  const MatrixView points = store.job().points;
  const std::size_t k = store.job().n_clusters;
  const std::size_t hubs = store.plan().hubs;
  std::vector<T> row(points.cols());
  const auto distance_to = [&](std::size_t center) {
    return store.screens().distance_at_most(store.space(), row.data(),
                                            centers + center * points.cols());
  };
  std::size_t reached = 0;
  for (std::size_t i = 0; i < kRows; ++i) {
    convert_row(points, i * points.rows() / kRows, row.data());
    float nearest = distance_to(0);
    for (std::size_t h = 1; h < hubs; ++h) nearest = std::min(nearest, distance_to(h * k / hubs));
    for (std::size_t c = 0; c < kCenters; ++c) {
      reached += distance_to(c * k / kCenters) > 2 * nearest ? 0 : 1;
    }
  }
  return reached < kRows * kCenters / 3;
}

template <class T>
Hubs<T>::Hubs(RowStore<T>& store, Method method, const T* centers)
    : store_(store),
      method_(method),
      centers_(centers),
      cols_(store.space().cols),
      count_(store.plan().hubs),
      hubs_(count_ * cols_),
      panels_(store, store.job().n_clusters) {
  for (std::size_t hub = 0; hub < count_; ++hub) {
    std::copy_n(centers + hub * store.job().n_clusters / count_ * cols_, cols_,
                &hubs_[hub * cols_]);
  }
}

template <class T>
void Hubs<T>::assign(std::span<std::int32_t> labels) {
  Panels<T> hub_panels(store_, count_);
  const Centers<T> hubs = hub_panels.pack(method_, hubs_.data());
  const std::vector<Traveller> travellers = list_rows(hubs, labels);
  panels_.reorder(order_by_hub(hubs));
  measure_gaps();
  const Centers<T> all = panels_.pack(method_, centers_);

  std::vector<Desk> desks(store_.workers().count());
  const std::size_t cycles = store_.costs().row(method_, all.count) / 4;
  const std::size_t most = std::min<std::size_t>(store_.plan().workspace.block_rows, 240);
  store_.workers().for_ranges({travellers.size(), cycles, 16 * most}, [&](Range range) {
    Desk& desk = desks[range.worker];
    desk.rows.resize(most * cols_);
    for (auto rest = std::span(travellers).subspan(range.begin, range.size()); !rest.empty();) {
      std::size_t count = 0;
      for (; count < std::min(most, rest.size()) && rest[count].hub == rest[0].hub; ++count) {
        // A stray row would make all the others go as far.
        if (count >= 10 && rest[count].reach > 1.5F * rest[count / 2].reach) break;
        convert_row(store_.job().points, rest[count].row, &desk.rows[count * cols_]);
      }
      Scan<T> scan = store_.empty_scan(method_, within(rest[count - 1], all, desk), range.worker);
      scan.rows = {desk.rows.data(), cols_, count};
      desk.labels.assign(count, -1);
      store_.screens().assign(scan, Bounds{}, desk.labels.data());
      for (std::size_t i = 0; i < count; ++i) labels[rest[i].row] = desk.labels[i];
      rest = rest.subspan(count);
    }
  });
}

template <class T>
auto Hubs<T>::list_rows(const Centers<T>& hubs, std::span<std::int32_t> labels)
    -> std::vector<Traveller> {
  std::vector<float> reaches(labels.size());
  store_.scan(method_, hubs, Coverage::all_rows, [&](Range rows, const Scan<T>& scan) {
    store_.screens().assign(scan, Bounds{}, &labels[rows.begin]);
    double* squares = store_.workspace(rows.worker).distances();
    store_.exact().labelled_distances(scan.rows, cols_, hubs_.data(), &labels[rows.begin], squares);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      reaches[rows.begin + i] = narrowed(reach_at(std::sqrt(squares[i])), store_.space().unit);
    }
    return Tally{};
  });
  std::vector<std::size_t> firsts(count_ + 2);
  for (const std::int32_t hub : labels) ++firsts[hub + 2];
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  std::vector<Traveller> travellers(labels.size());
  for (std::size_t row = 0; row < labels.size(); ++row) {
    travellers[firsts[labels[row] + 1]++] = {labels[row], reaches[row], row};
  }
  store_.workers().for_ranges({count_, 50 * labels.size() / count_ + 1}, [&](Range range) {
    for (std::size_t hub = range.begin; hub < range.end; ++hub) {
      std::sort(travellers.data() + firsts[hub], travellers.data() + firsts[hub + 1]);
    }
  });
  return travellers;
}

template <class T>
std::vector<std::int32_t> Hubs<T>::order_by_hub(const Centers<T>& hubs) {
  std::vector<std::int32_t> nearest(store_.job().n_clusters, -1);
  store_.workers().for_ranges(
      {nearest.size(), store_.costs().row(method_, count_), store_.plan().workspace.block_rows},
      [&](Range range) {
        Scan<T> scan = store_.empty_scan(method_, hubs, range.worker);
        scan.rows = {centers_ + range.begin * cols_, cols_, range.size()};
        store_.screens().assign(scan, Bounds{}, &nearest[range.begin]);
      });
  std::vector<std::int32_t> order(nearest.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](std::int32_t center) { return nearest[center]; });
  return order;
}

template <class T>
void Hubs<T>::measure_gaps() {
  Panels<T> panels(store_, store_.job().n_clusters);
  const Centers<T> all = panels.pack(Method::float_panels, centers_);
  gaps_.assign(count_ * all.panel_count, 1e38F);
  const std::size_t cycles = store_.costs().row(Method::float_panels, all.count);
  store_.workers().for_ranges({count_, cycles, 20}, [&](Range range) {
    Scan<T> scan = store_.empty_scan(Method::float_panels, all, range.worker);
    scan.rows = {&hubs_[range.begin * cols_], cols_, range.size()};
    Buffer<double> distances(range.size() * all.count);
    store_.screens().all_distances(scan, distances.data(), /*as_doubles=*/true);
    for (std::size_t i = 0; i < range.size(); ++i) {
      for (std::size_t position = 0; position < all.count; ++position) {
        const double distance = distances[i * all.count + panels_.order()[position]];
        float& gap = gaps_[(range.begin + i) * all.panel_count + position / kPanelWidth];
        gap = std::min(gap, narrowed(distance, store_.space().unit));
      }
    }
  });
}

template <class T>
Centers<T> Hubs<T>::within(const Traveller& farthest, const Centers<T>& all, Desk& desk) const {
  const std::span gaps(&gaps_[farthest.hub * all.panel_count], all.panel_count);
  const auto is_near = [&](float gap) { return gap <= farthest.reach; };
  const std::size_t most = std::min(all.panel_count * 3 / 4, (8 << 20) / all.panel_bytes);
  if (std::cmp_greater(std::ranges::count_if(gaps, is_near), most)) return all;
  if (desk.panels.empty()) desk.panels = Buffer<std::byte>(most * all.panel_bytes);
  desk.at_position.clear();
  Centers<T> near = all;
  near.panel_count = 0;
  for (std::size_t panel = 0; panel < all.panel_count; ++panel) {
    if (!is_near(gaps[panel])) continue;
    std::memcpy(&desk.panels[near.panel_count++ * all.panel_bytes],
                all.panels + panel * all.panel_bytes, all.panel_bytes);
    const std::int32_t* centers = all.at_position + panel * kPanelWidth;
    desk.at_position.insert(desk.at_position.end(), centers, centers + kPanelWidth);
  }
  near.panels = desk.panels.data();
  near.at_position = desk.at_position.data();
  near.position_of = nullptr;  // Only bounds need it.
  return near;
}

template class Hubs<float>;
template class Hubs<double>;

}  // namespace nucleate::cpu
