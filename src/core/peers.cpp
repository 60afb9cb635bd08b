#include "core/peers.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>

#include "core/errors.hpp"

namespace nucleate {
namespace {

constexpr std::size_t kMostBytes = std::size_t{1} << 30;
// A header is a size, with these flags.
constexpr std::size_t kFailed = std::size_t{1} << 63;
constexpr std::size_t kBadInput = std::size_t{1} << 62;

/// Marks a failure that every rank knows of.
struct Told {};

template <class Error>
struct ToldError : Error, Told {
  using Error::Error;
};

std::size_t total_of(const std::vector<std::size_t>& sizes) {
  return std::ranges::fold_left(sizes, std::size_t{0}, std::plus{});
}

/// Takes `most` bytes of each rank at a time, through `room`.
void gather_into(const Communicator& communicator, std::string_view own, std::size_t most,
                 std::span<std::byte> room, std::vector<std::string>& parts) {
  const std::size_t longest = std::ranges::max(parts, {}, &std::string::size).size();
  std::vector<std::size_t> sizes(parts.size());
  for (std::size_t done = 0; done < longest; done += most) {
    for (std::size_t rank = 0; rank < parts.size(); ++rank) {
      sizes[rank] = std::min(most, parts[rank].size() - std::min(done, parts[rank].size()));
    }
    const std::string_view piece = own.substr(std::min(done, own.size()), most);
    communicator.all_gather(std::as_bytes(std::span(piece)), room.first(total_of(sizes)), sizes);
    for (std::size_t rank = 0, at = 0; rank < parts.size(); at += sizes[rank++]) {
      if (sizes[rank] > 0) std::memcpy(&parts[rank][done], &room[at], sizes[rank]);
    }
  }
}

std::vector<std::string> blank_parts(const std::vector<std::size_t>& sizes) {
  std::vector<std::string> parts(sizes.size());
  for (std::size_t rank = 0; rank < parts.size(); ++rank) parts[rank].resize(sizes[rank]);
  return parts;
}

}  // namespace

void Peers::together(const Communicator* communicator, const std::function<void(Peers)>& body) {
  if (communicator == nullptr || communicator->size() == 1) return body({});
  const Peers peers(communicator);
  const auto tell = [&](std::size_t flags, std::string_view message) {
    peers.throw_failure(peers.exchange_headers(kFailed | flags | message.size()), message);
  };
  try {
    body(peers);
    peers.meet(0);
  } catch (const Told&) {
    throw;
  } catch (const std::invalid_argument& error) {
    tell(kBadInput, error.what());
  } catch (const std::runtime_error& error) {
    tell(0, error.what());
  } catch (const std::bad_alloc&) {
    tell(0, "out of memory");
  } catch (...) {
    // The caller's own exception, as from a callback, reaches the caller unchanged.
    const std::exception_ptr own = std::current_exception();
    try {
      tell(0, "the fit was interrupted");
    } catch (const Told&) {
      std::rethrow_exception(own);
    }
  }
}

std::vector<std::size_t> Peers::exchange_headers(std::size_t header) const {
  std::vector<std::size_t> headers(count());
  communicator_->all_gather(std::as_bytes(std::span(&header, 1)),
                            std::as_writable_bytes(std::span(headers)),
                            std::vector(count(), sizeof header));
  return headers;
}

std::vector<std::size_t> Peers::meet(std::size_t size) const {
  std::vector<std::size_t> headers = exchange_headers(size);
  if (std::ranges::max(headers) >= kFailed) throw_failure(std::move(headers), {});
  return headers;
}

void Peers::throw_failure(std::vector<std::size_t> headers, std::string_view own) const {
  const std::size_t first =
      std::ranges::find_if(headers, [](auto header) { return header >= kFailed; }) -
      headers.begin();
  const bool is_bad_input = (headers[first] & kBadInput) != 0;
  for (std::size_t& header : headers) header = header >= kFailed ? header & (kBadInput - 1) : 0;
  std::vector<std::string> messages = blank_parts(headers);
  std::vector<std::byte> room(total_of(headers));
  gather_into(*communicator_, own, kMostBytes / count(), room, messages);
  const bool is_common = std::ranges::count(messages, messages[first]) == std::ssize(messages);
  const std::string message = (is_common ? "" : concat("rank ", first, ": ")) + messages[first];
  if (is_bad_input) throw ToldError<std::invalid_argument>(message);
  throw ToldError<std::runtime_error>(message);
}

Peers Peers::holding(std::size_t own_rows) const {
  if (is_alone()) return {};
  std::vector<std::size_t> rows = meet(own_rows);
  Peers numbered(communicator_);
  numbered.own_rows_ = own_rows;
  numbered.all_rows_ = total_of(rows);
  rows.resize(rank());
  numbered.first_row_ = total_of(rows);
  return numbered;
}

std::vector<std::string> Peers::gather(std::string_view own) const {
  if (is_alone()) return {std::string(own)};
  const std::vector<std::size_t> sizes = meet(own.size());
  std::vector<std::string> parts = blank_parts(sizes);
  constexpr std::size_t kPieceBytes = 1 << 20;
  const std::size_t most = std::min(kPieceBytes, kMostBytes / count());
  std::vector<std::byte> room(std::min(total_of(sizes), most * count()));
  if (total_of(sizes) > kPieceBytes) meet(0);  // In case a rank had no room for them.
  gather_into(*communicator_, own, most, room, parts);
  return parts;
}

void Peers::complete(void* items, std::size_t count, std::size_t width,
                     const std::function<bool(std::size_t)>& is_own) const {
  if (is_alone()) return;
  auto* bytes = static_cast<char*>(items);
  // A few at a time, since the messages are further copies.
  const std::size_t step = (std::size_t{1} << 20) / width + 1;
  for (std::size_t first = 0; first < count; first += step) {
    std::string own;
    for (std::size_t item = first; item < std::min(first + step, count); ++item) {
      if (!is_own(item)) continue;
      own.append(reinterpret_cast<const char*>(&item), sizeof item);
      own.append(bytes + item * width, width);
    }
    for (const std::string& part : gather(own)) {
      for (std::size_t at = 0, item = 0; at < part.size(); at += sizeof item + width) {
        std::memcpy(&item, &part[at], sizeof item);
        std::memcpy(bytes + item * width, &part[at + sizeof item], width);
      }
    }
  }
}

void Peers::add_up(std::span<double> values) const {
  if (is_alone()) return;
  meet(values.size());
  // Small pieces keep MPI's own buffers small.
  constexpr std::size_t kStep = 1 << 19;
  for (std::size_t first = 0; first < values.size(); first += kStep) {
    communicator_->all_sum(values.subspan(first, std::min(kStep, values.size() - first)));
  }
}

void Peers::add_up(std::span<ExactSum> sums) const {
  if (is_alone()) return;
  std::vector<double> digits;
  digits.reserve(sums.size() * ExactSum::kDigits);
  for (const ExactSum& sum : sums) std::ranges::copy(sum.digits(), std::back_inserter(digits));
  add_up(digits);
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = ExactSum(&digits[i * ExactSum::kDigits]);
}

void Peers::add_up(std::span<std::uint64_t> counts) const {
  if (is_alone()) return;
  // In halves, whose sums a double holds.
  std::vector<double> halves;
  for (const std::uint64_t count : counts) {
    halves.push_back(static_cast<double>(count >> 32));
    halves.push_back(static_cast<double>(count & 0xffffffffU));
  }
  add_up(halves);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    counts[i] = (static_cast<std::uint64_t>(halves[2 * i]) << 32) +
                static_cast<std::uint64_t>(halves[2 * i + 1]);
  }
}

ExactSum Peers::sum(ExactSum own) const {
  add_up(std::span(&own, 1));
  return own;
}

std::size_t Peers::sum(std::size_t own) const { return is_alone() ? own : total_of(meet(own)); }

double Peers::largest(double own) const {
  return is_alone() ? own : std::ranges::max(one_each(own));
}

Magnitudes Peers::merged(Magnitudes own) const {
  if (is_alone()) return own;
  for (const Magnitudes other : one_each(own)) own = nucleate::merged(own, other);
  return own;
}

}  // namespace nucleate
