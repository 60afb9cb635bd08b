// Builds one instruction set's kernels for sketches. No product here may be fused with a sum.

#include NUCLEATE_SET_HEADER
#include "backend/cpu/kernels/sketch_forms.hpp"

namespace nucleate::cpu::NUCLEATE_SET {
namespace {

/// In front of each panel.
struct Handicaps {
  float factor[kPanelWidth];
  float price[kPanelWidth];
};

template <class Form>
std::size_t panel_bytes(std::size_t cols) {
  return sizeof(Handicaps) + Form::panel_bytes(cols);
}

template <class Form, class T>
void record(const T* values, const T* origin, T unit, std::size_t cols, float* spare,
            std::byte* out) {
  if (origin == nullptr) {
    for (std::size_t col = 0; col < cols; ++col)
      spare[col] = static_cast<float>(values[col] * unit);
  } else {
    for (std::size_t col = 0; col < cols; ++col) {
      spare[col] = static_cast<float>((values[col] - origin[col]) * unit);
    }
  }
  Form::encode(spare, cols, out);
}

double squares_of(const double* sum, std::size_t cols) {
  using V = Widest<double>;
  V squares[kSketchPadding / kLanes<V>] = {};
  for_each_part<V>(cols, [&](std::size_t col, std::size_t part) {
    squares[part] += load<V>(sum + col) * load<V>(sum + col);
  });
  return sum_of_parts(squares);
}

template <class Form>
void pack(const std::byte* const* records, const Handicap* handicaps, unsigned lanes,
          std::size_t cols, std::byte* panel) {
  auto& own = *reinterpret_cast<Handicaps*>(panel);
  for_each_bit(lanes, [&](std::size_t lane) {
    own.factor[lane] = handicaps[lane].factor;
    own.price[lane] = records[lane] == nullptr ? kInfinity : handicaps[lane].price;
    if (records[lane] != nullptr) Form::place(records[lane], cols, panel + sizeof own, lane);
  });
  Form::seal(cols, panel + sizeof own);
}

/// Keeps each lane's least key for a block of rows, while the panels go by.
template <class Form>
class Standings {
 public:
  static constexpr std::size_t kRows = 60;

  Standings(const Contest& contest, std::size_t first)
      : contest_(contest), first_(first), count_(min(kRows, contest.rows - first)) {
    for (std::size_t row = 0; row < count_; ++row) {
      for (std::size_t v = 0; v < kVectors; ++v) {
        keys_[row][v] = splat<Scores>(kInfinity);
        places_[row][v] = splat<Places>(-1);
      }
    }
  }

  void meet(std::size_t panel) {
    meet_tiles<Form::kTileRows>(0, contest_.panels + panel * panel_bytes<Form>(contest_.cols),
                                static_cast<std::int32_t>(panel * kPanelWidth));
  }

  void report() {
    for (std::size_t row = 0; row < count_; ++row) {
      const auto own = static_cast<std::size_t>(contest_.own_places[first_ + row]);
      if (own / kPanelWidth >= contest_.first_panel && own / kPanelWidth < contest_.end_panel) {
        contest_.own_distances[first_ + row] = lane_of<float>(own_[row], own % kPanelWidth);
      }
    }
    for (std::size_t rank = 0; rank < contest_.depth; ++rank) {
      for (std::size_t row = 0; row < count_; ++row) {
        contest_.leads[(first_ + row) * contest_.depth + rank] = take_lead(row);
      }
    }
  }

 private:
  using Scores = Form::Scores;
  using Places = Vec<std::int32_t, kLanes<Scores>>;
  static constexpr std::size_t kVectors = Form::kVectors;

  template <class T>
  static T lane_of(const void* vectors, std::size_t lane) {
    return load<T>(static_cast<const T*>(vectors) + lane);
  }

  template <std::size_t Rows>
  NUCLEATE_INLINE void meet_tiles(std::size_t row, const std::byte* panel, std::int32_t place) {
    const auto& handicaps = *reinterpret_cast<const Handicaps*>(panel);
    const std::size_t cols = contest_.cols;
    const std::byte* const* const records = contest_.records + first_;
    const std::int32_t* const own_places = contest_.own_places + first_;
    for (const std::size_t count = count_; row + Rows <= count; row += Rows) {
      Scores squares[Rows][kVectors];
      Form::measure(records + row, panel + sizeof handicaps, cols, squares);
      NUCLEATE_UNROLL
      for (std::size_t i = 0; i < Rows * kVectors; ++i) {
        const std::size_t r = row + i / kVectors;
        const std::size_t v = i % kVectors;
        const std::size_t lane = v * kLanes<Scores>;
        const Places places = lane_indices<Places>() + (place + static_cast<std::int32_t>(lane));
        const Scores square = squares[i / kVectors][v];
        const Scores key =
            square * load<Scores>(handicaps.factor + lane) + load<Scores>(handicaps.price + lane);
        // The own panel is the last that starts at or before the own place.
        own_[own_places[r] >= place ? r : kRows][v] = square;
        const Scores rival = places != own_places[r] ? key : splat<Scores>(kInfinity);
        places_[r][v] = rival < keys_[r][v] ? places : places_[r][v];
        keys_[r][v] = min(rival, keys_[r][v]);
      }
    }
    if constexpr (Rows > 1) meet_tiles<Rows / 2>(row, panel, place);
  }

  Lead take_lead(std::size_t row) {
    Scores least = keys_[row][0];
    for (std::size_t v = 1; v < kVectors; ++v) least = min(least, keys_[row][v]);
    const float key = min_of(least);
    unsigned lanes = 0;
    for (std::size_t v = 0; v < kVectors; ++v) {
      lanes |= bits_at_most(keys_[row][v], splat<Scores>(key)) << (v * kLanes<Scores>);
    }
    const int lane = __builtin_ctz(lanes);
    store(reinterpret_cast<float*>(keys_[row]) + lane, kInfinity);
    return {key, key < kInfinity ? lane_of<std::int32_t>(places_[row], lane) : -1};
  }

  const Contest& contest_;
  std::size_t first_;
  std::size_t count_;
  Scores keys_[kRows][kVectors];
  Places places_[kRows][kVectors];
  Scores own_[kRows + 1][kVectors];
};

template <class Form>
void score(const Contest& contest) {
  for (std::size_t first = 0; first < contest.rows; first += Standings<Form>::kRows) {
    Standings<Form> standings(contest, first);
    for (std::size_t panel = contest.first_panel; panel < contest.end_panel; ++panel) {
      standings.meet(panel);
    }
    standings.report();
  }
}

template <class Form>
constexpr SketchKernels kSketches{.record_bytes = Form::record_bytes,
                                  .panel_bytes = panel_bytes<Form>,
                                  .record_floats = record<Form, float>,
                                  .record_doubles = record<Form, double>,
                                  .size_of = Form::size_of,
                                  .dot = Form::dot,
                                  .add_to_floats = Form::template add<float>,
                                  .add_to_doubles = Form::template add<double>,
                                  .squares_of = squares_of,
                                  .pack = pack<Form>,
                                  .score = score<Form>};

}  // namespace

const SketchKernels& sketch_kernels(bool as_codes) {
  return as_codes ? kSketches<CodeForm> : kSketches<FloatForm>;
}

}  // namespace nucleate::cpu::NUCLEATE_SET
