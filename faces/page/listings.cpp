#include "faces/page/listings.h"

#include <fmt/format.h>

#include <algorithm>

#include "faces/markup.h"
#include "faces/walk.h"

namespace rosetta::page {
namespace {

constexpr std::size_t kMostHeadlines = 4;    // more would crowd out the rest, so they are only marked there
constexpr std::size_t kMostBytes = 120'000;  // of the main listing
constexpr std::size_t kMostAsideBytes = 30'000;
constexpr std::size_t kLongestLine = 1000;

std::string omission(std::size_t lines) {
  return fmt::format(R"(<p class="note">… and {} more line{}</p>)", lines, lines == 1 ? "" : "s");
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
    return fmt::format(R"(<div class="line">{} …</div>)", code(record, part_of(span, 0, cut)));
  }
  const std::size_t comment = comment_start(text);
  std::string html = code(record, part_of(span, 0, comment));
  if (with_comment && comment < text.size()) {
    html += fmt::format(R"(<span class="comment">{}</span>)", escape_markup(text.substr(comment)));
  }
  return fmt::format(R"(<div class="line">{}</div>)", html);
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

std::string source_lines(const record::Record& record, const std::vector<Span>& lines, bool with_comments) {
  std::string html;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (html.size() > kMostBytes) return html + omission(lines.size() - i);
    html += source_line(record, lines[i], with_comments);
  }
  return html;
}

std::string block(std::string_view kind, const std::string& html) {
  return html.empty() ? "" : fmt::format(R"(<div class="{}">{}</div>)", kind, html);
}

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

}  // namespace

std::string source_face(const record::Record& record) {
  std::vector<Span> headlines;
  for (const record::Statement& statement : record.statements) {
    if (statement.headline && record.sources.contains(statement.span.file))
      headlines.push_back(statement.span);
  }
  std::ranges::sort(headlines);
  headlines.erase(std::ranges::unique(headlines).begin(),
                  headlines.end());  // a function has a copy per signature
  std::vector<Span> large;
  for (const Span headline : headlines.size() <= kMostHeadlines ? headlines : std::vector<Span>()) {
    std::ranges::copy(lines_of(record, headline), std::back_inserter(large));
  }

  // The comments that open the file are the page's title and blurb already.
  std::vector<Span> lines =
      lines_of(record, {record.file, 0, static_cast<std::uint32_t>(record.sources.at(record.file).size())});
  const auto has_code = [&](Span line) { return comment_start(record.text(line)) > 0; };
  lines.erase(lines.begin(), std::ranges::find_if(lines, has_code));
  return block("headlines", source_lines(record, large, false)) +
         block("rest", source_lines(record, lines, true));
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

  std::string ledger = style == math::Style::Index ? "" : math::mathml_ledger(record);
  if (ledger.size() > kMostAsideBytes) ledger.clear();
  return block("headlines", equations(large, false)) + block("rest", equations(working, true)) +
         block("rest given", equations(given, false)) + block("rest ledger", ledger);
}

}  // namespace rosetta::page
