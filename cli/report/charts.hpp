// Charts as inline SVG.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace nucleate::cli {

/// The user's text as HTML that shows just that.
std::string escaped(std::string_view text);
std::string colour_of(std::size_t cluster);

struct Point {
  double x;
  double y;
  std::size_t cluster = 0;
};

struct Axes {
  std::string x;
  std::string y;
};

/// Each cluster's number is written at its middle.
std::string scatter_chart(std::span<const Point> points, const Axes& axes, bool keeps_shape);
/// For whole numbers along x. Points without a value are left out.
std::string line_chart(std::span<const Point> points, const Axes& axes,
                       std::optional<double> marked = {});

}  // namespace nucleate::cli
