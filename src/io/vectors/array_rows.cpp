#include "io/vectors/array_rows.hpp"

#include <fcntl.h>
#include <atomic>
#include <cstring>

#include "core/errors.hpp"
#include "core/typed_rows.hpp"
#include "io/quote.hpp"

namespace nucleate::io {
namespace {

/// What one thread last read. A system call costs as much as copying some thousands of bytes, so a
/// thread that asks for nearby rows one by one gets the following ones too.
struct Window {
  static constexpr std::size_t kMostBytes = 32 << 10;
  static constexpr std::size_t kLongestGap = 3 << 10;

  std::uint64_t reader = 0;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::vector<char> bytes;
};
thread_local Window window;
std::atomic<std::uint64_t> readers = 0;

}  // namespace

ChosenColumns::ChosenColumns(MatrixView rows, std::vector<std::size_t> positions)
    : RowReader(rows.type(), rows.rows(), positions.size(), stored_bytes_of(rows)),
      all_(rows),
      positions_(std::move(positions)) {}

const void* ChosenColumns::read(std::size_t first, std::size_t count, void* room) const {
  with_element_type(type(), [&]<class T>(T) {
    T* out = static_cast<T*>(room);
    for_plain_tiles(slice(all_, first, count), [&](std::size_t, MatrixView tile) {
      for (std::size_t row = 0; row < tile.rows(); ++row) {
        for (const std::size_t col : positions_) *out++ = row_of<T>(tile, row)[col];
      }
    });
  });
  return room;
}

void ChosenColumns::prefetch(std::size_t row) const { prefetch_row(all_, row); }

bool ChosenColumns::favours_runs() const { return nucleate::favours_runs(all_); }

StreamedRows::StreamedRows(const StoredRows& mapped, Storage storage, Place place)
    : RowReader(mapped.type(), mapped.rows(), mapped.cols(), mapped.stored_bytes()),
      storage_(storage),
      place_(std::move(place)),
      number_(++readers),
      file_(open(place_.path.c_str(), O_RDONLY | O_CLOEXEC), "cannot read " + place_.path) {}

void StreamedRows::read_bytes(std::size_t offset, std::size_t size, char* out) const {
  if (size > Window::kMostBytes / 4) return read_file(offset, size, out);
  Window& own = window;
  const bool follows = own.reader == number_ && offset >= own.begin;
  if (!follows || offset + size > own.end) {
    const bool is_near = follows && offset <= own.end + Window::kLongestGap;
    const std::size_t last =
        place_.offset + (rows() - 1) * place_.row_step + cols() * stored_bytes();
    const std::size_t wanted =
        is_near ? std::clamp(2 * (own.end - own.begin), size, Window::kMostBytes) : size;
    own.reader = 0;  // In case the read fails.
    own.begin = offset;
    own.end = std::min(offset + wanted, last);
    own.bytes.resize(Window::kMostBytes);
    read_file(offset, own.end - offset, own.bytes.data());
    own.reader = number_;
  }
  std::memcpy(out, &own.bytes[offset - own.begin], size);
}

void StreamedRows::read_file(std::size_t offset, std::size_t size, char* out) const {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count =
        pread(file_.get(), out + done, size - done, static_cast<off_t>(offset + done));
    if (count < 0) throw_system_error("cannot read " + place_.path);
    if (count == 0)
      reject(printable(place_.path), ": the file was cut off while it was being read");
    done += count;
  }
}

const void* StreamedRows::read(std::size_t first, std::size_t count, void* room) const {
  const std::size_t step = place_.row_step;
  const std::size_t row_bytes = cols() * size_of(type());
  auto* out = static_cast<char*>(room);
  if ((storage_ == Storage::float32 || storage_ == Storage::float64) && step == row_bytes) {
    read_bytes(place_.offset + first * step, count * step, out);
    return room;
  }
  const std::size_t most = (64 << 10) / step + 1;
  const Buffer<char> raw(std::min(most, count) * step);
  for (std::size_t done = 0; done < count; done += most) {
    const std::size_t rows = std::min(most, count - done);
    read_bytes(place_.offset + (first + done) * step, (rows - 1) * step + cols() * stored_bytes(),
               raw.data());
    const StoredRows tile(
        raw.data(), storage_, rows, cols(),
        {static_cast<std::ptrdiff_t>(step), static_cast<std::ptrdiff_t>(stored_bytes())});
    copy_rows(tile, type(), out + done * row_bytes);
  }
  return room;
}

}  // namespace nucleate::io
