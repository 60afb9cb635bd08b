#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <vector>

#include "backend/cpu/medoids/pair_picker.hpp"
#include "core/buffer.hpp"

namespace nucleate::cpu {

/// Lists of pairs that grow by pages from one fixed allocation, which is touched only as it fills.
class PairPages {
 public:
  PairPages(std::size_t lists, std::size_t bytes);

  bool is_full() const { return next_page_ >= page_count_; }
  /// Whether some of a list's pairs found no room.
  bool has_lost(std::size_t list) const { return lists_[list].has_lost; }

  /// Workers may append at once, to any lists.
  void append(std::size_t list, const PairList& pairs);
  void replay(std::size_t list, const BoundSink& sink) const;
  /// Removes the pairs of clients whose stamp is above `latest`.
  void remove_newer(std::size_t list, const std::uint32_t* stamps, std::uint32_t latest);

  static constexpr std::size_t kPairBytes = 2 * sizeof(std::uint32_t);
  static constexpr std::size_t kPagePairs = 512;

 private:
  struct Page {
    std::uint32_t clients[kPagePairs];
    std::uint32_t codes[kPagePairs];
  };
  struct List {
    std::mutex mutex;
    std::vector<Page*> pages;
    std::size_t size = 0;
    bool has_lost = false;
  };

  std::size_t page_count_;
  Buffer<Page> pages_;
  std::atomic<std::size_t> next_page_ = 0;
  std::vector<List> lists_;
};

}  // namespace nucleate::cpu
