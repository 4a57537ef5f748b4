#include "runtime/print.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/unicode.h"

namespace rosetta {
namespace {

constexpr std::int64_t kGap = -1;  // stands for the rows or columns that are left out
constexpr std::int64_t kMostRows = 24;
constexpr std::int64_t kRowsAtEachEnd = 5;
constexpr std::int64_t kMostColumns = 64;

using Column = std::vector<std::string>;  // its heading, then a cell per row

std::vector<std::int64_t> both_ends(std::int64_t count, std::int64_t at_each_end) {
  std::vector<std::int64_t> shown;
  for (std::int64_t i = 0; i < count; ++i) {
    if (i == at_each_end && count > 2 * at_each_end + 1) {
      shown.push_back(kGap);
      i = count - at_each_end;
    }
    shown.push_back(i);
  }
  return shown;
}

int widest(const Column& column) {
  int width = 0;
  for (const std::string& cell : column) width = std::max(width, unicode::width(cell));
  return width;
}

std::string spaces(int count) { return std::string(static_cast<std::size_t>(std::max(count, 0)), ' '); }

// Pads the numbers below the heading so that, set flush right, their points line up.
void align_points(Column& column) {
  const auto tail = [](const std::string& cell) {
    return unicode::width(cell.substr(std::min(cell.find_first_of(".e"), cell.size())));
  };
  int longest = 0;
  for (std::size_t row = 1; row < column.size(); ++row) longest = std::max(longest, tail(column[row]));
  for (std::size_t row = 1; row < column.size(); ++row) column[row] += spaces(longest - tail(column[row]));
}

// The last axis runs across; the others run down, each in a column of its coordinates.
class Table {
 public:
  Table(const NamedArray& value, int digits)
      : value_(value),
        digits_(digits),
        across_(value.array.shape().back()),
        rows_(shown_rows(value.array.count() / across_)) {}

  [[nodiscard]] std::string fitted(int width) const {
    for (std::int64_t at_each_end = kMostColumns / 2;; --at_each_end) {
      std::vector<Column> columns = coordinate_columns();
      for (const std::int64_t index : both_ends(across_, at_each_end))
        columns.push_back(element_column(index));
      int needed = 0;
      for (const Column& column : columns) needed += kGutter + widest(column);
      if (needed <= width || at_each_end == 1) return render(columns);
    }
  }

 private:
  static constexpr int kGutter = 2;

  static std::vector<std::int64_t> shown_rows(std::int64_t count) {
    return both_ends(count, count <= kMostRows ? count : kRowsAtEachEnd);
  }

  // The innermost of these also names the axis that runs across: `i \ k`.
  [[nodiscard]] std::vector<Column> coordinate_columns() const {
    const std::vector<Dimension>& dimensions = value_.dimensions;
    if (dimensions.size() == 1) return {{dimensions.front().name, ""}};
    const std::vector<std::int64_t> strides = dense_strides(value_.array.shape());
    std::vector<Column> columns;
    for (std::size_t d = 0; d + 1 < dimensions.size(); ++d) {
      Column& column = columns.emplace_back(1, dimensions[d].name);
      std::int64_t above = kGap;
      for (const std::int64_t row : rows_) {
        const std::int64_t slice = row == kGap ? kGap : row * across_ / strides[d];
        if (row == kGap) {
          column.emplace_back("⋮");
        } else {
          column.push_back(
              slice == above ? "" : format_coordinate(dimensions[d], slice % value_.array.shape()[d]));
        }
        above = slice;
      }
    }
    columns.back().front() += " \\ " + dimensions.back().name;
    return columns;
  }

  [[nodiscard]] Column element_column(std::int64_t index) const {
    Column column = {index == kGap ? "…" : format_coordinate(value_.dimensions.back(), index)};
    for (const std::int64_t row : rows_) {
      if (row == kGap || index == kGap) {
        column.emplace_back(row != kGap ? "…" : index != kGap ? "⋮" : "⋱");
      } else {
        column.push_back(format_element(value_.array, row * across_ + index, digits_));
      }
    }
    align_points(column);
    return column;
  }

  [[nodiscard]] std::string render(const std::vector<Column>& columns) const {
    std::vector<std::string> lines(rows_.size() + 1);
    for (const Column& column : columns) {
      const int width = widest(column);
      for (std::size_t row = 0; row < lines.size(); ++row) {
        lines[row] += spaces(kGutter + width - unicode::width(column[row])) + column[row];
      }
    }
    std::string text;
    for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    return text;
  }

  const NamedArray& value_;
  int digits_;
  std::int64_t across_;
  std::vector<std::int64_t> rows_;
};

// A scalar or an unnamed vector, as it would be typed.
std::string format_line(const Array& array, int width, int digits) {
  for (std::int64_t at_each_end = kMostColumns / 2;; --at_each_end) {
    std::vector<std::string> cells;
    for (const std::int64_t index : both_ends(array.count(), at_each_end)) {
      cells.push_back(index == kGap ? "…" : format_element(array, index, digits));
    }
    std::string line = fmt::to_string(fmt::join(cells, " "));
    if (unicode::width(line) <= width || at_each_end == 1) return line;
  }
}

std::string with_high_minus(std::string number) {
  return number.starts_with('-') ? number.replace(0, 1, "¯") : number;
}

}  // namespace

std::string format_real(double value, int digits) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "∞" : "¯∞";
  const std::string text = with_high_minus(fmt::format("{:.{}g}", value == 0 ? 0.0 : value, digits));
  const std::size_t e = text.find('e');
  if (e == std::string::npos) return text;
  return text.substr(0, e + 1) + with_high_minus(std::to_string(std::stoi(text.substr(e + 1))));
}

std::string format_element(const Array& array, std::int64_t index, int digits) {
  return is_whole(array.dtype()) ? with_high_minus(std::to_string(array.whole_at(index)))
                                 : format_real(array.real_at(index), digits);
}

std::string format_exactly(const Array& array, std::int64_t index) {
  if (is_whole(array.dtype())) return std::to_string(array.whole_at(index));
  const double value = array.real_at(index);
  if (std::isnan(value)) return "nan";
  const std::string text = fmt::to_string(value);
  return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

std::string format_coordinate(const Dimension& dimension, std::int64_t index) {
  return dimension.labels.empty() ? std::to_string(index) : dimension.labels.at(index);
}

std::string format_table(const NamedArray& value, int width, int digits) {
  const std::vector<Dimension>& dimensions = value.dimensions;
  if (dimensions.empty() || (dimensions.size() == 1 && dimensions.front().name == kUnnamedAxis)) {
    const std::string start = value.name.empty() ? "" : value.name + " ← ";
    return start + format_line(value.array, width - unicode::width(start), digits) + '\n';
  }
  std::vector<std::string> axes;
  for (std::size_t d = 0; d < dimensions.size(); ++d) {
    axes.push_back(fmt::format("{}={}", dimensions[d].name, value.array.shape().at(d)));
  }
  return fmt::format("{}[{}]\n{}", value.name.empty() ? "" : value.name + " : ", fmt::join(axes, ", "),
                     Table(value, digits).fitted(width));
}

}  // namespace rosetta
