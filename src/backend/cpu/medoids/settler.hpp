#pragma once

#include <array>
#include <cstddef>
#include <mutex>

#include "backend/cost_session.hpp"
#include "backend/cpu/medoids/pair_picker.hpp"

namespace nucleate::cpu {

/// Turns pairs with bounds into pairs with exact costs, for one sink and any number of workers.
class Settler {
 public:
  /// One worker's pairs from one block. Batches are large, because each moves the sink's memory
  /// from one core's cache to another's.
  class Batch {
   public:
    Batch(Settler& settler, Indices block) : settler_(settler), block_(block) {}

    /// Takes the pairs whose site's place in the block is `wanted`.
    template <class Wanted>
    void add(const PairList& pairs, const Wanted& wanted) {
      for (std::size_t i = 0; i < pairs.size; ++i) {
        clients_[count_] = pairs.clients[i];
        codes_[count_] = pairs.codes[i];
        count_ += wanted(place_of(pairs.codes[i])) ? 1 : 0;
        if (count_ == kCapacity) flush();
      }
    }

    void flush();

   private:
    static constexpr std::size_t kCapacity = 4096;

    Settler& settler_;
    Indices block_;
    std::size_t count_ = 0;
    std::array<Index, kCapacity> clients_;
    std::array<std::uint32_t, kCapacity> codes_;
  };

  Settler(const CostSource& source, const PairSink& sink) : source_(source), sink_(sink) {}

  /// Tells the scanner how tight its bounds were.
  void report_to(PairScanner& scanner) const;

 private:
  const CostSource& source_;
  const PairSink& sink_;
  std::mutex mutex_;
  std::size_t count_ = 0;
  double bounds_ = 0;
  double costs_ = 0;
};

}  // namespace nucleate::cpu
