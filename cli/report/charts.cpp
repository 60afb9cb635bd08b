#include "report/charts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <map>
#include <vector>

#include "io/quote.hpp"

namespace nucleate::cli {
namespace {

/// From values to pixels, along one axis.
struct Scale {
  double low;
  double high;
  double first_pixel;
  double last_pixel;

  static Scale around(std::span<const Point> points, double Point::* axis, double first_pixel,
                      double last_pixel) {
    const auto [least, most] = std::ranges::minmax(points, {}, axis);
    const double range = most.*axis - least.*axis;
    const double margin = range > 1e-9 * std::abs(most.*axis) && range > 1e-300
                              ? range / 25
                              : std::max(std::abs(most.*axis) / 25, 1.0);
    return {least.*axis - margin, most.*axis + margin, first_pixel, last_pixel};
  }

  double operator()(double value) const {
    return std::lerp(first_pixel, last_pixel, (value - low) / (high - low));
  }
  double per_pixel() const { return (high - low) / std::abs(last_pixel - first_pixel); }
  void widen_to(double value_per_pixel) {
    const double more = (high - low) * (value_per_pixel / per_pixel() - 1) / 2;
    low -= more;
    high += more;
  }

  std::vector<double> ticks(double least_step) const {
    double step = std::pow(10, std::floor(std::log10((high - low) / 3)));
    step = std::max(step * ((high - low) / step > 15  ? 5
                            : (high - low) / step > 7 ? 2
                                                      : 1),
                    least_step);
    std::vector<double> values;
    for (int i = 0; i < 12 && (std::ceil(low / step) + i) * step <= high; ++i)
      values.push_back((std::ceil(low / step) + i) * step);
    return values;
  }
};

struct Frame {
  int width;
  int height;
  Scale x;
  Scale y;

  Frame(std::span<const Point> points, int width, int height)
      : width(width),
        height(height),
        x(Scale::around(points, &Point::x, 84, width - 14)),
        y(Scale::around(points, &Point::y, height - 44, 8)) {}

  std::string around(const std::string& marks, const Axes& axes, double least_x_step) const {
    std::string svg =
        std::format(R"(<svg role="img" aria-label="{} against {}" viewBox="0 0 {} {}" width="{}">)",
                    escaped(axes.y), escaped(axes.x), width, height, width);
    for (const double tick : x.ticks(least_x_step)) {
      svg += std::format(
          R"(<path class="grid" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{3}">{4:.6g}</text>)",
          x(tick), y.first_pixel, y.last_pixel, y.first_pixel + 16, tick);
    }
    for (const double tick : y.ticks(0)) {
      svg += std::format(
          R"(<path class="grid" d="M{1} {0:.1f}H{2}"/><text class="end" x="{3}" y="{0:.1f}" dy="4">{4:.6g}</text>)",
          y(tick), x.first_pixel, x.last_pixel, x.first_pixel - 5, tick);
    }
    return svg + marks +
           std::format(
               R"svg(<text x="{}" y="{}">{}</text><text transform="translate(11 {})rotate(-90)">{}</text></svg>)svg",
               (x.first_pixel + x.last_pixel) / 2, height - 6, escaped(axes.x), y.first_pixel / 2,
               escaped(axes.y));
  }
};

}  // namespace

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : io::printable(text)) {
    html +=
        !std::string_view("<>&\"'").contains(c) ? std::string(1, c) : std::format("&#{};", int{c});
  }
  return html;
}

std::string colour_of(std::size_t cluster) {
  // Okabe and Ito's, which colour-blind readers can tell apart; then steps of the golden angle.
  constexpr std::array kFirst{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"};
  return cluster < kFirst.size()
             ? kFirst[cluster]
             : std::format("hsl({} 55% {}%)", cluster * 137 % 360, 34 + cluster % 3 * 13);
}

std::string scatter_chart(std::span<const Point> points, const Axes& axes, bool keeps_shape) {
  Frame frame(points, 860, 500);
  const double per_pixel = std::max(frame.x.per_pixel(), frame.y.per_pixel());
  for (Scale* scale : {&frame.x, &frame.y})
    scale->widen_to(keeps_shape ? per_pixel : scale->per_pixel());
  std::map<std::size_t, std::vector<Point>> clusters;
  for (const Point& point : points)
    clusters[point.cluster].push_back({frame.x(point.x), frame.y(point.y)});
  std::string marks;
  std::string numbers;
  for (const auto& [cluster, own] : clusters) {
    marks += std::format(R"(<g fill="{}" fill-opacity=".7"><title>Cluster {}</title>)",
                         colour_of(cluster), cluster);
    Point middle{};
    for (const Point& point : own) {
      marks += std::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.2"/>)", point.x, point.y);
      middle = {middle.x + point.x / static_cast<double>(own.size()),
                middle.y + point.y / static_cast<double>(own.size())};
    }
    marks += "</g>";
    numbers += std::format(R"(<text class="number" x="{:.1f}" y="{:.1f}" dy="5">{}</text>)",
                           middle.x, middle.y, cluster);
  }
  return frame.around(marks + (clusters.size() <= 50 ? numbers : ""), axes, 0);
}

std::string line_chart(std::span<const Point> points, const Axes& axes,
                       std::optional<double> marked) {
  std::vector<Point> known(points.begin(), points.end());
  std::erase_if(known, [](const Point& point) { return !std::isfinite(point.y); });
  if (known.empty()) return "";
  const Frame frame(known, 430, 240);
  std::string line;
  std::string dots;
  for (const Point& point : known) {
    line += std::format("{:.1f},{:.1f} ", frame.x(point.x), frame.y(point.y));
    if (known.size() > 40 && point.x != marked) continue;
    dots += std::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}"/>)", frame.x(point.x),
                        frame.y(point.y), point.x == marked ? 6 : 3,
                        colour_of(point.x == marked ? 5 : 0));
  }
  return frame.around(std::format(R"(<polyline points="{}"/>{})", line, dots), axes, 1);
}

}  // namespace nucleate::cli
