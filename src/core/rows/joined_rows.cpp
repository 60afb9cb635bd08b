#include "core/errors.hpp"
#include "core/typed_rows.hpp"

namespace nucleate {
namespace {

/// Folds a property of the shards that have rows.
template <class Value, class Fold>
Value over_shards(std::span<const MatrixView> shards, Value value, const Fold& fold) {
  for (const MatrixView shard : shards) {
    if (shard.rows() > 0) value = fold(value, shard);
  }
  return value;
}

}  // namespace

JoinedRows::JoinedRows(std::span<const MatrixView> shards, ElementType least_type)
    : RowReader(
          over_shards(shards, least_type, [](auto t, auto s) { return std::max(t, s.type()); }),
          over_shards(shards, std::size_t{0}, [](auto n, auto s) { return n + s.rows(); }),
          over_shards(shards, std::size_t{0}, [](auto d, auto s) { return d > 0 ? d : s.cols(); }),
          over_shards(shards, std::size_t{1},
                      [](auto size, auto s) { return std::max(size, stored_bytes_of(s)); })) {
  for (const MatrixView shard : shards) {
    if (shard.rows() == 0) continue;
    if (shard.cols() != cols()) {
      reject("a shard has ", shard.cols(), " columns, but the first has ", cols());
    }
    if (shard.gpu()) reject("shards must be in the host's memory");
    shards_.push_back(shard);
    starts_.push_back(starts_.back() + shard.rows());
  }
}

MatrixView JoinedRows::view() const {
  return shards_.size() == 1 && shards_[0].type() == type() ? shards_[0] : RowReader::view();
}

bool JoinedRows::favours_runs() const {
  return std::ranges::any_of(shards_, nucleate::favours_runs);
}

std::size_t JoinedRows::shard_of(std::size_t row) const {
  return std::ranges::upper_bound(starts_, row) - starts_.begin() - 1;
}

const void* JoinedRows::read(std::size_t first, std::size_t count, void* room) const {
  auto* out = static_cast<std::byte*>(room);
  for (std::size_t shard = shard_of(first), done = 0; done < count; ++shard) {
    const std::size_t row = first + done;
    const MatrixView part = slice(shards_[shard], row - starts_[shard],
                                  std::min(count - done, starts_[shard + 1] - row));
    if (part.rows() == count && part.type() == type()) {
      if (!part.is_plain()) return part.reader()->read(part.first_row(), count, room);
      if (count == 1 || part.stride() == cols()) return part.data();
    }
    copy_rows(part, type(), out + done * cols() * size_of(type()));
    done += part.rows();
  }
  return room;
}

void JoinedRows::prefetch(std::size_t row) const {
  const std::size_t shard = shard_of(row);
  prefetch_row(shards_[shard], row - starts_[shard]);
}

}  // namespace nucleate
