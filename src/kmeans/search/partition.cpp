#include "kmeans/search/partition.hpp"
#include "core/chained_sum.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace nucleate::search {

Partition::Partition(const Sketch& sketch, std::size_t clusters)
    : sketch_(sketch),
      is_spherical_(sketch.settings().is_spherical),
      defers_sums_(sketch.settings().form == Sketch::Form::codes),
      targets_(std::make_shared<Targets>(sketch, clusters)),
      last_deposit_(clusters, kNone) {
  state_.clusters.resize(clusters);
  state_.sums = large_vector(clusters * sketch.width(), 0.0);
}

void Partition::grow(std::size_t rows) {
  state_.labels.reserve(rows);
  state_.outlooks.reserve(rows);
  state_.labels.resize(rows, -1);
  state_.outlooks.resize(rows);
}

void Partition::move(std::uint32_t row, std::int32_t to) {
  const std::int32_t from = std::exchange(state_.labels[row], to);
  if (from >= 0) {
    --state_.clusters[from].size;
    change(from, row, -sketch_.weight(row));
  }
  ++state_.clusters[to].size;
  change(to, row, sketch_.weight(row));
}

void Partition::change(std::uint32_t index, std::uint32_t row, float weight) {
  Cluster& cluster = state_.clusters[index];
  if (std::exchange(cluster.changed_at, clock_) != clock_) changed_.push_back(index);
  if (defers_sums_) {
    deposits_.push_back({row, weight, std::exchange(last_deposit_[index], deposits_.size())});
    return;
  }
  deposit(index, row, weight, 0);
  if (is_spherical_) cluster.sum_squares = sketch_.kernels().squares_of(sum(index), sketch_.cols());
}

void Partition::deposit(std::size_t index, std::uint32_t row, float weight, std::size_t worker) {
  const std::byte* record = sketch_.record(row, worker);
  Cluster& cluster = state_.clusters[index];
  cluster.weight += weight;
  cluster.squares += weight * sketch_.kernels().size_of(record, sketch_.cols()).squares;
  sketch_.kernels().add_to_doubles(record, weight, &state_.sums[index * sketch_.width()],
                                   sketch_.cols());
}

double Partition::try_move(std::uint32_t row, double allowance) {
  const auto* values = reinterpret_cast<const float*>(sketch_.record(row, 0));
  const auto distance_to = [&](std::size_t index) {
    const double scale = 1 / mass(index);
    const double* sums = sum(index);
    return chained_sum(sketch_.cols(), [&](std::size_t col) {
      const double difference = values[col] - sums[col] * scale;
      return difference * difference;
    });
  };
  const std::int32_t from = state_.labels[row];
  const std::int32_t to = outlook(row).rival;
  const double weight = sketch_.weight(row);
  const double added =
      cost_to_join(to, weight, distance_to(to)) - gain_to_leave(from, weight, distance_to(from));
  if (added < allowance) move(row, to);
  return added;
}

void Partition::commit() {
  publish();
  deposits_.clear();
}

void Partition::publish() {
  const std::size_t deposits_each = deposits_.size() / std::max<std::size_t>(changed_.size(), 1);
  const Loop loop{changed_.size(), (deposits_each + 3) * (sketch_.width() / 3 + 15)};
  sketch_.workers().for_ranges(loop, [&](Range range) {
    for (const std::size_t index : std::span(changed_).subspan(range.begin, range.size())) {
      for (std::size_t at = std::exchange(last_deposit_[index], kNone); at != kNone;) {
        const auto [row, weight, next] = deposits_[at];
        if (next != kNone) sketch_.prefetch(deposits_[next].row);
        deposit(index, row, weight, range.worker);
        at = next;
      }
      state_.clusters[index].sum_squares = sketch_.kernels().squares_of(sum(index), sketch_.cols());
      const double own_mass = mass(index);
      sketch_.encode_sum(sum(index), 1 / own_mass, range.worker, targets_->record(index));
      // A rival is chosen as for a row like the cluster's own. As for a row of weight 1, a light
      // cluster would be every row's rival, and a whole batch would pile into it.
      const double usual_weight = defers_sums_ ? cluster(index).weight / cluster(index).size : 1;
      targets_->handicap(index).factor = static_cast<float>(own_mass / (own_mass + usual_weight));
    }
  });
  targets_->publish(changed_);
  changed_.clear();
  ++clock_;
}

void Partition::restore(const State& state, std::uint32_t since) {
  for (std::uint32_t index = 0; index < clusters(); ++index) {
    if (cluster(index).changed_at >= since) changed_.push_back(index);
  }
  state_ = state;
  publish();
}

void Partition::resume(State state, std::uint32_t clock) {
  state_ = std::move(state);
  changed_.resize(clusters());
  std::ranges::iota(changed_, 0);
  publish();
  clock_ = clock;
}

double Partition::mass_of(const Cluster& own) const {
  return std::max(is_spherical_ ? std::sqrt(own.sum_squares) : own.weight, 1e-20);
}

double Partition::cost_to_join(std::size_t index, double weight, double distance) const {
  const double before = mass(index);
  const double pull = before * weight * distance;
  if (!is_spherical_) return pull / (before + weight);
  const double most = before + weight;
  return 2 * pull / (most + std::sqrt(std::max(most * most - pull, 0.0)));
}

double Partition::gain_to_leave(std::size_t index, double weight, double distance) const {
  if (cluster(index).size == 1) return 0;
  const double before = mass(index);
  const double pull = before * weight * distance;
  const double least = before - weight;
  if (!is_spherical_) return pull / std::max(least, before * 1e-9);
  return 2 * (std::sqrt(least * least + pull) - least);
}

double Partition::cost_to_merge(std::size_t one, std::size_t other) const {
  Cluster both{cluster(one).weight + cluster(other).weight,
               cluster(one).squares + cluster(other).squares};
  both.sum_squares = chained_sum(sketch_.cols(), [a = sum(one), b = sum(other)](std::size_t col) {
    return (a[col] + b[col]) * (a[col] + b[col]);
  });
  return error_of(both) - error(one) - error(other);
}

double Partition::error_of(const Cluster& own) const {
  if (own.size == 1) return 0;
  return std::max(is_spherical_ ? own.squares + own.weight - 2 * mass_of(own)
                                : own.squares - own.sum_squares / mass_of(own),
                  0.0);
}

double Partition::spread() const {
  Cluster whole;
  std::vector<double> sums(sketch_.width());
  for (std::size_t index = 0; index < clusters(); ++index) {
    whole.weight += cluster(index).weight;
    whole.squares += cluster(index).squares;
    for (std::size_t col = 0; col < sketch_.cols(); ++col) sums[col] += sum(index)[col];
  }
  whole.sum_squares = sketch_.kernels().squares_of(sums.data(), sketch_.cols());
  return error_of(whole);
}

double Partition::loss() const {
  double total = 0;
  for (std::size_t index = 0; index < clusters(); ++index) total += error(index);
  return total;
}

}  // namespace nucleate::search
