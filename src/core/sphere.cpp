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

/// For a tangent from 0 to 1. Halves the angle until the series is short.
double arctangent(double tangent) {
  double times = 1;
  for (; tangent > 0.1; times *= 2) tangent /= 1 + std::sqrt(1 + tangent * tangent);
  double sum = 0;
  for (int n = 17; n > 0; n -= 2) sum = 1.0 / n - sum * (tangent * tangent);
  return times * tangent * sum;
}

}  // namespace

UnitVector unit_vector(double latitude, double longitude) {
  const Direction up = direction_of(latitude);
  const Direction around = direction_of(longitude);
  return {up.cosine * around.cosine, up.cosine * around.sine, up.sine};
}

double angle_between(const double* a, const double* b) {
  double apart = 0;
  double together = 0;
  for (int i = 0; i < 3; ++i) {
    apart += (a[i] - b[i]) * (a[i] - b[i]);
    together += (a[i] + b[i]) * (a[i] + b[i]);
  }
  const double angle =
      2 * arctangent(std::sqrt(std::min(apart, together) / std::max(apart, together)));
  return apart <= together ? angle : std::numbers::pi - angle;
}

}  // namespace nucleate
