#include "backend/cuda/cost_tiles.hpp"

#include <algorithm>

namespace nucleate::cuda {
namespace {

std::size_t row_bytes(const MetricRows& rows) { return rows.cols() * size_of(rows.type()); }

}  // namespace

CostTiles::CostTiles(Card& card, const RowSource& source, std::size_t room)
    : card_(card), source_(source), clients_{&source.client_rows()}, sites_{&source.site_rows()} {
  const std::size_t cols = clients_.rows->cols();
  check_fits_kernels(source.clients(), cols);
  const Term term = term_of(source.metric());
  is_screened_ = cols > kFewCols && (term == Term::squares || term == Term::scaled_squares);
  const std::size_t each = 2 * (row_bytes(*sites_.rows) + Codes::bytes_per_row(cols)) + 256;
  const std::size_t fewest = 2 * kProductPadding;
  most_rows_ = std::clamp(std::min(room / 8, card.tuning().score_bytes) / each, fewest, kSide);
  most_rows_ = most_rows_ / kProductPadding * kProductPadding;
  most_pairs_ = std::clamp(std::min(room / 8 / (4 + kBytesPerPair), card.tuning().score_bytes / 8),
                           fewest * fewest, most_rows_ * most_rows_);

  const std::size_t whole = source.clients() * (row_bytes(*clients_.rows) + 2 * sizeof(double));
  const bool stays = whole <= room / 4 * 3 && !card.always_streams();
  prepare(clients_, stays);
  prepare(sites_, stays && source.is_square());
  column_factors_ = card.copy_of<double>(source.column_factors());
  if (!is_screened_) return;
  frame_ = CodeFrame(card, frame_of(*sites_.rows));
  products_ = card.array<std::int32_t>(most_pairs_);
}

void CostTiles::prepare(Side& side, bool stays) {
  const MetricRows& rows = *side.rows;
  if (const std::optional<MatrixView> all = rows.in_order(); stays && all) {
    side.resident.emplace(card_, *all);
    side.factors = card_.copy_of<double>(rows.factors());
  } else {
    side.values = card_.array<std::byte>(most_rows_ * row_bytes(rows));
    if (!rows.factors().empty()) side.factors = card_.array<double>(most_rows_);
  }
  if (is_screened_) side.codes = Codes(card_, most_rows_, rows.cols());
}

CostSide CostTiles::load(Side& side, List list) {
  const MetricRows& rows = *side.rows;
  const std::size_t count = list.host.size();
  CostSide loaded{.factors = side.factors.data(), .count = count};
  if (side.resident) {
    loaded.rows = side.resident->rows();
    loaded.picks = {list.card};
  } else {
    card_.upload(side.values.data(), count, row_bytes(rows),
                 [&](std::size_t i) { return rows.row(list.host[i]); });
    std::vector<double> factors(rows.factors().empty() ? 0 : count);
    for (std::size_t i = 0; i < factors.size(); ++i) factors[i] = rows.factor(list.host[i]);
    card_.copy(side.factors.data(), factors.data(), factors.size());
    loaded.rows = rows_in_place({side.values.data(), rows.type(), count, rows.cols()});
  }
  if (is_screened_)
    side.codes.encode(card_, loaded.rows, loaded.picks, count, frame_.frame(), loaded.factors);
  return loaded;
}

void CostTiles::for_each(List clients, List sites,
                         const std::function<void(std::size_t, BoundCosts)>& use) {
  if (sites.host.empty()) return;
  BoundCosts arguments{.sites = load(sites_, sites),
                       .metric = source_.metric(),
                       .column_factors = column_factors_.data()};
  const std::size_t fitting = most_pairs_ / round_up(sites.host.size(), kProductPadding);
  const std::size_t step = std::min(most_rows_, fitting / kProductPadding * kProductPadding);
  for (std::size_t first = 0; first < clients.host.size(); first += step) {
    const std::size_t count = std::min(step, clients.host.size() - first);
    arguments.clients = load(clients_, clients.part(first, count));
    if (is_screened_) {
      clients_.codes.multiply(card_, 0, count, sites_.codes, sites.host.size(), products_.data());
      arguments.products = {products_.data(), round_up(sites.host.size(), kProductPadding),
                            clients_.codes.infos(), sites_.codes.infos(), frame_.frame().unit};
    }
    use(first, arguments);
  }
}

void CostTiles::launch(const BoundCosts& arguments) {
  const std::size_t sites = arguments.sites.count;
  card_.queue().launch(arguments, ceil_div(arguments.clients.count, BoundCosts::kRun) * sites);
  card_.pace(arguments.clients.count * sites * (arguments.clients.rows.cols + 16));
}

}  // namespace nucleate::cuda
