// The two forms of a sketch's records: 8-bit codes, and floats.
#pragma once

#include "backend/cpu/kernels/code_product.hpp"
#include "backend/cpu/kernels/sketch_kernels.hpp"
#include "core/chained_sum.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

using Wide = Widest<float>;
inline constexpr std::size_t kWideParts = kSketchPadding / kLanes<Wide>;

/// Folds `kSketchPadding` lanes in one order, however many vectors hold them.
template <class V, std::size_t Parts>
NUCLEATE_INLINE Lane<V> sum_of_parts(V (&parts)[Parts]) {
  for (std::size_t half = Parts / 2; half > 0; half /= 2) {
    for (std::size_t i = 0; i < half; ++i) parts[i] += parts[i + half];
  }
  return sum_of(parts[0]);
}

/// Calls `body(col, part)` for each vector of the padded columns.
template <class V = Wide, class Body>
NUCLEATE_INLINE void for_each_part(std::size_t cols, Body body) {
  for (std::size_t col = 0; col < cols; col += kSketchPadding) {
    NUCLEATE_UNROLL
    for (std::size_t part = 0; part < kSketchPadding / kLanes<V>; ++part) {
      body(col + part * kLanes<V>, part);
    }
  }
}

/// For a set with no 8-bit product. The sums wrap as AVX2's do.
struct PlainDot {
  using Sums = Vec<std::uint16_t, 8>;
  using Words = Vec<std::int32_t, 4>;
  using Shorts = Vec<std::int16_t, 8>;
  static constexpr int kRowOffset = 0;
  static constexpr std::size_t kRunCols = 64;

  NUCLEATE_INLINE static Sums add(Sums sums, Words row, Words panel) {
    const auto even = [](Words bytes) { return Sums(Shorts(Sums(bytes) << 8) >> 8); };
    const auto odd = [](Words bytes) { return Sums(Shorts(bytes) >> 8); };
    return sums + even(row) * even(panel) + odd(row) * odd(panel);
  }
  NUCLEATE_INLINE static Words widen(Sums sums) {
    return (Words(Vec<std::uint32_t, 4>(sums) << 16) >> 16) + (Words(sums) >> 16);
  }
};

struct CodeForm {
  using OwnDot = std::conditional_t<std::is_void_v<Dot>, PlainDot, Dot>;
  struct Header {
    float scale;
    float squares;
  };
  struct Terms {
    float scale[kPanelWidth];  ///< Times -2.
    float squares[kPanelWidth];
  };
  using Product = CodeProduct<OwnDot, sizeof(Header)>;
  using Scores = Vec<float, kLanes<Product::Words>>;
  static constexpr std::size_t kVectors = Product::kVectors;
  static constexpr std::size_t kTileRows = kAccumulators / kVectors;

  static Product product(std::size_t cols) { return {round_up(cols, 8) / kStepCols}; }
  static std::size_t record_bytes(std::size_t cols) {
    return sizeof(Header) + round_up(cols, kSketchPadding);
  }
  static std::size_t panel_bytes(std::size_t cols) { return sizeof(Terms) + product(cols).bytes(); }

  /// Every set keeps to the limits of the narrowest, which sets/avx2.hpp explains.
  static float scale_for(const float* values, std::size_t cols) {
    Wide peak{};
    Vec<float, 4> run_peak{};
    for (std::size_t run = 0; run < cols; run += 64) {
      Wide energy[kWideParts] = {};
      for_each_part(min<std::size_t>(64, cols - run), [&](std::size_t col, std::size_t part) {
        const auto x = load<Wide>(values + run + col);
        peak = max(peak, x * x);
        energy[part] += x * x;
      });
      const auto quarter = [&](std::size_t i) {
        return load<Vec<float, 4>>(reinterpret_cast<const float*>(energy) + 4 * i);
      };
      const auto step = (quarter(0) + quarter(2)) + (quarter(1) + quarter(3));
      run_peak = max(run_peak, step + Vec<float, 4>{step[1], step[0], step[3], step[2]});
    }
    return sqrt(max(max(max_of(peak) / (90 * 90), max_of(run_peak) / (178 * 178)), 1e-36F));
  }

  static void encode(const float* values, std::size_t cols, std::byte* record) {
    const float scale = scale_for(values, cols);
    const float inverse = 1 / scale;
    // Adding this rounds to an integer, and leaves the code in the lowest byte. Offsets are even.
    constexpr float kRounder = 0x1.8p23F + OwnDot::kRowOffset;
    Wide squares[kWideParts] = {};
    for_each_part(cols, [&](std::size_t col, std::size_t part) {
      const Wide rounded = load<Wide>(values + col) * inverse + kRounder;
      store_low_bytes(record + sizeof(Header) + col, Widest<std::int32_t>(rounded));
      squares[part] += (rounded - kRounder) * (rounded - kRounder);
    });
    store(record, Header{scale, sum_of_parts(squares) * scale * scale});
  }

  static RecordSize size_of(const std::byte* record, std::size_t cols) {
    const auto [scale, squares] = load<Header>(record);
    return {squares, static_cast<double>(cols) * scale * scale / 12};
  }

  NUCLEATE_INLINE static Wide codes_at(const std::byte* record, std::size_t col) {
    return convert<float>(load_signed_bytes(record + sizeof(Header) + col, OwnDot::kRowOffset));
  }

  static float dot(const std::byte* record, const float* direction, std::size_t cols) {
    Wide sums[kWideParts] = {};
    for_each_part(cols, [&](std::size_t col, std::size_t part) {
      sums[part] += codes_at(record, col) * load<Wide>(direction + col);
    });
    return sum_of_parts(sums) * load<Header>(record).scale;
  }

  template <class T>
  static void add(const std::byte* record, T weight, T* sum, std::size_t cols) {
    const T factor = weight * load<Header>(record).scale;
    for_each_part(cols, [&](std::size_t col, std::size_t /*part*/) {
      const Wide codes = codes_at(record, col);
      const auto add_at = [&](T* at, Widest<T> x) { store(at, load<Widest<T>>(at) + x * factor); };
      if constexpr (std::is_same_v<T, float>) {
        add_at(sum + col, codes);
      } else {
        fold_once(codes, [&](auto low, auto high) {
          add_at(sum + col, convert<double>(low));
          add_at(sum + col + kLanes<Wide> / 2, convert<double>(high));
        });
      }
    });
  }

  static void place(const std::byte* record, std::size_t cols, std::byte* panel, std::size_t lane) {
    auto& terms = *reinterpret_cast<Terms*>(panel);
    const auto header = load<Header>(record);
    terms.scale[lane] = -2 * header.scale;
    terms.squares[lane] = header.squares;
    product(cols).copy_to_lane(record, panel + sizeof(Terms), lane, OwnDot::kRowOffset);
  }
  static void seal(std::size_t cols, std::byte* panel) {
    product(cols).write_starts(panel + sizeof(Terms));
  }

  template <std::size_t Rows>
  NUCLEATE_INLINE static void measure(const std::byte* const* rows, const std::byte* panel,
                                      std::size_t cols, Scores (&squares)[Rows][kVectors]) {
    Product::Words products[Rows][kVectors];
    product(cols).multiply(rows, panel + sizeof(Terms), products);
    const auto& terms = *reinterpret_cast<const Terms*>(panel);
    NUCLEATE_UNROLL
    for (std::size_t i = 0; i < Rows * kVectors; ++i) {
      const std::size_t r = i / kVectors;
      const std::size_t v = i % kVectors;
      const auto& row = *reinterpret_cast<const Header*>(rows[r]);
      const auto of = [&](const float* term) { return load<Scores>(term + v * kLanes<Scores>); };
      squares[r][v] = (of(terms.squares) + row.squares) +
                      convert<float>(products[r][v]) * of(terms.scale) * row.scale;
    }
  }
};

struct FloatForm {
  using Scores = Wide;
  static constexpr std::size_t kVectors = kWideParts;
  static constexpr std::size_t kTileRows = kVectors > 2 ? 2 : 4;

  static const float* values_of(const std::byte* record) {
    return reinterpret_cast<const float*>(record);
  }
  static std::size_t record_bytes(std::size_t cols) { return cols * sizeof(float); }
  static std::size_t panel_bytes(std::size_t cols) { return kPanelWidth * record_bytes(cols); }

  static void encode(const float* values, std::size_t cols, std::byte* record) {
    std::memcpy(record, values, record_bytes(cols));
  }

  static RecordSize size_of(const std::byte* record, std::size_t cols) {
    const auto squares = chained_sum(cols, [&](std::size_t col) {
      const double x = values_of(record)[col];
      return x * x;
    });
    return {squares, squares * 0x1p-44};
  }

  static float dot(const std::byte* record, const float* direction, std::size_t cols) {
    return chained_sum(cols,
                       [&](std::size_t col) { return values_of(record)[col] * direction[col]; });
  }

  template <class T>
  static void add(const std::byte* record, T weight, T* sum, std::size_t cols) {
    for (std::size_t col = 0; col < cols; ++col) sum[col] += weight * values_of(record)[col];
  }

  static void place(const std::byte* record, std::size_t cols, std::byte* panel, std::size_t lane) {
    for (std::size_t col = 0; col < cols; ++col) {
      store(panel + (col * kPanelWidth + lane) * sizeof(float), values_of(record)[col]);
    }
  }
  static void seal(std::size_t /*cols*/, std::byte* /*panel*/) {}

  template <std::size_t Rows>
  NUCLEATE_INLINE static void measure(const std::byte* const* rows, const std::byte* panel,
                                      std::size_t cols, Scores (&squares)[Rows][kVectors]) {
    NUCLEATE_UNROLL
    for (std::size_t i = 0; i < Rows * kVectors; ++i) squares[i / kVectors][i % kVectors] = Wide{};
    for (std::size_t col = 0; col < cols; ++col) {
      NUCLEATE_UNROLL
      for (std::size_t i = 0; i < Rows * kVectors; ++i) {
        const Wide difference =
            load<Wide>(values_of(panel) + col * kPanelWidth + i % kVectors * kLanes<Wide>) -
            values_of(rows[i / kVectors])[col];
        squares[i / kVectors][i % kVectors] += difference * difference;
      }
    }
  }
};

}  // namespace nucleate::cpu::NUCLEATE_SET
