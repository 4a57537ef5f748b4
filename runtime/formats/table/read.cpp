#include "runtime/formats/table/read.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cstdlib>
#include <type_traits>

#include "base/unicode.h"
#include "runtime/formats/assemble.h"
#include "runtime/formats/table/labels.h"
#include "runtime/formats/table/layout.h"
#include "runtime/formats/table/numeral.h"
#include "runtime/formats/table/rows.h"
#include "runtime/formats/text.h"

namespace rosetta::formats {
namespace {

// Unlike from_chars, this rounds what is too large or too small, to ∞ or 0.
template <typename T>
T parse_real(const std::string& plain) {
  static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  if constexpr (std::is_same_v<T, float>) {
    return strtof_l(plain.c_str(), nullptr, c_locale);
  } else {
    return strtod_l(plain.c_str(), nullptr, c_locale);
  }
}

// Goes through the data twice: once to learn their size, type and decimal mark, and once to store them.
class TableReader {
 public:
  TableReader(const InputFile& file, const LoadRequest& request)
      : file_(file), request_(request), layout_(find_layout(file, request)), labels_(request.label_axis) {}

  Array read() {
    for_each_row([&](const Row& row) { survey(row); });
    mark_ = decimal_mark();
    const Array result(whole_ ? DType::I64 : request_.real, shape());
    visit_dtype(result.dtype(), [&]<typename T>(T) { fill(result.elements<T>()); });
    return result;
  }

 private:
  void for_each_row(const std::function<void(const Row&)>& visit) const {
    read_rows(file_, layout_.separator, [&](const Row& row) {
      const bool is_blank = row.end() == 0 && layout_.filled_end > 1;
      if (row.number < layout_.first_row || is_blank) return true;
      check_width(row);
      visit(row);
      return true;
    });
  }

  void check_width(const Row& row) const {
    if (row.cells.size() < layout_.least_cells) {
      throw bad_cell(
          row, row.cells.size(),
          fmt::format("is missing: the row has {} of {} cells", row.cells.size(), layout_.least_cells));
    }
    const bool overhangs = row.end() > layout_.filled_end;
    if (overhangs || row.begin() < layout_.filled_begin) {
      const std::size_t column = overhangs ? row.end() - 1 : row.begin();
      throw bad_cell(row, column,
                     fmt::format("holds {}, outside the table's {} columns; is a cell empty in the first "
                                 "row, or a separator not in quotes?",
                                 in_quotes(row.cells[column]), layout_.filled_end - layout_.filled_begin));
    }
  }

  // Beside a column of labels there may be columns of numbers, which the first row tells apart. If it holds
  // no label, the blame goes to its cells that are not numbers, or failing those, to all.
  void find_label_columns(const Row& first) {
    holds_labels_.resize(layout_.columns.size());
    if (!request_.label_axis) return;
    const auto mark = [&](auto is_label) {
      for (std::size_t i = 0; i < holds_labels_.size(); ++i) {
        holds_labels_[i] = is_label(filled_cell(first, layout_.columns[i]));
      }
      return std::ranges::count(holds_labels_, true) > 0;
    };
    if (mark([&](const std::string& cell) { return labels_.find(cell).has_value(); })) return;
    if (!mark([](const std::string& cell) { return !parse_numeral(cell); })) holds_labels_.flip();
  }

  void survey(const Row& row) {
    if (rows_++ == 0) find_label_columns(row);
    for (std::size_t i = 0; i < layout_.columns.size(); ++i) {
      if (holds_labels_[i]) continue;
      const Numeral numeral = numeral_at(row, layout_.columns[i]);
      whole_ &= numeral.whole;
      evidence_.add(numeral);
    }
  }

  // If the columns that are loaded leave it in doubt, the others may settle it.
  [[nodiscard]] char decimal_mark() const {
    if (evidence_.proven() != 0) return evidence_.proven();
    const char usual = layout_.separator == ';' ? ',' : '.';
    if (!evidence_.has_doubts()) return usual;
    bool shows_usual = false;
    char unusual = 0;
    for_each_row([&](const Row& row) {
      for (const std::string& cell : row.cells) {
        const std::optional<Numeral> numeral = parse_numeral(cell);
        if (!numeral || numeral->doubtful || numeral->mark == 0) continue;
        if (numeral->mark == usual) {
          shows_usual = true;
        } else {
          unusual = numeral->mark;
        }
      }
    });
    return shows_usual || unusual == 0 ? usual : unusual;
  }

  [[nodiscard]] std::vector<std::int64_t> shape() const {
    const auto columns = static_cast<std::int64_t>(layout_.columns.size());
    const std::size_t rank = request_.axes.size();
    if (rank == 2) return {rows_, columns};
    if (rank == 1 && (rows_ == 1 || columns == 1)) return {rows_ * columns};
    if (rank == 0 && rows_ * columns == 1) return {};
    throw Error(
        "file-shape",
        fmt::format("it has {} rows of {} columns, but is declared {}; declare two axes, or name one column",
                    rows_, columns, bracketed_names(request_.axes)));
  }

  template <typename T>
  void fill(std::span<T> elements) const {
    for_each_row([&](const Row& row) {
      if (elements.empty()) throw malformed("it changed while it was read");
      for (std::size_t i = 0; i < layout_.columns.size(); ++i) {
        const std::size_t column = layout_.columns[i];
        elements[i] =
            holds_labels_[i] ? static_cast<T>(coordinate_at(row, column)) : number_at<T>(row, column);
      }
      elements = elements.subspan(layout_.columns.size());
    });
    if (!elements.empty()) throw malformed("it changed while it was read");
  }

  template <typename T>
  [[nodiscard]] T number_at(const Row& row, std::size_t column) const {
    const std::string plain = plain_at(row, column);
    T value{};
    if (std::from_chars(plain.data(), plain.data() + plain.size(), value).ec == std::errc{}) return value;
    if constexpr (std::is_floating_point_v<T>) {
      return parse_real<T>(plain);
    } else {
      throw bad_cell(row, column,
                     fmt::format("holds {}, which is too large for a whole number", in_quotes(plain)));
    }
  }

  // The cell's number as C reads it, under the table's decimal mark.
  [[nodiscard]] std::string plain_at(const Row& row, std::size_t column) const {
    Numeral numeral = numeral_at(row, column);
    if (numeral.mark == 0 || numeral.mark == mark_) return std::move(numeral.plain);
    if (numeral.doubtful && evidence_.grouped()) {
      std::erase(numeral.plain, '.');
      return std::move(numeral.plain);
    }
    const char* fault = numeral.doubtful
                            ? "which may have decimals or thousands; save it with no thousands separators, "
                              "and with semicolons between cells only if commas are decimal"
                            : "but other numbers have another decimal mark; use one throughout";
    throw bad_cell(row, column, fmt::format("holds {}, {}", in_quotes(row.cells[column]), fault));
  }

  [[nodiscard]] Numeral numeral_at(const Row& row, std::size_t column) const {
    const std::string& cell = filled_cell(row, column);
    if (std::optional<Numeral> numeral = parse_numeral(cell)) return std::move(*numeral);
    const bool may_be_heading = rows_ == 1 && request_.texts.empty() && layout_.columns.size() == 1;
    throw bad_cell(row, column,
                   fmt::format("holds {}, which is not a number{}", in_quotes(cell),
                               may_be_heading ? "; if it is the heading, give it after the path" : ""));
  }

  [[nodiscard]] std::int64_t coordinate_at(const Row& row, std::size_t column) const {
    const std::string& cell = filled_cell(row, column);
    if (const std::optional<std::int64_t> coordinate = labels_.find(cell)) return *coordinate;
    if (unicode::find_invalid(cell))
      throw bad_cell(row, column, "is not UTF-8 text; save the file as CSV UTF-8");
    const DeclaredAxis& axis = request_.label_axis.value();
    throw bad_cell(row, column,
                   fmt::format("holds {}, which is no label of the axis {}; its labels are {}",
                               in_quotes(cell), axis.name, listed(axis.labels)));
  }

  [[nodiscard]] const std::string& filled_cell(const Row& row, std::size_t column) const {
    if (column >= row.cells.size() || row.cells[column].empty()) throw bad_cell(row, column, "is empty");
    return row.cells[column];
  }

  [[nodiscard]] Error bad_cell(const Row& row, std::size_t column, std::string_view fault) const {
    const bool headed = column < layout_.headings.size() && !layout_.headings[column].empty();
    const std::string heading = headed ? fmt::format(" ({})", in_quotes(layout_.headings[column])) : "";
    return Error("file-cell", fmt::format("row {}, column {}{} {}", row.number, column + 1, heading, fault));
  }

  const InputFile& file_;
  const LoadRequest& request_;
  TableLayout layout_;
  LabelIndex labels_;
  std::vector<bool> holds_labels_;  // per column that is loaded
  std::int64_t rows_ = 0;
  bool whole_ = true;
  MarkEvidence evidence_;
  char mark_ = '.';
};

}  // namespace

Array read_table(const InputFile& file, const LoadRequest& request) {
  return TableReader(file, request).read();
}

}  // namespace rosetta::formats
