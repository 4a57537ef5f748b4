#include "runtime/formats/table/rows.h"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <new>
#include <span>
#include <string_view>
#include <utility>

#include "runtime/formats/text.h"

namespace rosetta::formats {
namespace {

bool is_filled(const std::string& cell) { return !cell.empty(); }

// Gathers rows from libcsv. They are visited between its calls, since no exception may pass through C.
class RowParser {
 public:
  explicit RowParser(char separator) {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    csv_set_blk_size(&parser_, std::size_t{1} << 20U);  // its buffer grows by this much, not by doubling
  }
  RowParser(const RowParser&) = delete;
  RowParser& operator=(const RowParser&) = delete;
  ~RowParser() { csv_free(&parser_); }

  // No bytes mean the end of the file.
  void parse(std::string_view bytes) {
    finished_.clear();
    if (bytes.empty()) {
      failed_ = csv_fini(&parser_, end_cell, end_row, this) != 0;
    } else {
      failed_ = csv_parse(&parser_, bytes.data(), bytes.size(), end_cell, end_row, this) != bytes.size();
    }
  }

  [[nodiscard]] const std::vector<Row>& finished() const { return finished_; }

  void check() {
    if (!failed_) return;
    if (csv_error(&parser_) != CSV_EPARSE) throw std::bad_alloc();
    throw Error("file-cell", fmt::format("row {}, column {} has a stray or unclosed quote; quote the whole "
                                         "cell, and double the quotes inside it",
                                         row_.number, row_.cells.size() + 1));
  }

 private:
  static void end_cell(void* text, std::size_t length, void* context) {
    static_cast<RowParser*>(context)->row_.cells.emplace_back(
        trimmed({static_cast<const char*>(text), length}));
  }

  static void end_row(int terminator, void* context) {
    auto& self = *static_cast<RowParser*>(context);
    const bool rest_of_crlf = self.after_return_ && terminator == '\n' && self.row_.cells.empty();
    self.after_return_ = terminator == '\r';
    if (rest_of_crlf) return;
    Row next{.number = self.row_.number + 1};
    next.cells.reserve(self.row_.cells.size());
    Row ended = std::exchange(self.row_, std::move(next));
    if (ended.end() > 0 || ended.cells.size() == 1) self.finished_.push_back(std::move(ended));
  }

  csv_parser parser_{};
  Row row_{.number = 1};
  std::vector<Row> finished_;
  bool after_return_ = false;
  bool failed_ = false;
};

}  // namespace

std::size_t Row::begin() const {
  return static_cast<std::size_t>(std::ranges::find_if(cells, is_filled) - cells.begin());
}

std::size_t Row::end() const {
  return static_cast<std::size_t>(cells.rend() - std::find_if(cells.rbegin(), cells.rend(), is_filled));
}

void read_rows(const InputFile& file, char separator, const std::function<bool(const Row&)>& visit) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  const std::unique_ptr<ByteStream> stream = stream_range(file, 0, file.size());
  std::vector<char> block(std::size_t{1} << 16U);
  RowParser parser(separator);
  for (bool first = true;; first = false) {
    std::string_view bytes(block.data(), stream->read_some(std::as_writable_bytes(std::span(block))));
    if (bytes.find('\0') != std::string_view::npos)
      throw malformed("it is not UTF-8 text; save it as CSV UTF-8");
    if (first && bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
    parser.parse(bytes);
    if (!std::ranges::all_of(parser.finished(), std::cref(visit))) return;
    parser.check();
    if (bytes.empty()) return;
  }
}

}  // namespace rosetta::formats
