#include <fmt/format.h>

#include <map>
#include <utility>

#include "base/unicode.h"
#include "faces/markup.h"
#include "faces/math/print/print.h"

namespace rosetta::math {
namespace {

// Fonts place these well only when they are operators over the letter.
const std::map<char32_t, std::string_view> kAccents = {{0x302, "ˆ"}, {0x303, "˜"}, {0x304, "¯"},
                                                       {0x305, "¯"}, {0x306, "˘"}, {0x307, "˙"},
                                                       {0x308, "¨"}, {0x30C, "ˇ"}};

constexpr std::string_view kUpright = R"( mathvariant="normal")";
constexpr std::string_view kTight = R"( lspace="0" rspace="0")";
constexpr std::string_view kThinSpace = R"(<mspace width="0.17em"></mspace>)";

class Printer {
 public:
  std::string out;

  void print(const Formula& formula) {
    const Node& node = *formula;
    const auto& parts = node.parts;
    switch (node.form) {
      case Form::Letter: return letter(node);
      case Form::Word:
      case Form::Function: return token("mi", node, node.text, kUpright);
      case Form::Number: return token("mn", node, node.text);
      case Form::Prose: return token("mtext", node, unbreakable(node.text));
      case Form::Keyword: return token("mtext", node, unbreakable(node.text), R"( style="font-weight:bold")");
      case Form::Sign:
        if (node.text == "│") return token("mo", node, "|", R"( lspace="0.1em" rspace="0" minsize="1.4em")");
        return token("mo", node, node.text, std::string(kTight) + R"( stretchy="false")");
      case Form::Operator:
      case Form::Relation:
        return token(
            "mo", node, node.text,
            std::string(small_ && node.text != "mod" ? kTight : "") + R"( form="infix" stretchy="false")");
      case Form::Comma:
        return token("mo", node, node.text, small_ ? kTight : R"( lspace="0" rspace="0.25em")");
      case Form::Large: return token("mo", node, node.text);
      case Form::Times:
        return token("mo", node, "\u2062", node.text.empty() ? kTight : R"( lspace="0" rspace="0.17em")");
      case Form::Gap: out += R"(<mspace width="1em"></mspace>)"; return;
      case Form::Open:
      case Form::Close: return bracket(node, node.text);
      case Form::Row: return sequence(node);
      case Form::Fraction: return element("mfrac", node, parts);
      case Form::Root: return element("msqrt", node, parts);
      case Form::Scripts: return scripts(node);
      case Form::Limits: {
        // What stands under a dot must clear the shapes on either side.
        const std::string_view margin = parts[0]->form == Form::Operator ? kThinSpace : "";
        out += fmt::format("<mrow>{}", margin);
        scripted(parts[2] ? "munderover" : "munder", node);
        out += fmt::format("{}</mrow>", margin);
        return;
      }
      case Form::Fence: {
        const auto [open, close] = delimiters(node);
        out += "<mrow>";
        bracket(node, open);
        print(parts[0]);
        bracket(node, close);
        out += "</mrow>";
        return;
      }
      case Form::Stack: return table(node, "padding:0");
      case Form::Matrix: return table(node, "text-align:right;text-align:-webkit-right;padding:0.15em 0.4em");
      case Form::Cases:
        out += "<mrow>";
        bracket(node, "{");
        table(node, "text-align:left;padding:0.15em 0.4em");
        if (!node.text.empty()) bracket(node, node.text);
        out += "</mrow>";
        return;
      case Form::Shape: return element("mrow", node, parts, R"( class="shape")");
      case Form::Summed: return element("mrow", node, parts, R"( class="summed")");
    }
  }

 private:
  // MathML trims ordinary spaces.
  static std::string unbreakable(const std::string& text) {
    return text.ends_with(' ') ? text.substr(0, text.size() - 1) + "\u00A0" : text;
  }

  void open(std::string_view tag, const Node& node, std::string_view attributes) {
    out += fmt::format("<{}{}", tag, attributes);
    if (node.symbol.valid()) out += fmt::format(R"( data-symbol="{}")", node.symbol.value);
    out += '>';
  }

  void token(std::string_view tag, const Node& node, std::string_view text,
             std::string_view attributes = {}) {
    open(tag, node, attributes);
    out += fmt::format("{}</{}>", escape_markup(text), tag);
  }

  void element(std::string_view tag, const Node& node, const std::vector<Formula>& parts,
               std::string_view attributes = {}) {
    open(tag, node, attributes);
    for (const Formula& part : parts) print(part);
    out += fmt::format("</{}>", tag);
  }

  void letter(const Node& node) {
    const std::u32string parts = unicode::decode(unicode::nfd(node.text));
    const std::string_view style = parts[0] >= U'Α' && parts[0] <= U'Ω' ? kUpright : "";
    if (parts.size() != 2 || !kAccents.contains(parts[1])) return token("mi", node, node.text, style);
    open("mover", node, R"( accent="true")");
    out += fmt::format(R"(<mi{}>{}</mi><mo stretchy="false">{}</mo></mover>)", style,
                       escape_markup(unicode::encode(parts[0])), kAccents.at(parts[1]));
  }

  // TeX keeps the name of a function apart from its neighbours, unless they are brackets or signs.
  void sequence(const Node& node) {
    const auto is_function = [](const Node& item) {
      const bool scripted = item.form == Form::Scripts || item.form == Form::Limits;
      return (scripted ? item.parts[0]->form : item.form) == Form::Function;
    };
    out += "<mrow>";
    for (std::size_t at = 0; at < node.parts.size(); ++at) {
      const Node& item = *node.parts[at];
      if (at > 0 && item.form != Form::Fence && item.form != Form::Open && is_function(*node.parts[at - 1]))
        out += kThinSpace;
      print(node.parts[at]);
      const bool more = at + 1 < node.parts.size();
      if (item.form == Form::Times && item.text.empty() && more && node.parts[at + 1]->form == Form::Row &&
          is_function(*node.parts[at + 1]->parts[0])) {
        out += kThinSpace;
      }
    }
    out += "</mrow>";
  }

  // A font's prime is raised already, so it follows its letter on the line.
  void scripts(const Node& node) {
    const auto& parts = node.parts;
    if (count_primes(parts[2]) == 0)
      return scripted(!parts[2] ? "msub" : !parts[1] ? "msup" : "msubsup", node);
    const Formula primed = row({parts[0], parts[2]});
    print(parts[1] ? subscript(primed, parts[1]) : primed);
  }

  void scripted(std::string_view tag, const Node& node) {
    open(tag, node, {});
    print(node.parts[0]);
    const bool outer = std::exchange(small_, true);
    for (const Formula& script : {node.parts[1], node.parts[2]}) {
      if (script) print(script);
    }
    small_ = outer;
    out += fmt::format("</{}>", tag);
  }

  void bracket(const Node& node, std::string_view text) {
    const bool tall = node.height == Height::Tall;
    const std::string_view size = !tall                ? R"( stretchy="false")"
                                  : node.parts.empty() ? R"( minsize="2.4em")"
                                                       : "";
    token("mo", node, text, std::string(kTight) + std::string(size));
  }

  void table(const Node& node, std::string_view style) {
    out += "<mtable>";
    for (const Formula& line : node.parts) {
      out += "<mtr>";
      for (const Formula& cell : node.form == Form::Stack ? std::vector{line} : line->parts) {
        out += fmt::format(R"(<mtd style="{}">)", style);
        print(cell);
        out += "</mtd>";
      }
      out += "</mtr>";
    }
    out += "</mtable>";
  }

  bool small_ = false;
};

}  // namespace

std::string to_mathml(const Formula& formula) {
  Printer printer;
  printer.print(formula);
  return std::move(printer.out);
}

}  // namespace rosetta::math
