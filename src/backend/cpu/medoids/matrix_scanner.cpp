#include "backend/cpu/medoids/matrix_scanner.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/limits.hpp"
#include "core/typed_rows.hpp"

namespace nucleate::cpu {
namespace {

using Layout = CostMatrix::Layout;
constexpr std::size_t kLinesAtOnce = LineReader::kRoom / (kPlaceMask + 1);
/// Short lines that lie far apart defeat the hardware's prefetching.
constexpr std::size_t kLinesAhead = 4;

/// A power of two that brings typical costs to the middle of a float's range.
double unit_for(MatrixView values) {
  std::vector<double> sample;
  for (std::size_t i = 0; values.cols() > 0 && i < 61; ++i) {
    const double value = values(i * values.rows() / 61, (i * 17 + 30) % 61 * values.cols() / 61);
    if (value > 0 && std::isfinite(value)) sample.push_back(value);
  }
  if (sample.empty()) return 1;
  std::ranges::sort(sample);
  return std::ldexp(1.0, std::clamp(-std::ilogb(sample[sample.size() / 2]), -800, 800));
}

}  // namespace

MatrixScanner::MatrixScanner(const MatrixSource& source, const CostKernels& kernels)
    : source_(source),
      kernels_(kernels),
      wide_(source.values().type() == ElementType::float64),
      is_read_(source.sites()) {
  if (wide_) unit_ = unit_for(source.values());
  least_doubtful_word_ =
      wide_ ? static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(kMaxCost) >> 32)
            : std::bit_cast<std::uint32_t>(std::numeric_limits<float>::infinity());
}

void MatrixScanner::arrange(std::span<Index> sites) const { std::ranges::sort(sites); }

void MatrixScanner::aim(Indices clients, const float* limits) {
  clients_ = clients;
  has_all_clients_ = clients.size() == source_.clients() && is_run(clients);
  limits_.resize(clients.size());
  std::ranges::transform(clients, limits_.begin(), [&](Index client) { return limits[client]; });
}

std::vector<Index> MatrixScanner::unread_sites() const {
  std::vector<Index> sites;
  for (Index site = 0; site < is_read_.size(); ++site) {
    if (is_read_[site] == 0) sites.push_back(site);
  }
  return sites;
}

void MatrixScanner::scan(Indices block, Share share, std::size_t /*worker*/, LineReader& reader) {
  const Job job{block, reader};
  const std::size_t begin = share.begin(clients_.size());
  const std::size_t end = share.end(clients_.size());
  // Clients before the first of these have their costs side by side; from the second on, sites do.
  std::size_t by_client_until = begin;
  std::size_t by_site_from = end;
  if (source_.layout() == Layout::by_client) {
    if (is_run(block)) by_client_until = end;
  } else if (has_all_clients_ && source_.layout() == Layout::by_site) {
    by_site_from = begin;
  } else if (has_all_clients_) {
    if (is_run(block)) by_client_until = std::clamp<std::size_t>(block.front(), begin, end);
    by_site_from = std::clamp<std::size_t>(std::ranges::max(block) + 1, begin, end);
  }
  scan_client_lines(job, begin, by_client_until);
  with_element_type(source_.values().type(),
                    [&]<class T>(T) { scan_gathered<T>(job, by_client_until, by_site_from); });
  scan_site_lines(job, by_site_from, end);
  if (!has_all_clients_ || share.index != 0) return;
  for (const Index site : block) is_read_[site] = 1;
}

const void* MatrixScanner::address(Index client, Index site) const {
  return static_cast<const std::byte*>(source_.values().data()) +
         source_.offset(client, site) * size_of(source_.values().type());
}

Lines MatrixScanner::lines_from(std::size_t position, const void* const* values) const {
  return {.values = values,
          .wide = wide_,
          .unit = unit_,
          .clients = &clients_[position],
          .limits = &limits_[position]};
}

void MatrixScanner::check(std::uint32_t largest_word, const Lines& lines) const {
  if (largest_word < least_doubtful_word_ || source_.range().allows_infinity) return;
  for (std::size_t line = 0; line < lines.count; ++line) {
    const MatrixView values(lines.values[line], source_.values().type(), 1, lines.length);
    for (std::size_t i = 0; i < lines.length; ++i) {
      if (!source_.range().holds(values(0, i))) source_.check_all();
    }
  }
}

void MatrixScanner::scan_client_lines(const Job& job, std::size_t begin, std::size_t end) const {
  std::array<const void*, kLinesAtOnce + kLinesAhead> values{};
  for (std::size_t first = begin; first < end; first += kLinesAtOnce) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = address(clients_[std::min(first + i, end - 1)], job.block.front());
    }
    Lines lines = lines_from(first, values.data());
    lines.count = std::min(kLinesAtOnce, end - first);
    lines.length = job.block.size();
    lines.ahead = kLinesAhead;
    check(job.reader.read_clients(lines), lines);
  }
}

void MatrixScanner::scan_site_lines(const Job& job, std::size_t begin, std::size_t end) const {
  constexpr std::size_t kLength = LineReader::kRoom / kPanelWidth;
  std::array<const void*, kPanelWidth> values{};
  for (std::size_t panel = 0; panel * kPanelWidth < job.block.size(); ++panel) {
    const Indices sites = block_of(job.block, panel, kPanelWidth);
    for (std::size_t first = begin; first < end; first += kLength) {
      for (std::size_t i = 0; i < sites.size(); ++i) values[i] = address(clients_[first], sites[i]);
      Lines lines = lines_from(first, values.data());
      lines.count = sites.size();
      lines.length = std::min(kLength, end - first);
      lines.first_place = static_cast<std::uint32_t>(panel * kPanelWidth);
      check(job.reader.read_sites(lines), lines);
    }
  }
}

template <class T>
void MatrixScanner::scan_gathered(const Job& job, std::size_t begin, std::size_t end) const {
  const T* const stored = row_of<T>(source_.values(), 0);
  const std::size_t width = job.block.size();
  std::array<T, LineReader::kRoom> gathered;
  std::array<const void*, kLinesAtOnce> values{};
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = &gathered[i * width];
  for (std::size_t first = begin; first < end; first += kLinesAtOnce) {
    Lines lines = lines_from(first, values.data());
    lines.count = std::min(kLinesAtOnce, end - first);
    lines.length = width;
    if (source_.layout() == Layout::by_client) {
      for (std::size_t i = 0; i < lines.count; ++i) {
        const T* const row = stored + source_.offset(clients_[first + i], 0);
        for (std::size_t at = 0; at < width; ++at) gathered[i * width + at] = row[job.block[at]];
      }
    } else {
      const bool has_diagonal = source_.layout() != Layout::condensed;
      for (std::size_t at = 0; at < width; ++at) {
        for (std::size_t i = 0; i < lines.count; ++i) {
          const Index client = clients_[first + i];
          const Index site = job.block[at];
          gathered[i * width + at] =
              has_diagonal || client != site ? stored[source_.offset(client, site)] : 0;
        }
      }
    }
    check(job.reader.read_clients(lines), lines);
  }
}

}  // namespace nucleate::cpu
