#include "core/sphere.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace nucleate {
namespace {

struct Direction {
  double cosine;
  double sine;
};

/// Taylor series within an eighth of a turn, then quarter turns.
Direction direction_of(double angle) {
  // The first part has so few bits that its multiples are exact.
  constexpr double kQuarterTurn = 0x1.921fb544p0;
  constexpr double kQuarterTurnRest = 0x1.0b4611a626331p-34;
  const double quarters = std::floor(angle / kQuarterTurn + 0.5);
  const double x = (angle - quarters * kQuarterTurn) - quarters * kQuarterTurnRest;
  Direction direction{1, 1};
  for (int n = 18; n > 0; n -= 2) {
    direction.cosine = 1 - direction.cosine * (x * x) * (1.0 / (n * (n - 1)));
    direction.sine = 1 - direction.sine * (x * x) * (1.0 / (n * (n + 1)));
  }
  direction.sine *= x;
  for (int turns = static_cast<int>(quarters) & 3; turns > 0; --turns) {
    direction = {-direction.sine, direction.cosine};
  }
  return direction;
}

/// An angle is a long chain of roots and quotients, so several go side by side.
constexpr std::size_t kAbreast = 4;
using Two = double __attribute__((vector_size(16)));

Two root_of(Two squares) { return Two{std::sqrt(squares[0]), std::sqrt(squares[1])}; }

/// For tangents from 0 to 1. Halves each angle until the series is short.
void take_arctangents(std::array<Two, kAbreast>& tangents) {
  std::array<Two, kAbreast> times;
  times.fill(Two{1, 1});
  for (int halvings = 0; halvings < 3; ++halvings) {
    for (std::size_t i = 0; i < kAbreast; ++i) {
      Two& tangent = tangents[i];
      const auto is_large = tangent > 0.1;
      tangent = is_large ? tangent / (1 + root_of(1 + tangent * tangent)) : tangent;
      times[i] = is_large ? 2 * times[i] : times[i];
    }
  }
  for (std::size_t i = 0; i < kAbreast; ++i) {
    Two sum{};
#pragma GCC unroll 9
    for (int n = 17; n > 0; n -= 2) sum = 1.0 / n - sum * (tangents[i] * tangents[i]);
    tangents[i] = times[i] * tangents[i] * sum;
  }
}

}  // namespace

UnitVector unit_vector(double latitude, double longitude) {
  const Direction up = direction_of(latitude);
  const Direction around = direction_of(longitude);
  return {up.cosine * around.cosine, up.cosine * around.sine, up.sine};
}

void angles_of(std::span<const Chords> pairs, double* out) {
  for (std::size_t first = 0; first < pairs.size(); first += 2 * kAbreast) {
    const auto some = pairs.subspan(first, std::min(2 * kAbreast, pairs.size() - first));
    std::array<Two, kAbreast> halves;
    for (std::size_t i = 0; i < kAbreast; ++i) {
      const Chords a = some[std::min(2 * i, some.size() - 1)];
      const Chords b = some[std::min(2 * i + 1, some.size() - 1)];
      halves[i] = root_of(Two{std::min(a.apart, a.together), std::min(b.apart, b.together)} /
                          Two{std::max(a.apart, a.together), std::max(b.apart, b.together)});
    }
    take_arctangents(halves);
    for (std::size_t i = 0; i < some.size(); ++i) {
      const double angle = 2 * halves[i / 2][i % 2];
      out[first + i] = some[i].apart <= some[i].together ? angle : std::numbers::pi - angle;
    }
  }
}

}  // namespace nucleate
