#include "io/gzip.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>

#include "core/errors.hpp"

namespace nucleate::io {

bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b\x08"); }

std::string gunzip(std::string_view bytes) {
  constexpr int kGzipOnly = 16 + MAX_WBITS;
  z_stream stream{};
  if (inflateInit2(&stream, kGzipOnly) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  const std::size_t size = bytes.size();
  std::string text;
  for (std::array<char, 1 << 16> piece{};;) {
    const auto offered = static_cast<uInt>(std::min<std::size_t>(bytes.size(), 1 << 30));
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = offered;
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR) reject("the gzip file is cut off");
    if (status != Z_OK && status != Z_STREAM_END)
      reject("the gzip file is damaged: ", stream.msg != nullptr ? stream.msg : zError(status));
    bytes.remove_prefix(offered - stream.avail_in);
    text.append(piece.data(), piece.size() - stream.avail_out);
    if (text.size() > 256 << 20 && text.size() / 200 > size - bytes.size()) {
      reject(
          "the gzip file grows over 200-fold, which is the limit; unpack it first if that is "
          "right");
    }
    if (status != Z_STREAM_END) continue;
    if (bytes.find_first_not_of('\0') == bytes.npos) return text;
    inflateReset(&stream);
  }
}

}  // namespace nucleate::io
