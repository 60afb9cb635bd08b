// The few operations that the compiler's vector types lack.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "core/on_any_device.hpp"

#define NUCLEATE_INLINE [[gnu::always_inline]] inline

namespace nucleate::cpu::NUCLEATE_SET {

template <class T, std::size_t Lanes>
struct VectorType {
  typedef T type __attribute__((vector_size(Lanes * sizeof(T))));  // NOLINT(modernize-use-using)
};
template <class T, std::size_t Lanes>
using Vec = VectorType<T, Lanes>::type;

#ifdef __AVX2__
inline constexpr std::size_t kVectorBytes = 32;
#else
inline constexpr std::size_t kVectorBytes = 16;
#endif

template <class T>
using Native = Vec<T, kVectorBytes / sizeof(T)>;
/// For loops that seldom cross lanes, and so gain from the full width of AVX-512.
template <class T>
#ifdef __AVX512F__
using Widest = Vec<T, 64 / sizeof(T)>;
#else
using Widest = Native<T>;
#endif
using Floats = Native<float>;
using Ints = Native<std::int32_t>;

template <class V>
using Lane = std::remove_cvref_t<decltype(V{}[0])>;
template <class V>
inline constexpr std::size_t kLanes = sizeof(V) / sizeof(Lane<V>);

inline constexpr float kInfinity = __builtin_inff();

template <class V>
NUCLEATE_INLINE V load(const void* from) {
  V vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class V>
NUCLEATE_INLINE void store(void* to, V vector) {
  std::memcpy(to, &vector, sizeof vector);
}

template <class V>
NUCLEATE_INLINE V splat(Lane<V> value) {
  return value - V{};
}

template <class V>
NUCLEATE_INLINE V lane_indices() {
  V indices{};
  NUCLEATE_UNROLL
  for (std::size_t i = 0; i < kLanes<V>; ++i) indices[i] = static_cast<Lane<V>>(i);
  return indices;
}

/// The first `count` lanes (any number, even negative), then zeros. Reads nothing past them.
template <class V>
NUCLEATE_INLINE V load_first(const Lane<V>* from, std::ptrdiff_t count) {
#ifdef __AVX2__
  if constexpr (sizeof(V) == 32 || sizeof(V) == 16) {
    using Words = Vec<std::int32_t, sizeof(V) / 4>;
    const Words mask = lane_indices<Words>() < static_cast<int>(count * (sizeof(Lane<V>) / 4));
    const auto* words = reinterpret_cast<const float*>(from);
    if constexpr (sizeof(V) == 32) {
      return V(_mm256_maskload_ps(words, __m256i(mask)));
    } else {
      return V(_mm_maskload_ps(words, __m128i(mask)));
    }
  }
#endif
  V vector{};
  NUCLEATE_UNROLL
  for (std::size_t i = 0; i < kLanes<V>; ++i) {
    if (static_cast<std::ptrdiff_t>(i) < count) vector[i] = from[i];
  }
  return vector;
}

// These take scalars or vectors.
template <class V>
NUCLEATE_INLINE V min(V a, V b) {
  return a < b ? a : b;
}
template <class V>
NUCLEATE_INLINE V max(V a, V b) {
  return a > b ? a : b;
}

NUCLEATE_INLINE float sqrt(float x) { return __builtin_sqrtf(x); }
NUCLEATE_INLINE double sqrt(double x) { return __builtin_sqrt(x); }
template <class V>
NUCLEATE_INLINE V sqrt(V vector) {
#ifdef __AVX512F__
  if constexpr (std::is_same_v<V, Widest<float>>) return _mm512_maskz_sqrt_ps(0xffff, vector);
#endif
#ifdef __AVX2__
  if constexpr (std::is_same_v<V, Vec<float, 4>>) return _mm_sqrt_ps(vector);
  if constexpr (std::is_same_v<V, Native<float>>) return _mm256_sqrt_ps(vector);
  if constexpr (std::is_same_v<V, Native<double>>) return _mm256_sqrt_pd(vector);
#endif
  NUCLEATE_UNROLL
  for (std::size_t i = 0; i < kLanes<V>; ++i) vector[i] = sqrt(vector[i]);
  return vector;
}

template <class To, class V>
NUCLEATE_INLINE Vec<To, kLanes<V>> convert(V vector) {
  // Left to itself, GCC may widen by halves.
#ifdef __AVX512F__
  if constexpr (std::is_same_v<V, Vec<float, 8>> && std::is_same_v<To, double>) {
    return _mm512_maskz_cvtps_pd(0xff, vector);
  }
#endif
#ifdef __AVX2__
  if constexpr (std::is_same_v<V, Vec<float, 4>> && std::is_same_v<To, double>) {
    return _mm256_cvtps_pd(vector);
  }
#endif
  return __builtin_convertvector(vector, Vec<To, kLanes<V>>);
}

/// Rounds down values from 0 to 2^63.
NUCLEATE_INLINE Widest<std::int64_t> truncate(Widest<double> values) {
#if defined(__AVX2__) && !defined(__AVX512DQ__)
  // It has no such conversion, but adding 2^52 leaves a small whole number in the lowest bits.
  const auto whole = [](Widest<double> x) {
    return Widest<std::int64_t>(x + 0x1p52) - Widest<std::int64_t>(splat<Widest<double>>(0x1p52));
  };
  const Widest<double> high = _mm256_floor_pd(values * 0x1p-32);
  return (whole(high) << 32) + whole(_mm256_floor_pd(values - high * 0x1p32));
#else
  return convert<std::int64_t>(values);
#endif
}

NUCLEATE_INLINE Floats concatenate(Vec<float, kLanes<Floats> / 2> low,
                                   Vec<float, kLanes<Floats> / 2> high) {
#ifdef __AVX2__
  return _mm256_set_m128(high, low);
#else
  return Floats{low[0], low[1], high[0], high[1]};
#endif
}

#ifdef __AVX512F__
NUCLEATE_INLINE Widest<float> concatenate(Floats low, Floats high) {
  return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}
#endif

/// Combines lane i with lane i + n / 2, giving a vector half as long.
template <class V, class Combine>
NUCLEATE_INLINE auto fold_once(V vector, Combine combine) {
  using Half = Vec<Lane<V>, kLanes<V> / 2>;
  const auto* halves = reinterpret_cast<const std::byte*>(&vector);
  return combine(load<Half>(halves), load<Half>(halves + sizeof(Half)));
}

/// Folds in halves down to one value: the order of the reference distance.
template <class V, class Combine>
NUCLEATE_INLINE Lane<V> fold(V v, Combine combine) {
  if constexpr (kLanes<V> == 2) {
    return combine(v[0], v[1]);
  } else if constexpr (kLanes<V> == 4 && sizeof(V) == 16) {
    v = combine(v, V{v[2], v[3], v[0], v[1]});
    return combine(v, V{v[1], v[0], v[3], v[2]})[0];
  } else {
    return fold(fold_once(v, combine), combine);
  }
}

template <class V>
NUCLEATE_INLINE Lane<V> sum_of(V vector) {
  return fold(vector, [](auto a, auto b) { return a + b; });
}
template <class V>
NUCLEATE_INLINE Lane<V> min_of(V vector) {
  return fold(vector, [](auto a, auto b) { return min(a, b); });
}
template <class V>
NUCLEATE_INLINE Lane<V> max_of(V vector) {
  return fold(vector, [](auto a, auto b) { return max(a, b); });
}

/// Brings the widest vector down to a native one with the same `min_of`.
NUCLEATE_INLINE Floats least_of_halves(Widest<float> vector) {
#ifdef __AVX512F__
  return min<Floats>(_mm512_maskz_extractf32x8_ps(0xff, vector, 0),
                     _mm512_maskz_extractf32x8_ps(0xff, vector, 1));
#else
  return vector;
#endif
}

/// `sum_of` for four vectors, in another order.
template <class V>
NUCLEATE_INLINE Vec<Lane<V>, 4> sum_of_each(const V (&v)[4]) {
#ifdef __AVX2__
  if constexpr (std::is_same_v<V, Floats>) {
    const V a = _mm256_unpacklo_ps(v[0], v[1]) + _mm256_unpackhi_ps(v[0], v[1]);
    const V b = _mm256_unpacklo_ps(v[2], v[3]) + _mm256_unpackhi_ps(v[2], v[3]);
    const V all = _mm256_shuffle_ps(a, b, 0x44) + _mm256_shuffle_ps(a, b, 0xee);
    return fold_once(all, [](auto low, auto high) { return low + high; });
  } else {
    const V a = _mm256_unpacklo_pd(v[0], v[1]) + _mm256_unpackhi_pd(v[0], v[1]);
    const V b = _mm256_unpacklo_pd(v[2], v[3]) + _mm256_unpackhi_pd(v[2], v[3]);
    return _mm256_permute2f128_pd(a, b, 0x21) + _mm256_blend_pd(a, b, 0xc);
  }
#else
  return Vec<Lane<V>, 4>{sum_of(v[0]), sum_of(v[1]), sum_of(v[2]), sum_of(v[3])};
#endif
}

/// `min_of` for four vectors, sharing the shuffles.
template <class V>
NUCLEATE_INLINE Vec<float, 4> min_of_each(const V (&v)[4]) {
#ifdef __AVX2__
  if constexpr (std::is_same_v<V, Floats>) {
    const V a = min<V>(_mm256_unpacklo_ps(v[0], v[1]), _mm256_unpackhi_ps(v[0], v[1]));
    const V b = min<V>(_mm256_unpacklo_ps(v[2], v[3]), _mm256_unpackhi_ps(v[2], v[3]));
    const V all = min<V>(_mm256_shuffle_ps(a, b, 0x44), _mm256_shuffle_ps(a, b, 0xee));
    return fold_once(all, [](auto low, auto high) { return min(low, high); });
  }
#endif
  return Vec<float, 4>{min_of(v[0]), min_of(v[1]), min_of(v[2]), min_of(v[3])};
}

/// One bit for each lane of a comparison's result.
template <class Mask>
NUCLEATE_INLINE unsigned bits_of(Mask mask) {
#ifdef __AVX2__
  if constexpr (sizeof(Mask) == 32 && kLanes<Mask> == 8) return _mm256_movemask_ps(__m256(mask));
  if constexpr (sizeof(Mask) == 32 && kLanes<Mask> == 4) return _mm256_movemask_pd(__m256d(mask));
#endif
#ifdef __SSE2__
  if constexpr (sizeof(Mask) == 16 && kLanes<Mask> == 4) return _mm_movemask_ps(__m128(mask));
#endif
  return static_cast<unsigned>(sum_of(mask & (splat<Mask>(1) << lane_indices<Mask>())));
}

// These compare straight to bits, as AVX-512 does. Both are false for NaN.
template <class V>
NUCLEATE_INLINE unsigned bits_below(V a, V b) {
#ifdef __AVX512F__
  if constexpr (std::is_same_v<V, Widest<float>>) return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
  if constexpr (std::is_same_v<V, Widest<double>>) return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ);
#endif
  return bits_of(a < b);
}
template <class V>
NUCLEATE_INLINE unsigned bits_at_most(V a, V b) {
#ifdef __AVX512F__
  if constexpr (std::is_same_v<V, Widest<float>>) return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
  if constexpr (std::is_same_v<V, Widest<double>>) return _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ);
#endif
  return bits_of(a <= b);
}

template <class Visitor>
NUCLEATE_INLINE void for_each_bit(unsigned bits, Visitor visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<std::size_t>(__builtin_ctz(bits)));
}

/// For each set of lanes, those lanes' indices in order.
struct SetLanes {
  std::uint8_t of[1 << kLanes<Ints>][kLanes<Ints>] = {};

  constexpr SetLanes() {
    for (unsigned bits = 0; bits < 1U << kLanes<Ints>; ++bits) {
      for (unsigned lane = 0, count = 0; lane < kLanes<Ints>; ++lane) {
        if ((bits >> lane & 1U) != 0) of[bits][count++] = static_cast<std::uint8_t>(lane);
      }
    }
  }
};
inline constexpr SetLanes kSetLanes;

NUCLEATE_INLINE Ints set_lanes(unsigned bits) {
#ifdef __AVX2__
  return Ints(_mm256_cvtepu8_epi32(_mm_loadu_si64(kSetLanes.of[bits])));
#else
  return convert<std::int32_t>(load<Vec<std::uint8_t, 4>>(kSetLanes.of[bits]));
#endif
}

/// Appends `first` plus the index of each set bit, without a branch. Writes a whole vector.
NUCLEATE_INLINE void append_set_lanes(std::uint32_t* list, std::size_t& size, std::size_t first,
                                      unsigned bits) {
  store(list + size, set_lanes(bits) + static_cast<std::int32_t>(first));
  size += __builtin_popcount(bits);
}

/// Moves the lanes whose bits are set to the front.
NUCLEATE_INLINE Ints compress(Ints vector, unsigned bits) {
#ifdef __AVX2__
  return Ints(_mm256_permutevar8x32_epi32(__m256i(vector), __m256i(set_lanes(bits))));
#else
  const std::uint8_t* lanes = kSetLanes.of[bits];
  return Ints{vector[lanes[0]], vector[lanes[1]], vector[lanes[2]], vector[lanes[3]]};
#endif
}

/// By single loads: AVX2's gather instruction is slower on AMD, and on Intel since Downfall.
NUCLEATE_INLINE Floats gather(const float* table, Ints indices) {
  std::uint32_t at[kLanes<Ints>];
  store(at, indices);
  asm("" : "+m"(at));  // Reading the indices back from memory spares the shuffle units.
#ifdef __AVX2__
  const auto one = [&](int i) { return _mm256_broadcast_ss(table + at[i]); };
  const auto pair = [&](int i) { return _mm256_blend_ps(one(i), one(i + 1), 0xaa); };
  const auto half = [&](int i) { return _mm256_blend_ps(pair(i), pair(i + 2), 0xcc); };
  return _mm256_blend_ps(half(0), half(4), 0xf0);
#else
  return Floats{table[at[0]], table[at[1]], table[at[2]], table[at[3]]};
#endif
}

/// Stores the lowest byte of each lane.
NUCLEATE_INLINE void store_low_bytes(std::byte* to, Ints words) {
#ifdef __AVX2__
  const auto picked = Ints(_mm256_shuffle_epi8(__m256i(words), _mm256_set1_epi32(0x0c080400)));
  store(to, picked[0]);
  store(to + 4, picked[4]);
#else
  store(to, convert<std::uint8_t>(words));
#endif
}

#ifdef __AVX512F__
NUCLEATE_INLINE void store_low_bytes(std::byte* to, Widest<std::int32_t> words) {
  store(to, _mm512_maskz_cvtepi32_epi8(0xffff, __m512i(words)));
}
#endif

/// Loads one byte for each lane, and takes `offset` off it, which leaves a signed byte.
NUCLEATE_INLINE Widest<std::int32_t> load_signed_bytes(const std::byte* from, std::uint8_t offset) {
#ifdef __AVX512F__
  const auto bytes = __m128i(load<Vec<std::uint8_t, 16>>(from) - offset);
  return Widest<std::int32_t>(_mm512_maskz_cvtepi8_epi32(0xffff, bytes));
#elif defined(__AVX2__)
  return Ints(_mm256_cvtepi8_epi32(__m128i(Vec<std::uint8_t, 16>(_mm_loadu_si64(from)) - offset)));
#else
  return convert<std::int32_t>(Vec<std::int8_t, 4>(load<Vec<std::uint8_t, 4>>(from) - offset));
#endif
}

template <std::size_t Bytes>
NUCLEATE_INLINE void prefetch_run(const void* memory) {
  NUCLEATE_UNROLL
  for (std::size_t at = 0; at < Bytes; at += 64)
    __builtin_prefetch(static_cast<const char*>(memory) + at);
}

/// Asks for the start of a row; the hardware follows on from there.
NUCLEATE_INLINE void prefetch(const void* memory, std::size_t bytes) {
  const auto* first = static_cast<const char*>(memory);
  const auto wanted = min<std::size_t>(bytes, 1024);
  for (std::size_t offset = 0; offset < wanted; offset += 64) __builtin_prefetch(first + offset);
  __builtin_prefetch(first + wanted - 1);
}

}  // namespace nucleate::cpu::NUCLEATE_SET
