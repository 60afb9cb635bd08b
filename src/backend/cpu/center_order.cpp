#include "backend/cpu/center_order.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "core/arithmetic.hpp"

namespace nucleate::cpu {
namespace {

struct Member {
  std::int32_t center;
  float radial;  ///< The squared distance from the members' mean.
  float along;   ///< The position along the line between two far members.
};

double variance(std::span<const Member> members, float Member::* key) {
  const auto count = static_cast<double>(members.size());
  double mean = 0;
  for (const Member& member : members) mean += member.*key / count;
  double sum = 0;
  for (const Member& member : members) sum += (member.*key - mean) * (member.*key - mean);
  return sum / count;
}

/// Puts the first `half` members on one side of whichever cut spreads their distances more.
template <class T>
void bisect(const RowStore<T>& store, const T* centers, std::span<Member> members,
            std::size_t half) {
  const std::size_t cols = store.space().cols;
  const auto values = [&](const Member& member) { return centers + member.center * cols; };
  const auto square = [&](const Member& member, const T* point) {
    const float distance = store.screens().distance_at_most(store.space(), values(member), point);
    return std::min(distance * distance, kHuge);
  };

  std::vector<T> mean(cols);
  const T share = T{1} / static_cast<T>(members.size());
  for (const Member& member : members) {
    for (std::size_t col = 0; col < cols; ++col) mean[col] += values(member)[col] * share;
  }
  for (Member& member : members) member.radial = square(member, mean.data());
  const Member start = std::ranges::max(members, {}, &Member::radial);
  for (Member& member : members) member.along = square(member, values(start));
  const Member end = std::ranges::max(members, {}, &Member::along);
  for (Member& member : members) member.along -= square(member, values(end));

  // `along` is the position times twice the line's length. A row at x sees squared distances that
  // vary with `radial`, and with 2 x.c, where x is spread along the line as the centres are.
  const double spread = variance(members, &Member::along) / (4.0 * end.along);
  const bool radially = variance(members, &Member::radial) > 4 * spread * spread;
  std::ranges::nth_element(members, members.begin() + static_cast<std::ptrdiff_t>(half), {},
                           radially ? &Member::radial : &Member::along);
}

}  // namespace

template <class T>
std::vector<std::int32_t> order_centers(const RowStore<T>& store, const T* centers) {
  std::vector<Member> members(store.job().n_clusters);
  for (std::size_t i = 0; i < members.size(); ++i) members[i].center = static_cast<int>(i);

  const std::size_t group_size = store.plan().panels_per_group * kPanelWidth;
  const auto half_of = [&](auto part) {
    return ceil_div(part.size(), group_size) / 2 * group_size;
  };
  std::vector<std::span<Member>> parts{members};
  while (!parts.empty()) {
    const std::size_t cycles = parts.front().size() * 5 * store.costs().pair();
    store.workers().for_ranges({parts.size(), cycles}, [&](Range range) {
      for (std::size_t i = range.begin; i < range.end; ++i) {
        bisect(store, centers, parts[i], half_of(parts[i]));
      }
    });
    std::vector<std::span<Member>> halves;
    for (const auto part : parts) {
      for (const auto half : {part.first(half_of(part)), part.subspan(half_of(part))}) {
        if (half.size() > group_size) halves.push_back(half);
      }
    }
    parts = std::move(halves);
  }

  std::vector<std::int32_t> order(members.size());
  std::ranges::transform(members, order.begin(), &Member::center);
  return order;
}

template std::vector<std::int32_t> order_centers(const RowStore<float>&, const float*);
template std::vector<std::int32_t> order_centers(const RowStore<double>&, const double*);

}  // namespace nucleate::cpu
