#include "backend/cuda/resident.hpp"

#include <tuple>

#include "core/typed_rows.hpp"

namespace nucleate::cuda {
namespace {

/// The workers stand for the call: between calls, the rows at one address may change.
auto key_of(const Card& card, MatrixView points) {
  return std::tuple(&card.workers(), card.index(), points.data(), points.type(), points.rows(),
                    points.cols(), points.stride(), points.reader(), points.first_row());
}

struct Latest {
  decltype(key_of(std::declval<const Card&>(), {})) key;
  std::weak_ptr<void> memory;
};
thread_local Latest latest;

}  // namespace

Rows rows_in_place(MatrixView on_card) {
  return {on_card.data(), on_card.stride(), on_card.cols(), on_card.type() == ElementType::float64};
}

Gather gather_of(MatrixView on_card, Picks picks, void* to) {
  constexpr std::size_t kWord = 4;
  return {on_card.data(), on_card.stride() * size_of(on_card.type()) / kWord,
          row_bytes_of(on_card) / kWord, picks, to};
}

Resident::Resident(Card& card, MatrixView points) {
  if (exists(card, points)) {
    memory_ = latest.memory.lock();
  } else {
    memory_ = allocate(card.index(), points.rows() * row_bytes_of(points));
    upload_rows(card, memory_.get(), points);
    latest = {key_of(card, points), memory_};
  }
  rows_ = rows_in_place({memory_.get(), points.type(), points.rows(), points.cols()});
}

bool Resident::exists(const Card& card, MatrixView points) {
  return !latest.memory.expired() && latest.key == key_of(card, points);
}

void upload_rows(Card& card, void* to, MatrixView points) {
  card.upload(to, points.rows(), row_bytes_of(points),
              [&](std::size_t row) { return fetch_row(points, row); });
}

}  // namespace nucleate::cuda
