// The best cut of one cluster across its widest direction.
#pragma once

#include "core/random.hpp"
#include "kmeans/search/partition.hpp"

namespace nucleate::search {

class Splitter {
 public:
  Splitter(const Partition& partition, std::size_t worker);

  /// Returns how much the cut would at least lower the loss; 0 if there is none. With no
  /// `refinements`, the direction is that of a random row.
  double cut(std::size_t cluster, RowList members, std::size_t refinements, Random random);
  /// After a cut with a gain: whether the member at this place lies beyond it.
  bool is_beyond(std::size_t place) const { return bin_of(offsets_[place]) >= cut_; }

 private:
  static constexpr std::size_t kBins = 32;

  std::uint32_t draw_member(RowList members, Random random) const;
  /// Makes the direction a unit vector. Returns false if it has no length.
  bool normalise();
  void refine(RowList members, std::uint32_t drawn);
  std::size_t bin_of(float offset) const;
  double best_cut(RowList members);

  const Partition& partition_;
  const Sketch& sketch_;
  std::size_t worker_;
  std::vector<float> mean_;
  std::vector<float> direction_;
  std::vector<float> next_;
  float mean_offset_ = 0;
  std::vector<float> offsets_;
  float lowest_ = 0;
  double bins_per_unit_ = 0;
  std::size_t cut_ = 0;
};

}  // namespace nucleate::search
