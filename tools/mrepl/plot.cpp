#include "tools/mrepl/plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <span>

#include "base/error.h"
#include "base/unicode.h"
#include "runtime/print.h"
#include "tools/mrepl/columns.h"

namespace rosetta::repl {
namespace {

constexpr int kWidest = 80;
constexpr int kLineRows = 10;
constexpr int kScatterRows = 16;
constexpr int kLossRows = 5;
constexpr int kLossWidth = 60;
constexpr std::int64_t kMostHeatRows = 32;
constexpr std::string_view kShades[] = {" ", "░", "▒", "▓", "█"};
constexpr std::string_view kNotFinite = "×";

// Of the finite values alone.
struct Range {
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();
  std::int64_t left_out = 0;

  explicit Range(const Array& values) {
    for (std::int64_t at = 0, count = values.count(); at < count; ++at) {
      const double value = values.real_at(at);
      if (!std::isfinite(value)) {
        ++left_out;
        continue;
      }
      least = std::min(least, value);
      most = std::max(most, value);
    }
  }

  // From 0 to `top`. Halved, so that nothing overflows.
  [[nodiscard]] int level(double value, int top) const {
    const double extent = most / 2 - least / 2;
    const double share = extent > 0 ? (value / 2 - least / 2) / extent : 0.5;
    return static_cast<int>(std::lround(std::clamp(share, 0.0, 1.0) * top));
  }
};

std::string flush_right(std::string_view text, int width) {
  return padded("", width - unicode::width(text)) + std::string(text);
}

// The rule under a picture, and below it `0    name    99`.
std::string bottom_axis(int margin, int columns, const std::string& first, const std::string& name,
                        const std::string& last) {
  const std::string left = padded(first + ' ', (columns - unicode::width(name)) / 2) + name + ' ';
  return fmt::format("{0} └{1}\n{0}  {2}{3}\n", padded("", margin),
                     unicode::encode(std::u32string(columns, U'─')), left,
                     flush_right(last, columns - unicode::width(left)));
}

std::string bottom_axis(int margin, int columns, const Dimension& axis, std::int64_t size) {
  return bottom_axis(margin, columns, format_coordinate(axis, 0), axis.name == kUnnamedAxis ? "" : axis.name,
                     format_coordinate(axis, size - 1));
}

// Each character is a Braille pattern, two dots wide and four high.
class DotCanvas {
 public:
  DotCanvas(int columns, int rows) : rows_(rows, std::u32string(columns, kBlank)) {}

  // `y` counts up from the bottom.
  void set(int x, int y) {
    constexpr char32_t kDots[4][2] = {{0x40, 0x80}, {0x04, 0x20}, {0x02, 0x10}, {0x01, 0x08}};
    rows_[rows_.size() - 1 - y / 4][x / 2] |= kDots[y % 4][x % 2];
  }

  void line(int from_x, int from_y, int x, int y) {
    const int steps = std::max({x - from_x, std::abs(y - from_y), 1});
    const auto between = [&](int from, int to, int step) {
      return static_cast<int>(std::lround(std::lerp(from, to, 1.0 * step / steps)));
    };
    for (int step = 0; step <= steps; ++step) set(between(from_x, x, step), between(from_y, y, step));
  }

  [[nodiscard]] std::string row(int index) const {
    std::u32string cells = rows_[index].substr(0, rows_[index].find_last_not_of(kBlank) + 1);
    std::ranges::replace(cells, kBlank, U' ');
    return unicode::encode(cells);
  }

 private:
  static constexpr char32_t kBlank = U'\u2800';
  std::vector<std::u32string> rows_;
};

// A canvas as wide as fits beside the ends of a range, which stand at its top and bottom.
struct Frame {
  std::string top;
  std::string bottom;
  int rows;
  int margin;
  int columns;
  DotCanvas canvas;

  Frame(const Range& range, int width, int height)
      : top(format_real(range.most)),
        bottom(format_real(range.least)),
        rows(height),
        margin(std::max(unicode::width(top), unicode::width(bottom))),
        columns(std::max(1, width - margin - 3)),
        canvas(columns, rows) {}

  [[nodiscard]] std::string text() const {
    std::string lines;
    for (int row = 0; row < rows; ++row) {
      const std::string label = row == 0 ? top : row == rows - 1 ? bottom : "";
      lines +=
          fmt::format("{} {}{}\n", flush_right(label, margin), label.empty() ? "│" : "┤", canvas.row(row));
    }
    return lines;
  }
};

// `values` are spread evenly over the `size` coordinates of the axis.
std::string line_plot(const Array& values, const Dimension& axis, std::int64_t size, int width, int rows) {
  const Range range(values);
  const std::int64_t count = values.count();
  if (range.left_out == count) return "no value is finite\n";

  Frame frame(range, width, rows);
  int last_x = -1;
  int last_y = 0;
  for (std::int64_t at = 0; at < count; ++at) {
    if (!std::isfinite(values.real_at(at))) {
      last_x = -1;
      continue;
    }
    const auto x = static_cast<int>(at * (2 * frame.columns - 1) / std::max<std::int64_t>(count - 1, 1));
    const int y = range.level(values.real_at(at), 4 * rows - 1);
    frame.canvas.line(last_x < 0 ? x : last_x, last_x < 0 ? y : last_y, x, y);
    last_x = x;
    last_y = y;
  }

  const std::string text = frame.text() + bottom_axis(frame.margin, frame.columns, axis, size);
  return range.left_out == 0 ? text : text + "gaps are values that are not finite\n";
}

// The coordinates that one of `shares` equal shares of an axis stands for.
struct Share {
  std::int64_t begin;
  std::int64_t end;

  Share(std::int64_t index, std::int64_t shares, std::int64_t size)
      : begin(index * size / shares), end((index + 1) * size / shares) {}
};

double mean_of(const Array& matrix, Share rows, Share columns) {
  const auto count = static_cast<double>((rows.end - rows.begin) * (columns.end - columns.begin));
  double mean = 0;
  for (std::int64_t row = rows.begin; row < rows.end; ++row) {
    for (std::int64_t column = columns.begin; column < columns.end; ++column) {
      mean += matrix.real_at(row * matrix.shape()[1] + column) / count;
    }
  }
  return mean;
}

std::string heat_map(const NamedArray& value, int width) {
  const std::vector<std::int64_t>& shape = value.array.shape();
  const std::int64_t rows = std::min(shape[0], kMostHeatRows);
  std::vector<std::string> labels;
  int margin = unicode::width(value.dimensions[0].name);
  for (std::int64_t row = 0; row < rows; ++row) {
    labels.push_back(format_coordinate(value.dimensions[0], Share(row, rows, shape[0]).begin));
    margin = std::max(margin, unicode::width(labels.back()));
  }
  const std::int64_t room = std::max(1, width - margin - 3);
  const std::int64_t columns = std::min(shape[1], room);
  const int cell_width = 2 * columns <= room ? 2 : 1;  // two characters are about square

  Array means(DType::F64, {rows, columns});
  const std::span<double> cells = means.elements<double>();
  for (std::int64_t at = 0; at < rows * columns; ++at) {
    cells[at] = mean_of(value.array, {at / columns, rows, shape[0]}, {at % columns, columns, shape[1]});
  }
  const Range range(means);
  if (range.left_out == rows * columns) return "no value is finite\n";

  std::string text = flush_right(value.dimensions[0].name, margin) + '\n';
  for (std::int64_t row = 0; row < rows; ++row) {
    text += flush_right(labels[row], margin) + " │";
    for (const double cell : cells.subspan(row * columns, columns)) {
      const std::string_view shade =
          std::isfinite(cell) ? kShades[range.level(cell, std::size(kShades) - 1)] : kNotFinite;
      for (int copy = 0; copy < cell_width; ++copy) text += shade;
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  text += bottom_axis(margin, static_cast<int>(columns) * cell_width, value.dimensions[1], shape[1]);
  return text + fmt::format("{} [{}] {}{}{}\n", format_real(range.least), fmt::join(kShades, ""),
                            format_real(range.most),
                            rows * columns < value.array.count() ? ", as means of blocks" : "",
                            range.left_out > 0 ? fmt::format("; {} is not finite", kNotFinite) : "");
}

std::string axes_of(const NamedArray& value) {
  std::vector<std::string> axes;
  for (std::size_t d = 0; d < value.dimensions.size(); ++d)
    axes.push_back(fmt::format("{}={}", value.dimensions[d].name, value.array.shape()[d]));
  return fmt::format("`{}` has [{}]", value.name, fmt::join(axes, ", "));
}

// How far a step along each of x's dimensions moves in y. An unnamed vector goes with any of its length.
std::vector<std::int64_t> matching_strides(const NamedArray& x, const NamedArray& y) {
  const std::size_t rank = x.dimensions.size();
  const std::vector<std::int64_t> own = dense_strides(y.array.shape());
  std::vector<std::int64_t> strides;
  for (std::size_t d = 0; d < rank && y.dimensions.size() == rank; ++d) {
    const std::string& name = x.dimensions[d].name;
    const bool is_unnamed = name == kUnnamedAxis || y.dimensions[d].name == kUnnamedAxis;
    const std::size_t other =
        is_unnamed ? d : std::ranges::find(y.dimensions, name, &Dimension::name) - y.dimensions.begin();
    if (other < rank && y.array.shape()[other] == x.array.shape()[d]) strides.push_back(own[other]);
  }
  if (strides.size() == rank && y.dimensions.size() == rank) return strides;
  throw Error("command", fmt::format("a scatter needs the same axes on both sides, but {} and {}", axes_of(x),
                                     axes_of(y)));
}

}  // namespace

std::string scatter(const NamedArray& x, const NamedArray& y, int width) {
  const std::vector<std::int64_t> strides = matching_strides(x, y);
  const Range across(x.array);
  const Range up(y.array);
  Frame frame(up, std::min(width, kWidest), kScatterRows);
  const std::int64_t count = x.array.count();
  std::int64_t drawn = 0;
  for (std::int64_t at = 0; at < count; ++at) {
    std::int64_t partner = 0;
    std::int64_t rest = at;
    for (std::size_t d = strides.size(); d-- > 0; rest /= x.array.shape()[d])
      partner += rest % x.array.shape()[d] * strides[d];
    if (!std::isfinite(x.array.real_at(at)) || !std::isfinite(y.array.real_at(partner))) continue;
    frame.canvas.set(across.level(x.array.real_at(at), 2 * frame.columns - 1),
                     up.level(y.array.real_at(partner), 4 * frame.rows - 1));
    ++drawn;
  }
  if (drawn == 0) return "no point is finite\n";
  return y.name + '\n' + frame.text() +
         bottom_axis(frame.margin, frame.columns, format_real(across.least), x.name,
                     format_real(across.most)) +
         (drawn == count ? "" : fmt::format("not finite: {} of {} points\n", count - drawn, count));
}

std::string plot(const NamedArray& value, int width) {
  width = std::min(width, kWidest);
  const std::size_t axes = value.dimensions.size();
  if (axes == 1) return line_plot(value.array, value.dimensions[0], value.array.count(), width, kLineRows);
  if (axes == 2) return heat_map(value, width);
  throw Error(
      "command",
      fmt::format("`:plot` draws one axis or two, but this value has {}{}", axes,
                  axes > 2 ? fmt::format("; pick a slice, as in `X[{}=0]`", value.dimensions[0].name) : ""));
}

void LossCurves::add(const driver::TracePoint& point) {
  auto curve = std::ranges::find(curves_, point.effect, [](const Curve& other) { return other.last.effect; });
  if (curve == curves_.end()) curve = curves_.insert(curve, {.first_loss = point.loss});
  curve->losses.add(point.loss);
  curve->last = point;
}

std::string LossCurves::plot(int width) const {
  std::string text;
  for (const Curve& curve : curves_) {
    Array losses(DType::F64, {std::ssize(curve.losses.means())});
    std::ranges::copy(curve.losses.means(), losses.elements<double>().begin());
    text += fmt::format("loss {} → {}\n", format_real(curve.first_loss), format_real(curve.last.loss));
    text += line_plot(losses, {curve.last.loop}, curve.last.step + 1, std::min(width, kLossWidth), kLossRows);
  }
  return text;
}

}  // namespace rosetta::repl
