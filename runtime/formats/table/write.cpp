#include "runtime/formats/table/write.h"

#include <csv.h>
#include <fmt/format.h>

#include <string>

#include "base/error.h"
#include "runtime/print.h"

namespace rosetta::formats {
namespace {

std::string heading_cell(std::string text) {
  // A spreadsheet runs a cell that starts with one of these as a formula, unless an apostrophe goes first.
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\t\r\n\"") == std::string::npos) return text;
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

void write_matrix(std::ostream& out, const Array& matrix, char separator) {
  const std::int64_t count = matrix.count();
  for (std::int64_t i = 0; i < count; ++i) {
    out << format_exactly(matrix, i) << ((i + 1) % matrix.shape().back() == 0 ? '\n' : separator);
  }
}

void write_columns(std::ostream& out, std::span<const NamedArray> columns, char separator) {
  const auto after = [&](const NamedArray& column) { return &column == &columns.back() ? '\n' : separator; };
  const std::int64_t rows = columns.front().array.count();
  for (const NamedArray& column : columns) {
    if (column.array.count() != rows) {
      throw Error("file-write",
                  fmt::format("columns must be equally long, but `{}` has {} elements and `{}` has {}",
                              columns.front().name, rows, column.name, column.array.count()));
    }
    out << heading_cell(column.name) << after(column);
  }
  for (std::int64_t row = 0; row < rows; ++row) {
    for (const NamedArray& column : columns) out << format_exactly(column.array, row) << after(column);
  }
}

}  // namespace

void check_tabular(std::span<const NamedArray> arrays) {
  for (const NamedArray& value : arrays) {
    if (value.dimensions.size() > (arrays.size() == 1 ? 2 : 1)) {
      throw Error(
          "file-write",
          fmt::format("a table holds one matrix, or vectors, but `{}` has {} axes; use .safetensors or .npz",
                      value.name, value.dimensions.size()));
    }
  }
}

void write_table(std::ostream& out, std::span<const NamedArray> arrays, char separator) {
  if (arrays.front().dimensions.size() == 2) return write_matrix(out, arrays.front().array, separator);
  write_columns(out, arrays, separator);
}

}  // namespace rosetta::formats
