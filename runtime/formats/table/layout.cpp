#include "runtime/formats/table/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "base/unicode.h"
#include "runtime/formats/table/labels.h"
#include "runtime/formats/table/numeral.h"
#include "runtime/formats/table/rows.h"
#include "runtime/formats/text.h"

namespace rosetta::formats {
namespace {

// One of the first rows, with its cells sorted into kinds.
struct SampledRow : Row {
  std::size_t filled = 0;
  std::size_t numbers = 0;  // finite ones: `inf` and `nan` could be headings
  std::size_t labels = 0;
  std::size_t texts = 0;

  [[nodiscard]] bool is_data() const { return texts == 0; }
  [[nodiscard]] bool could_be_header() const { return numbers == 0 && texts > 0; }
};

// The start of the file, read with one separator.
struct Reading {
  char separator = ',';
  std::int64_t first_row = 1;
  std::vector<SampledRow> rows;
  std::optional<Error> failure;       // what cut the rows short
  std::size_t width = 0;              // how many cells a row of data usually fills
  std::optional<std::size_t> header;  // the row that has the most of the headings asked for
  std::size_t headings_found = 0;
};

SampledRow classify(const Row& row, const LabelIndex& labels) {
  SampledRow sampled{row};
  for (const std::string& cell : row.cells) {
    if (cell.empty()) continue;
    ++sampled.filled;
    if (const std::optional<Numeral> numeral = parse_numeral(cell)) {
      sampled.numbers += numeral->finite ? 1 : 0;
    } else {
      ++(labels.find(cell) ? sampled.labels : sampled.texts);
    }
  }
  return sampled;
}

std::size_t usual_width(const std::vector<SampledRow>& rows) {
  std::map<std::size_t, std::size_t> counts;
  for (const SampledRow& row : rows) counts[row.filled] += row.could_be_header() ? 0 : 1;
  const auto commonest =
      std::ranges::max_element(counts, {}, [](auto entry) { return std::pair(entry.second, entry.first); });
  return commonest == counts.end() ? 0 : commonest->first;
}

// Finds columns by their headings: as written, or else in any letter case and spacing.
class HeadingIndex {
 public:
  explicit HeadingIndex(const Row& header) {
    for (std::size_t column = 0; column < header.cells.size(); ++column) {
      std::string_view cell = header.cells[column];
      exact_[unicode::nfc(cell)].push_back(column);
      if (column == 0 && cell.starts_with("# ")) cell.remove_prefix(2);  // as numpy.savetxt starts its header
      loose_[folded(cell)].push_back(column);
    }
  }

  [[nodiscard]] std::span<const std::size_t> find(const std::string& heading) const {
    if (const auto exact = exact_.find(unicode::nfc(heading)); exact != exact_.end()) return exact->second;
    if (const auto loose = loose_.find(folded(heading)); loose != loose_.end()) return loose->second;
    return {};
  }

 private:
  std::map<std::string, std::vector<std::size_t>> exact_;
  std::map<std::string, std::vector<std::size_t>> loose_;
};

// The first row with the most of the headings. A title may repeat a heading, but is narrower than the header.
void find_headings(Reading& reading, const std::vector<std::string>& headings) {
  std::pair<std::size_t, bool> best{0, true};
  for (std::size_t i = 0; i < reading.rows.size() && best != std::pair(headings.size(), true); ++i) {
    const SampledRow& row = reading.rows[i];
    const HeadingIndex index(row);
    const std::pair<std::size_t, bool> merit(
        std::ranges::count_if(headings,
                              [&](const std::string& heading) { return !index.find(heading).empty(); }),
        row.filled > 1 || reading.width <= 1);
    if (merit > best) {
      best = merit;
      reading.header = i;
    }
    if (row.is_data() && row.filled >= reading.width) break;  // no header lies below the data
  }
  reading.headings_found = best.first;
}

Reading sample(const InputFile& file, char separator, const LoadRequest& request, const LabelIndex& labels) {
  constexpr std::size_t kMostRows = 200;
  constexpr std::size_t kLeastRows = 4;
  constexpr std::size_t kMostCells = 200'000;
  Reading reading{.separator = separator};
  std::size_t cells = 0;
  try {
    read_rows(file, separator, [&](const Row& row) {
      // Spreadsheets take a first line such as `sep=;` as a hint, not as a row.
      if (row.number == 1 && row.cells.front().starts_with("sep=") && row.cells.front().size() <= 5) {
        reading.first_row = 2;
      }
      if (row.number < reading.first_row || row.end() == 0) return true;
      reading.rows.push_back(classify(row, labels));
      cells += row.cells.size();
      return reading.rows.size() < (cells < kMostCells ? kMostRows : kLeastRows);
    });
  } catch (const Error& error) {
    reading.failure = error;
  }
  reading.width = usual_width(reading.rows);
  find_headings(reading, request.texts);
  return reading;
}

// The right separator splits out the headings, breaks no quotes, and leaves whole numbers and nothing else.
auto merit(const Reading& reading) {
  const auto count = [&](auto holds) { return std::ranges::count_if(reading.rows, holds); };
  return std::tuple(reading.headings_found, reading.header && reading.rows[*reading.header].cells.size() > 1,
                    count([](const SampledRow& row) { return row.is_data(); }),
                    count([](const SampledRow& row) { return row.cells.size() > 1; }), !reading.failure);
}

// With no headings to look for, the header is the first row if that holds no number. It lies further down
// only under titles, which are narrower than the table: any other row of text is data that is missing.
std::optional<std::size_t> guess_header(const Reading& reading) {
  const std::vector<SampledRow>& rows = reading.rows;
  const auto is_title = [&](const SampledRow& row) {
    return row.filled < reading.width && (row.filled == 1 || row.texts > 0);
  };
  const auto below_titles = static_cast<std::size_t>(std::ranges::find_if_not(rows, is_title) - rows.begin());
  if (below_titles < rows.size() && rows[below_titles].could_be_header()) return below_titles;
  if (below_titles > 0 && rows[below_titles - 1].could_be_header()) return below_titles - 1;
  return std::nullopt;
}

// Under one heading, `4,1` may be a decimal comma: a file of one column has no semicolons to show it.
bool may_be_one_column(const Reading& reading) {
  if (reading.separator != ',' || !reading.header || reading.rows[*reading.header].cells.size() != 1)
    return false;
  const std::span data = std::span(reading.rows).subspan(*reading.header + 1);
  return std::ranges::any_of(data, [](const Row& row) { return row.cells.size() == 2; }) &&
         std::ranges::all_of(data, [](const Row& row) {
           return row.cells.size() == 1 ||
                  (row.cells.size() == 2 && parse_numeral(row.cells[0] + ',' + row.cells[1]));
         });
}

Reading choose_reading(const InputFile& file, const LoadRequest& request) {
  const LabelIndex labels(request.label_axis);
  // A tie goes to the earlier, since a comma may well stand inside a cell and a tab hardly does.
  std::vector<Reading> readings;
  for (const char separator : {'\t', ';', ','}) readings.push_back(sample(file, separator, request, labels));
  if (request.texts.empty()) {
    for (Reading& reading : readings) reading.header = guess_header(reading);
  }
  Reading& best =
      *std::ranges::max_element(readings, {}, [&](const Reading& reading) { return merit(reading); });
  if (best.failure) throw Error(*best.failure);
  if (best.rows.empty()) throw Error("file-shape", "it has no rows");
  if (!may_be_one_column(best)) return std::move(best);
  if (request.texts.empty() && request.axes.size() == 2) {
    throw malformed(
        "it is either one column with decimal commas or two columns under a title; give each column a "
        "heading, or declare one axis");
  }
  return std::move(readings.front());
}

Error missing_heading(const Reading& reading, const std::string& heading) {
  const std::optional<std::size_t> header = reading.header ? reading.header : guess_header(reading);
  const std::string missing = fmt::format("it has no column {}", in_quotes(heading));
  if (!header) return Error("file-key", missing + ", nor any header");
  const std::vector<std::string>& cells = reading.rows[*header].cells;
  if (std::ranges::any_of(cells,
                          [](const std::string& cell) { return unicode::find_invalid(cell).has_value(); }))
    return malformed(missing + ", and is not UTF-8 text; save it as CSV UTF-8");
  return Error("file-key", fmt::format("{}; its headings are {}", missing, listed(cells)));
}

std::vector<std::size_t> find_columns(const Reading& reading, const std::vector<std::string>& headings) {
  if (!reading.header) throw missing_heading(reading, headings.front());
  const HeadingIndex index(reading.rows[*reading.header]);
  std::vector<std::size_t> columns;
  for (const std::string& heading : headings) {
    const std::span<const std::size_t> found = index.find(heading);
    if (found.empty()) throw missing_heading(reading, heading);
    if (found.size() > 1) {
      throw Error("file-key", fmt::format("its columns {} and {} are both headed {}; rename one",
                                          found[0] + 1, found[1] + 1, in_quotes(heading)));
    }
    columns.push_back(found.front());
  }
  return columns;
}

// The columns that the header and the first row of data span, without the empty margins beside them.
void take_all_columns(TableLayout& layout, const Row* header, const Row& first) {
  layout.filled_begin = header != nullptr ? std::min(header->begin(), first.begin()) : first.begin();
  layout.filled_end = header != nullptr ? std::max(header->end(), first.end()) : first.end();
  // A header of one cell is a title, but a wider one says how many columns there are.
  if (header != nullptr && header->end() - header->begin() > 1) {
    if (first.begin() < header->begin()) {  // as pandas and R write their row numbers
      throw Error("file-key", fmt::format("its column {} has no heading, so it may hold row numbers or data; "
                                          "name the columns to load, or give it a heading",
                                          first.begin() + 1));
    }
    layout.filled_end = std::min(layout.filled_end, header->cells.size());
  } else if (header != nullptr && first.end() - first.begin() > 1) {
    layout.filled_begin = first.begin();
    layout.headings.clear();
  }
  layout.least_cells = layout.filled_end;
  layout.columns.resize(layout.filled_end - layout.filled_begin);
  std::iota(layout.columns.begin(), layout.columns.end(), layout.filled_begin);
}

}  // namespace

TableLayout find_layout(const InputFile& file, const LoadRequest& request) {
  const Reading reading = choose_reading(file, request);
  const Row* header = reading.header ? &reading.rows[*reading.header] : nullptr;
  const std::span data = std::span(reading.rows).subspan(reading.header ? *reading.header + 1 : 0);

  // `save` heads each column with its variable's name, which is therefore the key if the whole does not fit.
  std::vector<std::string> headings = request.texts;
  const bool too_wide =
      request.axes.size() < (data.size() > 1 ? 2 : 1) && header != nullptr && header->cells.size() > 1;
  if (headings.empty() && too_wide && !HeadingIndex(*header).find(request.variable).empty()) {
    headings.push_back(request.variable);
  }

  TableLayout layout{.separator = reading.separator};
  if (!headings.empty()) layout.columns = find_columns(reading, headings);
  if (data.empty()) throw Error("file-shape", "it has no rows of data below its header");
  layout.first_row = header != nullptr ? header->number + 1 : reading.first_row;
  if (header != nullptr) layout.headings = header->cells;
  if (headings.empty()) {
    take_all_columns(layout, header, data.front());
  } else {
    layout.least_cells = header->end();
    layout.filled_end = header->cells.size();
  }
  return layout;
}

}  // namespace rosetta::formats
