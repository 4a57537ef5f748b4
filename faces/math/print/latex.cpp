#include <algorithm>
#include <cctype>

#include "base/unicode.h"
#include "faces/math/print/latex_characters.h"
#include "faces/math/print/print.h"

namespace rosetta::math {
namespace {

bool is_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }

std::string sign(std::string_view text) {
  return latex_character(unicode::decode(text)).value_or(std::string(text));
}

std::string opening(std::string_view bracket) {
  return bracket == "|" ? "\\lvert" : bracket == "‖" ? "\\lVert" : bracket == "{" ? "\\{" : sign(bracket);
}
std::string closing(std::string_view bracket) {
  return bracket == "|" ? "\\rvert" : bracket == "‖" ? "\\rVert" : bracket == "}" ? "\\}" : sign(bracket);
}

// The inside of \mathrm or \operatorname. Nothing if the word needs text mode.
std::optional<std::string> upright(std::string_view word) {
  const std::u32string characters = unicode::decode(word);
  std::string out;
  for (std::size_t at = 0; at < characters.size();) {
    const std::size_t end = end_of_character(characters, at);
    const char32_t first = characters[at];
    if (end == at + 1 && first < 0x80) {
      out += first == U'_' ? "\\_" : first == U'-' ? "\\text{-}" : unicode::encode(first);
    } else if (const auto spelt = latex_character(characters.substr(at, end - at))) {
      out += "{" + *spelt + "}";
    } else {
      return std::nullopt;
    }
    at = end;
  }
  return out;
}

class Printer {
 public:
  std::string out;

  void print(const Formula& formula) {
    const Node& node = *formula;
    const auto& parts = node.parts;
    switch (node.form) {
      case Form::Letter: return put(latex_character(unicode::decode(node.text)).value_or(text(node.text)));
      case Form::Word: return word("\\mathrm", node.text);
      case Form::Function: return function(node.text, false);
      case Form::Number: return put(node.text);
      case Form::Prose: return put(text(node.text));
      case Form::Keyword: return put("\\textbf{" + node.text + "}");
      case Form::Sign:
      case Form::Large: return put(sign(node.text));
      case Form::Operator: return spaced(node.text == "mod" ? "\\bmod" : sign(node.text));
      case Form::Relation: return spaced(sign(node.text));
      case Form::Comma: return put((node.text == ":" ? "\\colon" : node.text) + (small_ ? "" : " "));
      case Form::Times: return put(node.text.empty() ? " " : "\\,");
      case Form::Gap: return put("\\quad ");
      case Form::Open: return put((node.height == Height::Tall ? "\\Biggl" : "\\bigl") + opening(node.text));
      case Form::Close: return put((node.height == Height::Tall ? "\\Biggr" : "\\bigr") + closing(node.text));
      case Form::Row:
        for (const Formula& part : parts) print(part);
        return;
      case Form::Fraction: group("\\frac", parts[0], small_); return group("", parts[1], small_);
      case Form::Root: return group("\\sqrt", parts[0], small_);
      case Form::Scripts: return scripts(node);
      case Form::Limits: return limits(node);
      case Form::Fence: return fence(node);
      case Form::Stack: return rows("\\substack{", node, "}");
      case Form::Matrix:
        return rows("\\begin{array}{" + std::string(parts[0]->parts.size(), 'r') + "} ", node,
                    " \\end{array}");
      case Form::Cases:
        if (node.text.empty()) return rows("\\begin{cases} ", node, " \\end{cases}");
        return rows("\\left\\{\\begin{array}{ll} ", node, " \\end{array}\\right\\}");
      case Form::Shape: return group("\\textcolor{maroon}", parts[0], small_);
      case Form::Summed: group("\\textcolor{darkgoldenrod}{\\boldsymbol", parts[0], small_); return put("}");
    }
  }

 private:
  static std::string text(std::string_view words) { return "\\text{" + latex_text(words) + "}"; }

  // A letter must not run into the name of a macro.
  void put(std::string_view piece) {
    if (!piece.empty() && is_letter(piece[0])) {
      const auto start = std::find_if_not(out.rbegin(), out.rend(), is_letter);
      if (start != out.rbegin() && start != out.rend() && *start == '\\') out += ' ';
    }
    out += piece.substr(piece.starts_with(' ') && out.ends_with(' ') ? 1 : 0);
  }

  void spaced(const std::string& piece) { put(small_ ? piece : " " + piece + " "); }

  void group(std::string_view macro, const Formula& inside, bool small) {
    put(macro);
    out += '{';
    std::swap(small, small_);
    print(inside);
    std::swap(small, small_);
    out += '}';
  }

  void word(std::string_view macro, const std::string& name) {
    const std::optional<std::string> letters = upright(name);
    put(letters ? std::string(macro) + "{" + *letters + "}" : text(name));
  }

  void function(const std::string& name, bool limits) {
    const bool has_limits = name == "max" || name == "min";
    constexpr std::string_view kMacros[] = {"sin",    "cos",    "tan",    "sinh", "cosh", "tanh",
                                            "arcsin", "arccos", "arctan", "exp",  "log"};
    const bool known = std::ranges::count(kMacros, name) > 0;
    if (name == "Γ" && !limits) return put("\\Gamma");
    if (has_limits || (known && !limits)) return put("\\" + name);
    put(std::string(limits ? "\\operatorname*{" : "\\operatorname{") + upright(name).value_or(text(name)) +
        "}");
  }

  void scripts(const Node& node) {
    print(node.parts[0]);
    const Formula& above = node.parts[2];
    const std::size_t primes = count_primes(above);
    out.append(primes, '\'');
    if (node.parts[1]) group("_", node.parts[1], true);
    if (above && primes == 0) group("^", above, true);
    if (node.parts[0]->form == Form::Function && !small_) out += ' ';
  }

  void limits(const Node& node) {
    const Formula& base = node.parts[0];
    if (base->form != Form::Large && base->form != Form::Function) {
      const bool binary = base->form == Form::Operator;
      if (binary) put(" \\mathbin{\\,");
      group("\\underset", node.parts[1], true);
      group("", base, binary || small_);
      if (binary) put("\\,} ");
      return;
    }
    base->form == Form::Large ? print(base) : function(base->text, true);
    group("_", node.parts[1], true);
    if (node.parts[2]) group("^", node.parts[2], true);
    if (!small_) out += ' ';
  }

  void fence(const Node& node) {
    const auto [open, close] = delimiters(node);
    const bool tall = node.height == Height::Tall;
    const bool big = node.height == Height::Raised && !small_;
    put((tall ? "\\left" : big ? "\\bigl" : "") + opening(open));
    print(node.parts[0]);
    put((tall ? "\\right" : big ? "\\bigr" : "") + closing(close));
  }

  void rows(const std::string& open, const Node& node, std::string_view close) {
    put(open);
    for (const Formula& line : node.parts) {
      if (&line != node.parts.data()) out += " \\\\ ";
      const std::size_t start = out.size();
      const std::vector<Formula> cells = node.form == Form::Stack ? std::vector{line} : line->parts;
      for (const Formula& cell : cells) {
        if (&cell != cells.data()) out += " & ";
        print(cell);
      }
      // A bracket that starts a row would be taken for a length.
      if (out[start] == '[') out.insert(start, "{}");
    }
    put(close);
  }

  bool small_ = false;  // in a subscript, where spaces would only make the source harder to read
};

}  // namespace

std::string to_latex(const Formula& formula) {
  Printer printer;
  printer.print(formula);
  const std::size_t first = std::min(printer.out.find_first_not_of(' '), printer.out.size());
  return printer.out.substr(first, printer.out.find_last_not_of(' ') + 1 - first);
}

}  // namespace rosetta::math
