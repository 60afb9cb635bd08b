#include "backend/cpu/medoids/row_screen.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <numeric>

#include "backend/cpu/rounding.hpp"
#include "core/arithmetic.hpp"

namespace nucleate::cpu {
namespace {

constexpr std::size_t kLeastEncodedCols = 24;
/// How many times its slack a distance should be.
constexpr float kFineEnough = 25;
constexpr std::size_t kSlackBytes = sizeof(float);

std::size_t float_operand_bytes(std::size_t cols) { return kSlackBytes + cols * sizeof(float); }

/// The columns worth encoding, in the order to do so. Leaving some out only lowers a distance.
std::vector<Index> choose_columns(const RowEmbedding& embedding, const MetricRows& rows,
                                  bool drops) {
  const std::size_t cols = embedding.cols();
  std::vector<Index> kept(cols);
  std::ranges::iota(kept, 0);
  if (drops) {
    // One half of a sample ranks the columns, and the other says what the least of them amount to.
    constexpr std::size_t kSample = 512;
    std::vector<float> row(round_up(cols, kFloatPadding));
    std::array<std::vector<float>, 2> energies{std::vector<float>(cols), std::vector<float>(cols)};
    for (std::size_t i = 0; i < kSample; ++i) {
      embedding.embed(rows, i * rows.size() / kSample, row.data());
      for (std::size_t col = 0; col < cols; ++col) energies[i % 2][col] += row[col] * row[col];
    }
    std::ranges::stable_sort(kept, std::greater{}, [&](Index col) { return energies[0][col]; });
    double negligible = 0.003 * std::ranges::fold_left(energies[1], 0.0, std::plus{});
    while (kept.size() > kFloatPadding && (negligible -= energies[1][kept.back()]) > 0)
      kept.pop_back();
  }
  // Codes are coarser where a row's large values lie side by side. Steps of the golden ratio spread
  // them out.
  std::size_t step = kept.size() * 618 / 1000;
  while (std::gcd(step, kept.size()) != 1) ++step;
  std::vector<Index> order(kept.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = kept[i * step % kept.size()];
  return order;
}

}  // namespace

RowScreen::RowScreen(const RowSource& source, const Kernels& kernels, const CostJob& job,
                     Workers& workers, RowEmbedding embedding, bool may_encode)
    : source_(source),
      kernels_(kernels),
      job_(job),
      workers_(workers),
      embedding_(std::move(embedding)),
      zeros_(embedding_.cols()),
      desks_(workers.count()) {
  const std::size_t cols = embedding_.cols();
  const bool encodes = may_encode && embedding_.comparison() == Comparison::squares &&
                       kernels.code_sizes != nullptr && cols >= kLeastEncodedCols &&
                       cols <= kMaxEncodedCols;
  if (encodes) {
    const bool drops = job.purpose == Purpose::fit && source.clients() >= 2048;
    column_order_ = choose_columns(embedding_, source.client_rows(), drops);
  }
  choose(encodes ? Comparison::codes : embedding_.comparison());
}

MemoryNeeds RowScreen::needs(std::size_t cols, std::size_t slots) {
  const std::size_t row_bytes = float_operand_bytes(round_up(cols + 1, kFloatPadding));
  return {
      .shared = (round_up(slots, kPanelWidth) + 8) * row_bytes,
      .per_thread = (2 * kTileRows + kPanelWidth + 2) * row_bytes + kTileBounds * sizeof(float)};
}

void RowScreen::choose(Comparison comparison) {
  comparison_ = comparison;
  const std::size_t cols =
      comparison == Comparison::codes ? column_order_.size() : embedding_.cols();
  const Rounding rounding = rounding_for<float>(cols, cols);
  space_ = {cols, 1, rounding, rounding, zeros_.data()};
  operand_bytes_ = float_operand_bytes(space_.cols);
  panel_bytes_ = kPanelWidth * space_.cols * sizeof(float);
  if (comparison == Comparison::codes) {
    const CodeSizes sizes = kernels_.code_sizes(space_.cols);
    operand_bytes_ = kSlackBytes + sizes.row_bytes;
    panel_bytes_ = sizes.panel_bytes;
  }
  operands_ = {};
  lease_.reset();
}

std::size_t RowScreen::sixteenths_of_a_cycle() const {
  const std::size_t cols = space_.cols;
  if (comparison_ == Comparison::codes) return cols * 3 / 8 + 20;
  return cols * (comparison_ == Comparison::bits ? 8 : 1) + 10;
}

void RowScreen::review(double bounds, double costs) {
  const double least_share = embedding_.curve() == Curve::square ? 0.8 : 0.9;
  if (comparison_ == Comparison::codes && bounds < least_share * costs * unit()) {
    choose(Comparison::squares);
  }
}

std::size_t RowScreen::find_coarse_rows(const Tile& tile, std::size_t sites,
                                        std::uint8_t* rows) const {
  if (tile.comparison != Comparison::codes) return 0;
  const auto mean = [](const float* slack, std::size_t count) {
    return std::reduce(slack, slack + count) / static_cast<float>(count);
  };
  const float least =
      kFineEnough * (mean(tile.row_slack, tile.row_count) + mean(tile.site_slack, sites));
  std::array<std::uint32_t, kTileRows * kTileRows + kFloatPadding> places;
  const std::size_t found =
      kernels().places_at_most(tile.bounds, tile.row_count * tile.stride,
                               tile.curve == Curve::square ? least * least : least, places.data());
  constexpr std::size_t kSeveral = 4;
  if (found < kSeveral * kSeveral) return 0;
  std::size_t count = 0;
  for (std::size_t row = 0, at = 0; row < tile.row_count; ++row) {
    std::size_t doubtful = 0;
    for (; at < found && places[at] < (row + 1) * tile.stride; ++at) {
      doubtful += places[at] - row * tile.stride < sites ? 1 : 0;
    }
    if (doubtful >= kSeveral) rows[count++] = static_cast<std::uint8_t>(row);
  }
  return count;
}

RowScreen::Desk& RowScreen::desk(std::size_t worker) {
  Desk& desk = desks_[worker];
  if (desk.rows.empty()) {
    const std::size_t padded = round_up(embedding_.cols(), kFloatPadding);
    desk.rows = Buffer<float>(kPanelWidth * padded);
    desk.centered = Buffer<float>(padded);
    desk.operands = Buffer<std::byte>(kTileRows * float_operand_bytes(padded));
    desk.bounds = Buffer<float>(kTileBounds);
  }
  return desk;
}

void RowScreen::write_operand(const MetricRows& rows, Index row, Desk& desk, std::byte* out) const {
  float slack = embedding_.embed(rows, row, desk.rows.data());
  if (comparison_ == Comparison::codes) {
    float* const mixed = desk.rows.data() + embedding_.cols();
    for (std::size_t col = 0; col < space_.cols; ++col) mixed[col] = desk.rows[column_order_[col]];
    slack += kernels().encode_row(space_, mixed, desk.centered.data(), out + kSlackBytes) * kUp;
  } else {
    std::memcpy(out + kSlackBytes, desk.rows.data(), operand_bytes_ - kSlackBytes);
  }
  std::memcpy(out, &slack, kSlackBytes);
}

void RowScreen::prepare() {
  const std::size_t bytes = source_.clients() * operand_bytes_;
  if (job_.purpose == Purpose::query || !operands_.empty() || bytes > job_.budget.spare() / 2)
    return;
  lease_ = job_.budget.take(bytes);
  Buffer<std::byte> operands(bytes);
  workers_.for_ranges({source_.clients(), 2 * source_.cycles()}, [&](Range range) {
    for (std::size_t client = range.begin; client < range.end; ++client) {
      write_operand(source_.client_rows(), static_cast<Index>(client), desk(range.worker),
                    &operands[client * operand_bytes_]);
    }
  });
  operands_ = std::move(operands);
}

void RowScreen::make_room(std::size_t count, PackedSites& packed) const {
  const std::size_t panels = ceil_div(count, kPanelWidth);
  packed.count = count;
  packed.slack.assign(panels * kPanelWidth, 0);
  if (packed.capacity_bytes < panels * panel_bytes_) {
    packed.capacity_bytes = panels * panel_bytes_;
    packed.panels = Buffer<std::byte>(packed.capacity_bytes);
  }
}

void RowScreen::pack_panel(Indices sites, std::size_t panel, Desk& desk,
                           PackedSites& packed) const {
  const Indices own = block_of(sites, panel, kPanelWidth);
  float* const slack = &packed.slack[panel * kPanelWidth];
  std::byte* const out = &packed.panels[panel * panel_bytes_];
  if (comparison_ == Comparison::codes) {
    const bool is_kept = source_.is_square() && !operands_.empty();
    std::array<const std::byte*, kPanelWidth> codes{};
    for (std::size_t i = 0; i < own.size(); ++i) {
      std::byte* const operand =
          is_kept ? &operands_[own[i] * operand_bytes_] : &desk.operands[i * operand_bytes_];
      if (!is_kept) write_operand(source_.site_rows(), own[i], desk, operand);
      std::memcpy(slack + i, operand, kSlackBytes);
      codes[i] = operand + kSlackBytes;
    }
    return kernels().pack_codes(space_, codes.data(), own.size(), out);
  }
  std::array<std::int32_t, kPanelWidth> order{};
  order.fill(-1);
  for (std::int32_t i = 0; i < std::ssize(own); ++i) {
    order[i] = i;
    slack[i] = embedding_.embed(source_.site_rows(), own[i], &desk.rows[i * space_.cols]);
  }
  const Scan<float> scan{.method = Method::float_panels,
                         .space = space_,
                         .centers = {.values = desk.rows.data(), .at_position = order.data()}};
  kernels_.screen_floats.pack_panel(scan, 0, out);
}

const PackedSites& RowScreen::pack(Indices sites, std::size_t worker) {
  Desk& own = desk(worker);
  make_room(sites.size(), own.sites);
  for (std::size_t panel = 0; panel * kPanelWidth < sites.size(); ++panel) {
    pack_panel(sites, panel, own, own.sites);
  }
  return own.sites;
}

PackedSites RowScreen::pack_all(Indices sites) {
  PackedSites packed;
  make_room(sites.size(), packed);
  const Loop loop{ceil_div(sites.size(), kPanelWidth), 3 * kPanelWidth * source_.cycles()};
  workers_.for_ranges(loop, [&](Range panels) {
    for (std::size_t panel = panels.begin; panel < panels.end; ++panel) {
      pack_panel(sites, panel, desk(panels.worker), packed);
    }
  });
  return packed;
}

Tile RowScreen::bound(Indices clients, const PackedSites& sites, std::size_t first_panel,
                      std::size_t panel_count, std::size_t worker) {
  Desk& own = desk(worker);
  const bool is_kept = !operands_.empty();
  for (std::size_t i = 0; i < clients.size(); ++i) {
    std::byte* const operand =
        is_kept ? &operands_[clients[i] * operand_bytes_] : &own.operands[i * operand_bytes_];
    // A later run of panels finds the operands of the first still in place.
    if (!is_kept && first_panel == 0)
      write_operand(source_.client_rows(), clients[i], own, operand);
    std::memcpy(&own.tile_slack[i], operand, kSlackBytes);
    own.tile_rows[i] = operand + kSlackBytes;
  }
  const Tile tile{.comparison = comparison_,
                  .curve = embedding_.curve(),
                  .radius = static_cast<float>(std::min(embedding_.scale(), 1e30)),
                  .space = space_,
                  .rows = own.tile_rows,
                  .row_slack = own.tile_slack,
                  .row_count = clients.size(),
                  .panels = &sites.panels[first_panel * panel_bytes_],
                  .site_slack = &sites.slack[first_panel * kPanelWidth],
                  .panel_count = panel_count,
                  .panel_bytes = panel_bytes_,
                  .bounds = own.bounds.data(),
                  .stride = panel_count * kPanelWidth};
  kernels().bound_tile(tile);
  return tile;
}

}  // namespace nucleate::cpu
