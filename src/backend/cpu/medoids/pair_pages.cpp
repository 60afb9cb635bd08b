#include "backend/cpu/medoids/pair_pages.hpp"

#include <algorithm>

namespace nucleate::cpu {

PairPages::PairPages(std::size_t lists, std::size_t bytes)
    : page_count_(bytes / (sizeof(Page) + 2 * sizeof(void*))), pages_(page_count_), lists_(lists) {}

void PairPages::append(std::size_t list, const PairList& pairs) {
  List& own = lists_[list];
  const std::scoped_lock lock(own.mutex);
  for (std::size_t done = 0; done < pairs.size && !own.has_lost;) {
    if (own.size == own.pages.size() * kPagePairs) {
      const std::size_t page = next_page_++;
      own.has_lost = page >= page_count_;
      if (own.has_lost) return;
      own.pages.push_back(&pages_[page]);
    }
    Page& page = *own.pages[own.size / kPagePairs];
    const std::size_t at = own.size % kPagePairs;
    const std::size_t count = std::min(pairs.size - done, kPagePairs - at);
    std::copy_n(pairs.clients + done, count, page.clients + at);
    std::copy_n(pairs.codes + done, count, page.codes + at);
    done += count;
    own.size += count;
  }
}

void PairPages::replay(std::size_t list, const BoundSink& sink) const {
  const List& own = lists_[list];
  for (std::size_t first = 0; first < own.size; first += kPagePairs) {
    Page& page = *own.pages[first / kPagePairs];
    sink({page.clients, page.codes, std::min(kPagePairs, own.size - first)});
  }
}

void PairPages::remove_newer(std::size_t list, const std::uint32_t* stamps, std::uint32_t latest) {
  List& own = lists_[list];
  std::size_t size = own.size;
  for (std::size_t at = 0; at < size; ++at) {
    Page& page = *own.pages[at / kPagePairs];
    const std::size_t i = at % kPagePairs;
    while (at < size && stamps[page.clients[i]] > latest) {
      --size;
      const Page& last = *own.pages[size / kPagePairs];
      page.clients[i] = last.clients[size % kPagePairs];
      page.codes[i] = last.codes[size % kPagePairs];
    }
  }
  own.size = size;
}

}  // namespace nucleate::cpu
