// The near pairs of the sites that a search sweeps, kept from one sweep to the next as far as they
// fit. When a client's limit grows, its pairs are found again, block by block as they are needed.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "backend/cpu/medoids/pair_pages.hpp"
#include "backend/cpu/medoids/pair_picker.hpp"
#include "core/memory_budget.hpp"

namespace nucleate::cpu {

class PairCache {
 public:
  struct Place {
    std::size_t block;
    std::size_t in_block;
  };

  /// `sites` must outlive it. `expected_pairs` is a guess.
  PairCache(Indices sites, std::size_t width, std::size_t expected_pairs, const CostSource& source,
            PairScanner& scanner, MemoryBudget& budget, Workers& workers);

  Indices block(std::size_t index) const;
  /// If `sites` are whole blocks in a row, the first of them.
  std::optional<std::size_t> first_block_of(Indices sites) const;

  /// Makes the kept ones among some blocks hold every pair below `limits`.
  void refresh(std::size_t first_block, std::size_t count, const float* limits);
  bool is_kept(std::size_t block) const { return stamps_[block] != 0 && !pages_.has_lost(block); }
  void replay(std::size_t block, const BoundSink& sink) const { pages_.replay(block, sink); }

  /// Whether to `keep` the pairs of a block that has none yet, which are then to be found with
  /// these `limits()`.
  bool has_room() const { return !pages_.is_full(); }
  const float* limits() const { return limits_.data(); }
  void keep(std::size_t block, const PairList& pairs) { pages_.append(block, pairs); }
  void finish(std::size_t block) { stamps_[block] = stamp_; }

  /// Whether no client's limit is above that of the pairs that are kept.
  bool covers(const float* limits) const;
  /// Where a site's pairs are kept, if they are up to date.
  std::optional<Place> find(Index site) const;

 private:
  void refill(std::size_t first_block, std::size_t count, std::uint32_t since);

  Indices sites_;
  std::vector<Index> positions_;
  std::size_t width_;
  PairScanner& scanner_;
  Workers& workers_;
  MemoryBudget::Lease lease_;
  PairPages pages_;
  std::vector<float> limits_;
  std::uint32_t stamp_ = 0;                   ///< Counts the times that limits grew.
  std::vector<std::uint32_t> client_stamps_;  ///< When each limit last grew.
  std::vector<std::uint32_t> stamps_;         ///< When each block was up to date; 0 if never.
};

}  // namespace nucleate::cpu
