#include <bit>
#include <cstdlib>
#include <cstring>

#include "core/errors.hpp"
#include "core/typed_rows.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#include <array>
#endif

namespace nucleate {
namespace {

struct Half {
  std::uint16_t bits;

  /// Without branches, so that it vectorises.
  explicit operator float() const {
    const std::uint32_t size = bits & 0x7fffU;
    const std::uint32_t normal = (size << 13) + (size >= 0x7c00 ? 224U << 23 : 112U << 23);
    const auto subnormal = std::bit_cast<std::uint32_t>(static_cast<float>(size) * 0x1p-24F);
    return std::bit_cast<float>((size < 0x400 ? subnormal : normal) | (bits & 0x8000U) << 16);
  }
};

struct BrainFloat {
  std::uint16_t bits;

  explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
};

template <class Body>
void with_storage(Storage storage, const Body& body) {
  // clang-format off
  switch (storage) {
    case Storage::int8: return body(std::int8_t{}, float{});
    case Storage::uint8: return body(std::uint8_t{}, float{});
    case Storage::int16: return body(std::int16_t{}, float{});
    case Storage::uint16: return body(std::uint16_t{}, float{});
    case Storage::float16: return body(Half{}, float{});
    case Storage::bfloat16: return body(BrainFloat{}, float{});
    case Storage::int32: return body(std::int32_t{}, double{});
    case Storage::uint32: return body(std::uint32_t{}, double{});
    case Storage::float32: return body(float{}, float{});
    case Storage::int64: return body(std::int64_t{}, double{});
    case Storage::uint64: return body(std::uint64_t{}, double{});
    case Storage::float64: return body(double{}, double{});
  }
  // clang-format on
}

ElementType type_for(Storage storage) {
  return size_of(storage) <= 2 || storage == Storage::float32 ? ElementType::float32
                                                              : ElementType::float64;
}

template <class Stored, class T>
[[gnu::always_inline]] inline T load(const std::byte* at) {
  Stored value;
  std::memcpy(&value, at, sizeof value);
  return static_cast<T>(value);
}

template <class Stored, class T>
[[gnu::always_inline]] inline void widen_portably(const std::byte* from, std::size_t count,
                                                  T* __restrict out) {
  for (std::size_t i = 0; i < count; ++i) out[i] = load<Stored, T>(from + i * sizeof(Stored));
}

#ifdef __x86_64__
/// Every processor with AVX2 has F16C.
template <class Stored, class T>
[[gnu::target("avx2,f16c")]] void widen_with_avx2(const std::byte* from, std::size_t count,
                                                  T* out) {
  if constexpr (std::is_same_v<Stored, Half>) {
    for (; count >= 8; count -= 8, from += 16, out += 8) {
      const __m128i halves = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
      _mm256_storeu_ps(out, _mm256_cvtph_ps(halves));
    }
  }
  widen_portably<Stored>(from, count, out);
}
#endif

template <class Stored, class T>
void widen(const std::byte* from, std::size_t count, T* out) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return widen_with_avx2<Stored>(from, count, out);
#endif
  widen_portably<Stored>(from, count, out);
}

/// By strips of columns, so that each cache line is loaded once. The hardware does not foresee so
/// many short runs, so the next strips are asked for.
template <class Stored, class T>
void read_columns(const std::byte* from, StoredRows::Steps steps, std::ptrdiff_t rows,
                  std::ptrdiff_t cols, T* __restrict out) {
  constexpr std::ptrdiff_t kWidth = 8;
  const std::ptrdiff_t line_rows =
      std::max<std::ptrdiff_t>(kCacheLine / std::max<std::ptrdiff_t>(std::abs(steps.row), 1), 1);
  const auto ask_for = [&](std::ptrdiff_t left) {
    for (std::ptrdiff_t col = left; col < std::min(left + kWidth, cols); ++col) {
      for (std::ptrdiff_t row = 0; row < rows + line_rows - 1; row += line_rows) {
        __builtin_prefetch(from + std::min(row, rows - 1) * steps.row + col * steps.col);
      }
    }
  };
  const auto read_strip = [&](std::ptrdiff_t left, auto width) {
    for (std::ptrdiff_t row = 0; row < rows; ++row) {
      for (std::ptrdiff_t col = left; col < left + width; ++col) {
        out[row * cols + col] = load<Stored, T>(from + row * steps.row + col * steps.col);
      }
    }
  };
  std::ptrdiff_t left = 0;
  for (; left + kWidth <= cols; left += kWidth) {
    ask_for(left + kWidth);
    read_strip(left, std::integral_constant<std::ptrdiff_t, kWidth>());
  }
  read_strip(left, cols - left);
}

template <class Stored, class T>
void read_values(const std::byte* from, StoredRows::Steps steps, std::ptrdiff_t rows,
                 std::ptrdiff_t cols, T* __restrict out) {
  if (steps.col == sizeof(Stored) && steps.row == cols * steps.col) {
    return widen<Stored>(from, rows * cols, out);
  }
  if (std::abs(steps.row) < std::abs(steps.col) && rows > 1) {
    constexpr std::ptrdiff_t kHeight = 128;
    for (std::ptrdiff_t top = 0; top < rows; top += kHeight) {
      read_columns<Stored>(from + top * steps.row, steps, std::min(kHeight, rows - top), cols,
                           out + top * cols);
    }
    return;
  }
  for (std::ptrdiff_t row = 0; row < rows; ++row, from += steps.row, out += cols) {
    if (steps.col == sizeof(Stored)) {
      widen<Stored>(from, cols, out);
    } else if constexpr (std::is_same_v<Stored, Half>) {
      // Converting them one by one would cost more than this detour.
      std::array<Half, 256> packed;
      for (std::ptrdiff_t left = 0; left < cols; left += std::ssize(packed)) {
        const std::ptrdiff_t count = std::min(std::ssize(packed), cols - left);
        for (std::ptrdiff_t i = 0; i < count; ++i)
          packed[i] = load<Half, Half>(from + (left + i) * steps.col);
        widen<Half>(reinterpret_cast<const std::byte*>(packed.data()), count, out + left);
      }
    } else {
      for (std::ptrdiff_t col = 0; col < cols; ++col)
        out[col] = load<Stored, T>(from + col * steps.col);
    }
  }
}

}  // namespace

StoredRows::StoredRows(const void* data, Storage storage, std::size_t rows, std::size_t cols)
    : StoredRows(data, storage, rows, cols,
                 {static_cast<std::ptrdiff_t>(cols * size_of(storage)),
                  static_cast<std::ptrdiff_t>(size_of(storage))}) {}

StoredRows::StoredRows(const void* data, Storage storage, std::size_t rows, std::size_t cols,
                       Steps steps)
    : RowReader(type_for(storage), rows, cols, size_of(storage)),
      data_(static_cast<const std::byte*>(data)),
      storage_(storage),
      steps_(steps) {
  if (data == nullptr && rows > 0 && cols > 0) reject("the pointer to the values is null");
  if (cols <= 1) steps_.col = static_cast<std::ptrdiff_t>(stored_bytes());
  if (rows <= 1) steps_.row = static_cast<std::ptrdiff_t>(cols * stored_bytes());
}

const std::byte* StoredRows::start_of(std::size_t row) const {
  return data_ + static_cast<std::ptrdiff_t>(row) * steps_.row;
}

bool StoredRows::has_plain_rows() const {
  const auto size = static_cast<std::ptrdiff_t>(stored_bytes());
  return (storage_ == Storage::float32 || storage_ == Storage::float64) && steps_.col == size &&
         ((reinterpret_cast<std::intptr_t>(data_) | steps_.row) & (size - 1)) == 0;
}

MatrixView StoredRows::view() const {
  const std::ptrdiff_t stride = steps_.row / static_cast<std::ptrdiff_t>(stored_bytes());
  if (!has_plain_rows() || stride < static_cast<std::ptrdiff_t>(cols())) return RowReader::view();
  return {data_, type(), rows(), cols(), static_cast<std::size_t>(stride)};
}

const void* StoredRows::read(std::size_t first, std::size_t count, void* room) const {
  if (count == 1 && has_plain_rows()) return start_of(first);
  with_storage(storage_, [&]<class Stored, class T>(Stored, T) {
    read_values<Stored>(start_of(first), steps_, static_cast<std::ptrdiff_t>(count),
                        static_cast<std::ptrdiff_t>(cols()), static_cast<T*>(room));
  });
  return room;
}

bool StoredRows::favours_runs() const { return std::abs(steps_.row) < std::abs(steps_.col); }

void StoredRows::prefetch(std::size_t row) const {
  if (steps_.col > 0 && steps_.col < static_cast<std::ptrdiff_t>(kCacheLine)) {
    return prefetch_start(start_of(row), cols() * steps_.col);
  }
  const auto count = static_cast<std::ptrdiff_t>(std::min<std::size_t>(cols(), 32));
  for (std::ptrdiff_t col = 0; col < count; ++col) {
    __builtin_prefetch(start_of(row) + col * steps_.col);
  }
}

}  // namespace nucleate
