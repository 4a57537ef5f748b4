#include "base/render.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/unicode.h"

namespace rosetta {
namespace {

constexpr std::size_t kLongestLine = 140;     // characters; longer source lines are elided
constexpr std::size_t kContext = 30;          // characters kept around each end of an underline
constexpr std::size_t kLongestMessage = 600;  // characters

class Palette {
 public:
  Palette(bool colour, Severity severity)
      : colour_(colour), accent_(severity == Severity::Error ? "1;31" : "1;33") {}

  [[nodiscard]] std::string accent(std::string_view text) const { return paint(accent_, text); }
  [[nodiscard]] std::string bold(std::string_view text) const { return paint("1", text); }
  [[nodiscard]] std::string faint(std::string_view text) const { return paint("2", text); }

 private:
  [[nodiscard]] std::string paint(std::string_view code, std::string_view text) const {
    return colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
  }

  bool colour_;
  std::string_view accent_;
};

char32_t visible(char32_t character) {
  if (character == '\t' || character == '\n') return ' ';
  return unicode::is_control(character) ? unicode::kReplacement : character;
}

// Messages quote users' text, which must not move the cursor or flood the screen.
std::string one_line(std::string_view text) {
  std::u32string characters = unicode::decode(text);
  if (characters.size() > kLongestMessage) {
    characters.replace(kLongestMessage / 2, characters.size() - kLongestMessage, U" … ");
  }
  std::ranges::transform(characters, characters.begin(), visible);
  return unicode::encode(characters);
}

// A label, in the columns of a shown line.
struct Underline {
  int begin = 0;
  int end = 0;
  std::string text;

  [[nodiscard]] int middle() const { return (begin + end - 1) / 2; }
};

struct ShownLine {
  std::string text;
  std::vector<Underline> underlines;
};

ShownLine show_line(const SourceFile& file, int line, const std::vector<Label>& labels) {
  const std::string_view text = file.line_text(line);
  std::vector<std::size_t> offsets;
  std::u32string characters;
  for (std::size_t at = 0; at < text.size();) {
    offsets.push_back(file.line_start(line) + at);
    characters += unicode::next(text, at);
  }
  const auto index_of = [&](std::size_t offset) {
    return static_cast<std::size_t>(std::ranges::lower_bound(offsets, offset) - offsets.begin());
  };

  std::vector<bool> kept(characters.size(), characters.size() <= kLongestLine);
  for (const Label& label : labels) {
    for (const std::size_t edge : {index_of(label.span.begin), index_of(label.span.end)}) {
      const std::size_t last = std::min(edge + kContext, kept.size());
      for (std::size_t i = edge - std::min(edge, kContext); i < last; ++i) kept[i] = true;
    }
  }

  ShownLine shown;
  std::vector<int> columns{0};
  for (std::size_t i = 0; i < characters.size(); ++i) {
    std::string piece;
    if (!kept[i]) {
      if (i == 0 || kept[i - 1]) piece = "…";
    } else if (characters[i] == '\t') {
      piece.assign(unicode::advance(columns.back(), "\t") - columns.back(), ' ');
    } else {
      piece = unicode::encode(visible(characters[i]));
    }
    shown.text += piece;
    columns.push_back(columns.back() + unicode::width(piece));
  }
  for (const Label& label : labels) {
    const int begin = columns[index_of(label.span.begin)];
    const int end = std::max(columns[index_of(label.span.end)], begin + 1);
    shown.underlines.push_back({begin, end, one_line(label.text)});
  }
  return shown;
}

std::string draw_rules(const std::vector<Underline>& underlines) {
  std::u32string row(std::ranges::max(underlines, {}, &Underline::end).end, ' ');
  for (const Underline& line : underlines) std::fill(row.begin() + line.begin, row.begin() + line.end, U'─');
  for (const Underline& line : underlines) {
    if (!line.text.empty()) row[line.middle()] = U'┬';
  }
  return unicode::encode(row);
}

// All the texts on one row, if each can touch the column of its own mark.
std::optional<std::string> captions_in_a_row(const std::vector<Underline>& captioned) {
  std::string row;
  std::optional<int> next_start;
  for (auto line = captioned.rbegin(); line != captioned.rend(); ++line) {
    const int width = unicode::width(line->text);
    int start = std::max(0, line->middle() - (width - 1) / 2);
    if (next_start) start = std::min(start, *next_start - 2 - width);
    if (start < 0 || start + width <= line->middle()) return std::nullopt;
    row.insert(0, line->text + std::string(next_start ? *next_start - start - width : 0, ' '));
    next_start = start;
  }
  return std::string(next_start.value_or(0), ' ') + row;
}

std::vector<std::string> draw_captions(std::vector<Underline> underlines) {
  std::erase_if(underlines, [](const Underline& line) { return line.text.empty(); });
  if (underlines.empty()) return {};
  std::ranges::sort(underlines, {}, &Underline::middle);
  if (const auto row = captions_in_a_row(underlines)) return {*row};

  std::vector<std::string> rows;
  for (; !underlines.empty(); underlines.pop_back()) {
    std::u32string stems(underlines.back().middle() + 1, ' ');
    for (const Underline& line : underlines) stems[line.middle()] = U'│';
    stems.back() = U'╰';
    rows.push_back(unicode::encode(stems) + " " + underlines.back().text);
  }
  return rows;
}

class Renderer {
 public:
  Renderer(const Diagnostic& diagnostic, const Sources& sources, bool colour)
      : diagnostic_(diagnostic), sources_(sources), palette_(colour, diagnostic.severity) {
    const auto fit = [&](Span span) {
      if (span.valid()) gutter_ = std::max(gutter_, fmt::formatted_size("{}", line_of(span).second));
    };
    fit(diagnostic.span);
    for (const Label& label : diagnostic.labels) fit(label.span);
    for (const Note& note : diagnostic.notes) fit(note.span);
  }

  std::string run() {
    const std::string_view severity = diagnostic_.severity == Severity::Error ? "error" : "warning";
    out_ = palette_.bold(prefix(diagnostic_.span)) +
           palette_.accent(fmt::format("{}[{}]:", severity, diagnostic_.name)) + " " +
           palette_.bold(one_line(diagnostic_.message)) + "\n";
    add_labels();
    for (const Note& note : diagnostic_.notes) {
      out_ += " " + prefix(note.span) + one_line(note.text) + "\n";
      if (note.span.valid()) add_excerpt({Label{.span = note.span}});
    }
    return out_;
  }

 private:
  [[nodiscard]] std::pair<FileId, int> line_of(Span span) const {
    return {span.file, sources_[span.file].line_of(span.begin)};
  }

  [[nodiscard]] std::string prefix(Span span) const {
    return span.valid() ? one_line(sources_.place(span)) + ": " : "";
  }

  // One excerpt per source line, starting with the diagnostic's own.
  void add_labels() {
    std::vector<Label> pending = diagnostic_.labels;
    std::erase_if(pending, [](const Label& label) { return !label.span.valid(); });
    const auto take_line = [&](Span span) {
      std::vector<Label> taken;
      const auto on_line = [&](const Label& label) { return line_of(label.span) == line_of(span); };
      std::ranges::copy_if(pending, std::back_inserter(taken), on_line);
      std::erase_if(pending, on_line);
      if (taken.empty()) taken.push_back({.span = span});
      return taken;
    };

    FileId file = diagnostic_.span.file;
    if (diagnostic_.span.valid()) add_excerpt(take_line(diagnostic_.span));
    while (!pending.empty()) {
      const Span span = pending.front().span;
      if (span.file != file) out_ += " " + one_line(sources_.place(span)) + ":\n";
      file = span.file;
      add_excerpt(take_line(span));
    }
  }

  void add_excerpt(const std::vector<Label>& labels) {
    const auto [file, line] = line_of(labels.front().span);
    const ShownLine shown = show_line(sources_[file], line, labels);
    add_row(std::to_string(line), shown.text);
    add_row("", palette_.accent(draw_rules(shown.underlines)));
    for (const std::string& row : draw_captions(shown.underlines)) add_row("", palette_.accent(row));
  }

  void add_row(std::string_view number, std::string_view text) {
    out_ += fmt::format("{} {}\n", palette_.faint(fmt::format(" {:>{}} │", number, gutter_)), text);
  }

  const Diagnostic& diagnostic_;
  const Sources& sources_;
  Palette palette_;
  std::size_t gutter_ = 1;
  std::string out_;
};

}  // namespace

bool wants_colour(std::FILE* stream) {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  if (refusal != nullptr && *refusal != '\0') return false;
  if (terminal != nullptr && std::string_view(terminal) == "dumb") return false;
  return isatty(fileno(stream)) != 0;
}

std::string render(const Diagnostic& diagnostic, const Sources& sources, bool colour) {
  return Renderer(diagnostic, sources, colour).run();
}

std::string render(std::span<const Diagnostic> diagnostics, const Sources& sources, bool colour) {
  std::string out;
  std::size_t errors = 0;
  std::size_t warnings = 0;
  for (const Diagnostic& diagnostic : diagnostics) {
    std::size_t& count = diagnostic.severity == Severity::Error ? errors : warnings;
    if (++count <= kMaxErrorsShown) out += render(diagnostic, sources, colour);
  }
  for (const auto& [count, noun] : {std::pair{errors, "error"}, std::pair{warnings, "warning"}}) {
    if (count <= kMaxErrorsShown) continue;
    const std::size_t hidden = count - kMaxErrorsShown;
    out += fmt::format("… and {} more {}{}\n", hidden, noun, hidden == 1 ? "" : "s");
  }
  return out;
}

}  // namespace rosetta
