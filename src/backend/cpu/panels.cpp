#include "backend/cpu/panels.hpp"

#include <algorithm>
#include <numeric>

#include "core/arithmetic.hpp"

namespace nucleate::cpu {

template <class T>
Panels<T>::Panels(RowStore<T>& store, std::size_t count)
    : store_(store), at_position_(round_up(count, kPanelWidth), -1), position_of_(count) {
  std::ranges::iota(position_of_, 0);
  std::ranges::copy(position_of_, at_position_.begin());
}

template <class T>
void Panels<T>::reorder(std::span<const std::int32_t> order) {
  std::ranges::copy(order, at_position_.begin());
  for (std::size_t i = 0; i < order.size(); ++i) position_of_[order[i]] = static_cast<int>(i);
  packed_for_.reset();
}

template <class T>
Centers<T> Panels<T>::pack(Method method, const T* values, std::span<const std::size_t> moved) {
  const std::size_t cols = store_.space().cols;
  const bool coded = method == Method::code_panels;
  const bool multiplies = method == Method::product_lanes;
  const std::size_t center_bytes = multiplies ? (cols + 1) * sizeof(float) : cols * sizeof(T);
  Centers<T> centers{
      .values = values,
      .count = position_of_.size(),
      .at_position = at_position_.data(),
      .position_of = position_of_.data(),
      .panels = reinterpret_cast<const std::byte*>(values),  // As they lie, unless packed below.
      .panel_count = at_position_.size() / kPanelWidth,
      .panel_bytes = coded ? store_.plan().code_sizes.panel_bytes : kPanelWidth * center_bytes};
  if (!uses_panels(method) && !multiplies) return centers;
  if (coded || multiplies) store_.choose_origin();

  std::vector<bool> stale(centers.panel_count, packed_for_ != method || multiplies);
  for (const std::size_t center : moved) stale[position_of_[center] / kPanelWidth] = true;
  std::vector<std::size_t> panels;
  for (std::size_t panel = 0; panel < stale.size(); ++panel) {
    if (stale[panel]) panels.push_back(panel);
  }
  if (packed_for_ != method) {
    packed_ = {};  // First, so that the two never take memory together.
    packed_ = Buffer<std::byte>(centers.panel_count * centers.panel_bytes);
  }
  store_.workers().for_ranges(
      {panels.size(), kPanelWidth * (cols + (coded ? 80 : 0))}, [&](Range range) {
        const Scan<T> scan = store_.empty_scan(method, centers, range.worker);
        for (std::size_t i = range.begin; i < range.end; ++i) {
          store_.screens().pack_panel(scan, panels[i], &packed_[panels[i] * centers.panel_bytes]);
        }
      });
  packed_for_ = method;
  centers.panels = packed_.data();
  return centers;
}

template class Panels<float>;
template class Panels<double>;

}  // namespace nucleate::cpu
