#include "io/vectors/array_rows.hpp"

#include <fcntl.h>

#include "core/errors.hpp"
#include "core/typed_rows.hpp"
#include "io/quote.hpp"

namespace nucleate::io {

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

StreamedRows::StreamedRows(const StoredRows& mapped, Storage storage, Place place)
    : RowReader(mapped.type(), mapped.rows(), mapped.cols(), mapped.stored_bytes()),
      storage_(storage),
      place_(std::move(place)),
      file_(open(place_.path.c_str(), O_RDONLY | O_CLOEXEC), "cannot read " + place_.path) {}

void StreamedRows::read_bytes(std::size_t offset, std::size_t size, char* out) const {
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
