#include "backend/cuda/card_centers.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "backend/cuda/resident.hpp"

namespace nucleate::cuda {

std::size_t CardCenters::bytes(const Job& job, std::size_t record_size) {
  const std::size_t values = 3 * job.points.cols() * size_of(job.center_type);
  return job.n_clusters * (values + (2 * record_size + kFewCols + 6) * sizeof(double));
}

CardCenters::CardCenters(Card& card, const Job& job, const SumFormat& format)
    : card_(card),
      job_(job),
      drift_(card.array<double>(job.n_clusters)),
      moved_(card.array<std::uint32_t>(job.n_clusters)),
      moves_(card.zeros<CenterMove>(job.n_clusters)),  // Their padding comes down too.
      host_moves_(job.n_clusters),
      counter_(card.array<Counter>(1)),
      layout_(format.layout()),
      sums_(card.zeros<double>(job.n_clusters * format.record_size())),
      is_changed_(card.zeros<std::uint32_t>(job.n_clusters)),
      packed_sums_(card.array<double>(job.n_clusters * (1 + format.record_size()))),
      host_sums_(format, job.n_clusters) {
  const std::size_t size = job.n_clusters * layout_.cols;
  for (auto& values : values_) values = card.zeros<std::byte>(size * size_of(job.center_type));
  if (layout_.cols <= kFewCols) widened_ = card.array<double>(size);
  std::vector<double> splitters(layout_.values.splitters,
                                layout_.values.splitters + layout_.values.limbs - 1);
  splitters.insert(splitters.end(), layout_.weights.splitters,
                   layout_.weights.splitters + layout_.weights.limbs - 1);
  splitters_ = card.copy_of<double>(splitters);
  layout_.values.splitters = splitters_.from(0);
  layout_.weights.splitters = splitters_.from(layout_.values.limbs - 1);
}

std::span<const CenterMove> CardCenters::propose(MatrixView centers) {
  upload_rows(card_, values_[kNext].data(), centers);
  return follow(nullptr);
}

std::span<const CenterMove> CardCenters::propose_means() { return follow(sums_.data()); }

std::span<const CenterMove> CardCenters::follow(const double* sums) {
  card_.queue().fill(counter_.data(), 0, sizeof(Counter));
  card_.queue().launch(Follow{.current = rows_at(kCurrent),
                              .previous = accepted_ < 2 ? nullptr : values_[kPrevious].data(),
                              .next = values_[kNext].data(),
                              .sums = sums,
                              .layout = layout_,
                              .is_spherical = job_.is_spherical,
                              .widened = widened_.data(),
                              .drift = drift_.data(),
                              .moved = {moved_.data(), counter_.data()},
                              .moves = moves_.data()},
                       job_.n_clusters);
  card_.download(moves_.data(), job_.n_clusters, sizeof(CenterMove),
                 [&](std::size_t first, std::size_t count, const void* moves) {
                   std::memcpy(&host_moves_[first], moves, count * sizeof(CenterMove));
                 });
  return host_moves_;
}

void CardCenters::accept() {
  std::ranges::rotate(values_, values_.begin() + kPrevious);
  ++accepted_;
}

Rows CardCenters::rows_at(Age age) const {
  return rows_in_place({values_[age].data(), job_.center_type, job_.n_clusters, layout_.cols});
}

Rows CardCenters::rows() const {
  if (widened_.data() == nullptr) return rows_at(kCurrent);
  return rows_in_place({widened_.data(), job_.n_clusters, layout_.cols});
}

void CardCenters::read(Matrix& centers, Matrix& previous) {
  if (previous.rows() == 0) previous = centers;
  for (const auto& [matrix, age] : {std::pair(&centers, kCurrent), {&previous, kPrevious}}) {
    card_.copy(static_cast<std::byte*>(matrix->data()), values_[age].data(),
               job_.n_clusters * row_bytes_of(*matrix));
  }
}

void CardCenters::open_sums(Labelling& state) {
  state.layout = layout_;
  state.sums = sums_.data();
  state.is_changed = is_changed_.data();
  is_host_behind_ = true;
}

ClusterSums& CardCenters::sums() {
  if (!std::exchange(is_host_behind_, false)) return host_sums_;
  const std::size_t size = host_sums_.format().record_size();
  card_.queue().fill(counter_.data(), 0, sizeof(Counter));
  card_.queue().launch(
      TakeSums{sums_.data(), is_changed_.data(), size, packed_sums_.data(), counter_.data()},
      job_.n_clusters);
  const auto unpack = [&](std::size_t, std::size_t count, const void* packed) {
    card_.workers().for_ranges({count, size}, [&](Range range) {
      for (std::size_t i = range.begin; i < range.end; ++i) {
        const double* entry = static_cast<const double*>(packed) + i * (1 + size);
        std::copy_n(entry + 1, size, host_sums_.edit(static_cast<std::size_t>(*entry)));
      }
    });
  };
  card_.download(packed_sums_.data(), card_.take(counter_.data()), (1 + size) * sizeof(double),
                 unpack);
  return host_sums_;
}

}  // namespace nucleate::cuda
