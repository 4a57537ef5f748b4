#include "faces/math/print/latex_characters.h"

#include <fmt/format.h>
#include <unicode/uchar.h>

#include <map>

#include "base/unicode.h"
#include "faces/math/print/print.h"

namespace rosetta::math {
namespace {

using Spellings = std::map<char32_t, std::string_view>;

// clang-format off
// The Greek letters that look Latin are upright, which tells them from Latin letters in italics.
const Spellings kMathematics = {
    {U'α', "\\alpha"}, {U'β', "\\beta"}, {U'γ', "\\gamma"}, {U'δ', "\\delta"}, {U'ε', "\\varepsilon"},
    {U'ϵ', "\\epsilon"}, {U'ζ', "\\zeta"}, {U'η', "\\eta"}, {U'θ', "\\theta"}, {U'ϑ', "\\vartheta"},
    {U'ι', "\\iota"}, {U'κ', "\\kappa"}, {U'λ', "\\lambda"}, {U'μ', "\\mu"}, {U'ν', "\\nu"}, {U'ξ', "\\xi"},
    {U'ο', "\\mathrm{o}"}, {U'π', "\\pi"}, {U'ϖ', "\\varpi"}, {U'ρ', "\\rho"}, {U'ϱ', "\\varrho"},
    {U'σ', "\\sigma"}, {U'ς', "\\varsigma"}, {U'τ', "\\tau"}, {U'υ', "\\upsilon"}, {U'φ', "\\varphi"},
    {U'ϕ', "\\phi"}, {U'χ', "\\chi"}, {U'ψ', "\\psi"}, {U'ω', "\\omega"}, {U'µ', "\\mu"},
    {U'Α', "\\mathrm{A}"}, {U'Β', "\\mathrm{B}"}, {U'Γ', "\\Gamma"}, {U'Δ', "\\Delta"}, {U'Ε', "\\mathrm{E}"},
    {U'Ζ', "\\mathrm{Z}"}, {U'Η', "\\mathrm{H}"}, {U'Θ', "\\Theta"}, {U'Ι', "\\mathrm{I}"},
    {U'Κ', "\\mathrm{K}"}, {U'Λ', "\\Lambda"}, {U'Μ', "\\mathrm{M}"}, {U'Ν', "\\mathrm{N}"}, {U'Ξ', "\\Xi"},
    {U'Ο', "\\mathrm{O}"}, {U'Π', "\\Pi"}, {U'Ρ', "\\mathrm{P}"}, {U'Σ', "\\Sigma"}, {U'Τ', "\\mathrm{T}"},
    {U'Υ', "\\Upsilon"}, {U'Φ', "\\Phi"}, {U'Χ', "\\mathrm{X}"}, {U'Ψ', "\\Psi"}, {U'Ω', "\\Omega"},
    {U'ℓ', "\\ell"}, {U'ℝ', "\\mathbf{R}"}, {U'ℤ', "\\mathbf{Z}"}, {U'ℒ', "\\mathcal{L}"},
    {U'𝒩', "\\mathcal{N}"}, {U'𝒰', "\\mathcal{U}"}, {U'𝟏', "\\mathbf{1}"},

    {U'−', "-"}, {U'×', "\\times"}, {U'÷', "\\div"}, {U'⋅', "\\cdot"}, {U'·', "\\cdot"}, {U'⊙', "\\odot"},
    {U'⊗', "\\otimes"}, {U'∘', "\\circ"}, {U'±', "\\pm"}, {U'∧', "\\land"}, {U'∨', "\\lor"}, {U'¬', "\\lnot"},
    {U'≠', "\\neq"}, {U'≤', "\\leq"}, {U'≥', "\\geq"}, {U'≈', "\\approx"}, {U'≅', "\\cong"}, {U'∼', "\\sim"},
    {U'∈', "\\in"}, {U'←', "\\leftarrow"}, {U'→', "\\to"}, {U'∑', "\\sum"}, {U'∏', "\\prod"},
    {U'⋀', "\\bigwedge"}, {U'⋁', "\\bigvee"}, {U'∂', "\\partial"}, {U'∇', "\\nabla"}, {U'∞', "\\infty"},
    {U'√', "\\surd"}, {U'⊤', "\\top"}, {U'…', "\\ldots"}, {U'′', "\\prime"}, {U'│', "\\bigr|"},
    {U'⌈', "\\lceil"}, {U'⌉', "\\rceil"}, {U'⌊', "\\lfloor"}, {U'⌋', "\\rfloor"}, {U'⋄', "\\diamond"},
    {U'⍳', "\\iota"}, {U'⍺', "\\alpha"}, {U'⍵', "\\omega"}, {U'≢', "\\not\\equiv"}, {U'¯', "{}^{-}"},
    {U'↓', "\\downarrow"}, {U'²', "{}^{2}"}, {U'³', "{}^{3}"}, {U'ᵀ', "{}^{\\top}"},
    {U'₀', "{}_{0}"}, {U'₁', "{}_{1}"}, {U'₂', "{}_{2}"}, {U'₃', "{}_{3}"}, {U'₄', "{}_{4}"},
    {U'₅', "{}_{5}"}, {U'₆', "{}_{6}"}, {U'₇', "{}_{7}"}, {U'₈', "{}_{8}"}, {U'₉', "{}_{9}"},
};

const Spellings kMathematicsAccents = {
    {0x300, "grave"}, {0x301, "acute"}, {0x302, "hat"}, {0x303, "tilde"}, {0x304, "bar"}, {0x305, "overline"},
    {0x306, "breve"}, {0x307, "dot"}, {0x308, "ddot"}, {0x30A, "mathring"}, {0x30C, "check"}, {0x20D7, "vec"},
};

const Spellings kTextAccents = {
    {0x300, "`"}, {0x301, "'"}, {0x302, "^"}, {0x303, "~"}, {0x304, "="}, {0x306, "u"}, {0x307, "."},
    {0x308, "\""}, {0x30A, "r"}, {0x30B, "H"}, {0x30C, "v"}, {0x327, "c"},
};


const Spellings kText = {
    {U'\\', "\\textbackslash{}"}, {U'{', "\\{"}, {U'}', "\\}"}, {U'$', "\\$"}, {U'&', "\\&"}, {U'#', "\\#"},
    {U'%', "\\%"}, {U'_', "\\_"}, {U'^', "\\textasciicircum{}"}, {U'~', "\\textasciitilde{}"},
    {U'<', "\\textless{}"}, {U'>', "\\textgreater{}"}, {U'|', "\\textbar{}"}, {U'`', "{`}"}, {U'′', "$'$"},
    {U'–', "\\textendash{}"}, {U'—', "\\textemdash{}"}, {U'‘', "\\textquoteleft{}"},
    {U'’', "\\textquoteright{}"}, {U'“', "\\textquotedblleft{}"}, {U'”', "\\textquotedblright{}"},
    {U'ß', "\\ss{}"}, {U'æ', "\\ae{}"}, {U'Æ', "\\AE{}"}, {U'ø', "\\o{}"}, {U'Ø', "\\O{}"}, {U'\u00A0', "~"},
};
// clang-format on

std::u32string decomposed(std::u32string_view character) {
  return unicode::decode(unicode::nfd(unicode::encode(character)));
}

std::optional<std::string> with_accents(std::string base, std::u32string_view marks,
                                        const Spellings& accents) {
  for (const char32_t mark : marks) {
    if (!accents.contains(mark)) return std::nullopt;
    base = fmt::format("\\{}{{{}}}", accents.at(mark), base);
  }
  return base;
}

bool is_ascii_letter(char32_t character) {
  return character < 0x80 && u_isalpha(static_cast<UChar32>(character));
}

std::string text_character(std::u32string_view character) {
  if (character.size() == 1 && kText.contains(character[0])) return std::string(kText.at(character[0]));
  if (unicode::is_control(character[0]) || character[0] == U'\t') return " ";
  const std::u32string parts = decomposed(character);
  if (parts[0] < 0x80 && parts.size() == 1) return unicode::encode(parts);
  if (is_ascii_letter(parts[0])) {
    if (auto accented = with_accents(unicode::encode(parts[0]), parts.substr(1), kTextAccents))
      return *accented;
  }
  if (const auto mathematics = latex_character(character)) return "$" + *mathematics + "$";
  // A mark on one of TeX's own characters must not bring that character to life.
  return kText.contains(character[0])
             ? std::string(kText.at(character[0])) + unicode::encode(character.substr(1))
             : unicode::encode(character);
}

}  // namespace

std::optional<std::string> latex_character(std::u32string_view character) {
  if (character.size() == 1 && kMathematics.contains(character[0]))
    return std::string(kMathematics.at(character[0]));
  const std::u32string parts = decomposed(character);
  const bool dotless = parts.size() > 1 && (parts[0] == U'i' || parts[0] == U'j');
  std::string base =
      dotless ? fmt::format("\\{}math", static_cast<char>(parts[0])) : unicode::encode(parts[0]);
  if (kMathematics.contains(parts[0])) {
    base = kMathematics.at(parts[0]);
  } else if (!is_ascii_letter(parts[0])) {
    return std::nullopt;
  }
  return with_accents(base, parts.substr(1), kMathematicsAccents);
}

std::string latex_text(std::string_view text) {
  const std::u32string characters = unicode::decode(text);
  std::string out;
  for (std::size_t at = 0; at < characters.size();) {
    const std::size_t end = end_of_character(characters, at);
    const bool ligature =
        at > 0 && characters[at] == characters[at - 1] && (characters[at] == U'-' || characters[at] == U'\'');
    if (ligature) out += "{}";
    const std::string next = text_character(std::u32string_view(characters).substr(at, end - at));
    // $a$$b$ would start a display.
    if (next.starts_with('$') && out.ends_with('$')) out += "{}";
    out += next;
    at = end;
  }
  return out;
}

}  // namespace rosetta::math
