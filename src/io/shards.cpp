#include "io/shards.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/errors.hpp"
#include "io/input.hpp"
#include "io/quote.hpp"
#include "nucleate/rows.hpp"

namespace nucleate::io {
namespace {

struct Part {
  std::string path;
  std::optional<RowRange> rows = {};
};

/// The first shard's side columns, with this one's cells. One that it lacks gets blanks.
std::vector<SideColumn> side_like(std::vector<SideColumn> side, Table& shard) {
  for (SideColumn& column : side) {
    const auto own = shard.columns.names.empty()
                         ? std::ranges::find(shard.side, column.position, &SideColumn::position)
                         : std::ranges::find(shard.side, column.name, &SideColumn::name);
    if (own != shard.side.end()) column.cells = std::move(own->cells);
    column.cells.resize(shard.values.rows());
  }
  return side;
}

void for_each_part(std::span<const Part> parts, Wishes wishes, bool has_others,
                   const std::function<void(Table&)>& visit) {
  wishes.keeps_empty_columns = has_others;
  std::optional<Columns> columns;
  std::vector<SideColumn> side;
  for (const auto& [path, rows] : parts) {
    Table shard = read_file(path, wishes, rows);
    if (shard.values.rows() == 0) continue;
    if (!columns) {
      columns = shard.columns;
      for (const SideColumn& own : shard.side)
        side.push_back({own.name, own.position, own.kind, {}});
    } else if (shard.columns.names.empty() && shard.columns.file_cols != columns->file_cols) {
      reject(printable(path), " has ", shard.columns.file_cols, " columns, but the first file has ",
             columns->file_cols);
    }
    if (shard.columns.file_cols > columns->file_cols) {
      shard.notices.push_back(printable(path) +
                              ": the columns that the first file lacks are not used");
    }
    if (has_others) shard.side = side_like(side, shard);
    columns->categories = shard.columns.categories;
    shard.columns = *columns;
    wishes.like = &*columns;
    visit(shard);
  }
}

std::vector<Part> whole(std::span<const std::string> paths) {
  std::vector<Part> parts;
  for (const std::string& path : paths) parts.push_back({path});
  return parts;
}

/// The earlier ranks get any that are left over.
RowRange share_of(std::size_t count, const Peers& peers) {
  const auto start_of = [&](std::size_t rank) {
    return rank * (count / peers.count()) + std::min(rank, count % peers.count());
  };
  return {start_of(peers.rank()), start_of(peers.rank() + 1)};
}

std::vector<Part> own_parts(std::span<const std::string> paths, const Wishes& wishes,
                            const Peers& peers) {
  if (peers.is_alone()) return whole(paths);
  const RowRange files = share_of(paths.size(), peers);
  const auto own_paths = paths.subspan(files.begin, files.end - files.begin);
  std::vector<std::optional<std::size_t>> sizes;
  for (const std::string& path : own_paths) sizes.push_back(rows_of_array(path, wishes));
  sizes = peers.join(std::move(sizes));
  if (sizes.size() != paths.size() || peers.sum(paths.size()) != paths.size() * peers.count()) {
    reject("the ranks see different files; all need the same ones, at the same paths");
  }
  if (std::ranges::contains(sizes, std::optional<std::size_t>())) return whole(own_paths);

  std::vector<std::size_t> starts{0};
  for (const auto size : sizes) starts.push_back(starts.back() + size.value_or(0));
  const RowRange own = share_of(starts.back(), peers);
  std::vector<Part> parts;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const std::size_t begin = std::max(own.begin, starts[i]);
    const std::size_t end = std::min(own.end, starts[i + 1]);
    if (begin < end) parts.push_back({paths[i], RowRange{begin - starts[i], end - starts[i]}});
  }
  return parts;
}

template <class Item>
void append(std::vector<Item>& all, std::vector<Item>& more) {
  if (all.empty()) return all.swap(more);
  all.insert(all.end(), more.begin(), more.end());
}

/// Each rank has chosen its columns from its own first file.
void check_ranks_agree(const Table& table, const Peers& peers) {
  if (peers.is_alone()) return;
  if (!table.columns.categories.empty())
    reject("ranks cannot share columns of text; --ignore them");
  std::string own;
  if (table.values.rows() > 0) {
    for (const std::string& name : table.columns.names) own += quote(name) + ' ';
    if (own.empty()) {
      own = concat(table.columns.file_cols, " unnamed columns, of which it uses ");
      for (const std::size_t position : table.columns.positions) own += concat(position, ' ');
    }
    for (const SideColumn& column : table.side) own += concat("(aside: ", quote(column.name), ") ");
  }
  const std::vector<std::string> all = peers.gather(own);
  for (std::size_t rank = 1; rank < all.size(); ++rank) {
    if (all[rank].empty() || all[rank] == all[0]) continue;
    reject("the files' columns differ: rank 0 has ", all[0].substr(0, 300), "and rank ", rank,
           " has ", all[rank].substr(0, 300));
  }
}

}  // namespace

void for_each_shard(std::span<const std::string> paths, const Wishes& wishes,
                    const std::function<void(Table&)>& visit) {
  bool has_rows = false;
  for_each_part(whole(paths), wishes, paths.size() > 1, [&](Table& shard) {
    has_rows = true;
    visit(shard);
  });
  if (!has_rows) reject(printable(paths.front()), ": there are no rows");
}

Table read_shards(std::span<const std::string> paths, const Wishes& wishes, const Peers& peers) {
  Table all;
  std::vector<MatrixView> shards;
  for_each_part(own_parts(paths, wishes, peers), wishes, paths.size() > 1, [&](Table& shard) {
    if (shards.empty()) all.side.swap(shard.side);
    for (std::size_t i = 0; i < shard.side.size(); ++i)
      append(all.side[i].cells, shard.side[i].cells);
    shards.push_back(shard.values);
    all.columns = shard.columns;
    append(all.weights, shard.weights);
    append(all.notices, shard.notices);
    append(all.owners, shard.owners);
    all.has_blanks = all.has_blanks || shard.has_blanks;
    all.is_transposed = shard.is_transposed;
  });
  if (shards.empty() && peers.rank() == 0) reject(printable(paths.front()), ": there are no rows");
  const auto joined = std::make_shared<JoinedRows>(shards);
  all.owners.push_back(joined);
  if (!shards.empty()) all.values = *joined;
  check_ranks_agree(all, peers);
  return all;
}

}  // namespace nucleate::io
