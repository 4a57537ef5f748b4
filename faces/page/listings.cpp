#include "faces/page/listings.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "faces/page/html.h"
#include "faces/walk.h"

namespace rosetta::page {
namespace {

constexpr std::size_t kMostHeadlines = 4;    // more would crowd out the rest, so they are only marked there
constexpr std::size_t kMostBytes = 120'000;  // of the main listing
constexpr std::size_t kMostAsideBytes = 30'000;
constexpr std::size_t kLongestLine = 1000;

std::string omission(std::size_t lines) {
  return note(fmt::format("… and {} more line{}", lines, lines == 1 ? "" : "s"));
}

std::string block(std::string_view kind, const std::string& html) {
  return html.empty() ? "" : fmt::format(R"(<div class="{}">{}</div>)", kind, html);
}

// Where a line's comment starts, with the spaces before it.
std::size_t comment_start(std::string_view line) {
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    quoted ^= line[at] == '"';
    if (!quoted && (line[at] == '#' || line.substr(at).starts_with("⍝"))) {
      return line.substr(0, at).find_last_not_of(" \t") + 1;
    }
  }
  return line.size();
}

// Less those that it closes.
int brackets_opened(std::string_view line) {
  int opened = 0;
  bool quoted = false;
  for (const char byte : line.substr(0, comment_start(line))) {
    quoted ^= byte == '"';
    if (!quoted) opened += byte == '(' || byte == '[' ? 1 : byte == ')' || byte == ']' ? -1 : 0;
  }
  return opened;
}

// Code in which each token points at its symbol.
std::string code(const record::Record& record, Span span) {
  std::string html;
  for (const record::Token& token : tokens_in(record, span)) {
    if (!encloses(span, token.span)) continue;
    html += escape_markup(record.text({span.file, span.begin, token.span.begin}));
    html += fmt::format(R"(<span data-symbol="{}">{}</span>)", token.symbol.value,
                        escape_markup(record.text(token.span)));
    span.begin = token.span.end;
  }
  return html + escape_markup(record.text(span));
}

Span part_of(Span span, std::size_t from, std::size_t length) {
  const auto begin = static_cast<std::uint32_t>(span.begin + from);
  return {span.file, begin, static_cast<std::uint32_t>(begin + length)};
}

std::string source_line(const record::Record& record, Span span, bool with_comment) {
  const std::string_view text = record.text(span);
  if (text.size() > kLongestLine) {
    std::size_t cut = kLongestLine;
    while ((text[cut] & 0xC0) == 0x80) --cut;  // not inside a character
    return code(record, part_of(span, 0, cut)) + " …";
  }
  const std::size_t comment = comment_start(text);
  std::string html = code(record, part_of(span, 0, comment));
  if (with_comment && comment < text.size()) {
    html += fmt::format(R"(<span class="comment">{}</span>)", escape_markup(text.substr(comment)));
  }
  return html;
}

std::vector<Span> lines_of(const record::Record& record, Span span) {
  std::vector<Span> lines;
  const std::string_view text = record.text(span);
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find('\n', at), text.size());
    lines.push_back(part_of(span, at, end - at));
    at = end + 1;
  }
  return lines;
}

// Each used file, by where its `use` ends. That statement comes just after the file's last.
std::map<std::pair<FileId, std::uint32_t>, FileId> used_files(const record::Record& record) {
  std::map<FileId, std::size_t> last;
  for (std::size_t i = 0; i < record.program.size(); ++i) last[record[record.program[i]].span.file] = i;
  std::map<std::pair<FileId, std::uint32_t>, FileId> used;
  for (const auto& [file, at] : last) {
    if (file == record.file || !record.sources.contains(file) || at + 1 == record.program.size()) continue;
    const Span use = record[record.program[at + 1]].span;
    used[{use.file, use.end}] = file;
  }
  return used;
}

// The numbered lines of a program, and of the files that it uses.
class Listing {
 public:
  explicit Listing(const record::Record& record) : record_(record), used_(used_files(record)) {}

  std::string of(FileId file) {
    const std::vector<Span> lines =
        lines_of(record_, {file, 0, static_cast<std::uint32_t>(record_.sources.at(file).size())});
    // The comments that open the program are the page's title and blurb already.
    const auto is_shown = [&](Span line) {
      return file != record_.file || comment_start(record_.text(line)) > 0;
    };
    std::string html;
    std::string statement;  // the lines that a bracket holds together
    int brackets = 0;
    for (auto line = std::ranges::find_if(lines, is_shown); line != lines.end(); ++line) {
      // The program has more room, so that a long file does not hide the lines after its `use`.
      if (bytes_ > kMostBytes + (file == record_.file ? kMostAsideBytes : 0))
        return html + statement + omission(lines.end() - line);
      statement += this->line(*line, line - lines.begin() + 1);
      const bool is_continued = brackets > 0;
      brackets += brackets_opened(record_.text(*line));
      if (brackets > 0) continue;
      html += is_continued ? block("statement", statement) : statement;
      statement.clear();
    }
    return html + statement;
  }

 private:
  std::string line(Span span, std::ptrdiff_t number) {
    const std::string code = source_line(record_, span, true);
    std::string plain = fmt::format(R"(<div class="line" data-line="{}">{}</div>)", number, code);
    bytes_ += plain.size();
    std::string files;
    const auto end = used_.upper_bound({span.file, span.end});
    for (auto use = used_.upper_bound({span.file, span.begin}); use != end; ++use) files += of(use->second);
    if (files.empty()) return plain;
    return fmt::format(
        R"(<details open><summary class="line" data-line="{}">{}</summary><div class="used">{}</div></details>)",
        number, code, files);
  }

  const record::Record& record_;
  std::map<std::pair<FileId, std::uint32_t>, FileId> used_;
  std::size_t bytes_ = 0;
};

std::string equations(const std::vector<math::MathmlLine>& lines, bool is_main) {
  std::string html;
  std::size_t shown = 0;
  for (const math::MathmlLine& line : lines) {
    if (html.size() + line.mathml.size() > (is_main ? kMostBytes : kMostAsideBytes)) break;
    html += fmt::format(R"(<div class="equation" style="--depth:{}">{}</div>)",
                        is_main ? line.depth : line.conditions, line.mathml);
    ++shown;
  }
  return shown < lines.size() ? html + omission(lines.size() - shown) : html;
}

std::string cost_table(const record::Record& record, std::string_view heading,
                       const std::vector<cost::Report::Row>& rows) {
  if (rows.empty()) return "";
  std::string html = fmt::format("<tr><th>line<th>{}<th>parameters<th>operations<th>stored", heading);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const cost::Report::Row& row = rows[i];
    if (html.size() > kMostBytes / 2) return html + "<tr><td><td>" + omission(rows.size() - i);
    const std::vector<Span> lines =
        record.sources.contains(row.span.file) ? lines_of(record, row.span) : std::vector<Span>();
    const std::string text = lines.empty()
                                 ? escape_markup(row.text)
                                 : source_line(record, lines[0], false) + (lines.size() > 1 ? " …" : "");
    html += fmt::format(R"(<tr><td>{}<td style="--depth:{}">{}<td>{}<td style="--share:{:.1f}%">{}<td>{})",
                        escape_markup(row.line), row.depth, text, escape_markup(row.parameters),
                        100 * row.share, escape_markup(row.operations), escape_markup(row.stored));
  }
  return html;
}

}  // namespace

std::string cost_face(const record::Record& record, const cost::Report& report) {
  std::string totals;
  for (const cost::Report::Total& total : report.totals)
    totals += fmt::format("<dt>{}<dd>{}", escape_markup(total.name), escape_markup(total.text));
  return fmt::format(R"(<div class="cost"><dl>{}</dl><table>{}{}</table></div>)", totals,
                     cost_table(record, "statement", report.statements),
                     cost_table(record, "function", report.functions));
}

std::size_t line_number(const record::Record& record, Span span) {
  return 1 + std::ranges::count(record.text({span.file, 0, span.begin}), '\n');
}

std::string source_face(const record::Record& record) {
  std::vector<Span> headlines;
  for (const record::Statement& statement : record.statements) {
    if (statement.headline && record.sources.contains(statement.span.file))
      headlines.push_back(statement.span);
  }
  std::ranges::sort(headlines);
  headlines.erase(std::ranges::unique(headlines).begin(),
                  headlines.end());  // a function has a copy per signature
  std::string large;
  for (const Span headline : headlines.size() <= kMostHeadlines ? headlines : std::vector<Span>()) {
    for (const Span line : lines_of(record, headline)) {
      if (large.size() < kMostAsideBytes)
        large += fmt::format(R"(<div class="line">{}</div>)", source_line(record, line, false));
    }
  }
  return block("headlines", large) + block("rest", Listing(record).of(record.file));
}

std::string math_face(const record::Record& record, math::Style style, int width) {
  std::vector<math::MathmlLine> large;
  std::vector<math::MathmlLine> working;
  std::vector<math::MathmlLine> given;  // tables of numbers would push the working out of sight
  for (const math::MathmlLine& line : math::mathml_lines(record, style, width)) {
    const record::ExprId value = line.statement.valid() ? record[line.statement].value : record::ExprId();
    const bool is_given =
        working.empty() && line.depth == 0 && value.valid() && record[value].kind == record::Kind::Number;
    if (line.headline) large.push_back(line);
    (is_given && !line.headline ? given : working).push_back(line);
  }
  if (large.size() > kMostHeadlines) large.clear();
  if (large.size() == working.size()) working.clear();

  const bool has_shapes = style == math::Style::Ledger || style == math::Style::Short;
  std::string ledger = has_shapes ? math::mathml_ledger(record) : "";
  if (ledger.size() > kMostAsideBytes) ledger.clear();
  return block("headlines", equations(large, false)) + block("rest", equations(working, true)) +
         block("rest given", equations(given, false)) + block("rest ledger", ledger);
}

}  // namespace rosetta::page
