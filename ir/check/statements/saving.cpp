#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/unicode.h"
#include "ir/check/expressions/expressions.h"
#include "ir/check/names.h"
#include "ir/check/statements/effects.h"
#include "ir/check/statements/file_order.h"
#include "ir/check/statements/statements.h"

namespace rosetta::check {
namespace {

std::string replaced(std::string text, const std::string& hole, const std::string& with) {
  for (std::size_t at = 0; (at = text.find(hole, at)) != std::string::npos; at += with.size())
    text.replace(at, hole.size(), with);
  return text;
}

// One array for each coordinate of the axes that the key has in braces.
std::vector<NamedTensor> under_keys(Context& cx, const std::string& key, const Tensor& whole, Span span) {
  std::vector<NamedTensor> pieces = {{key, whole}};
  for (const AxisId axis : whole.type.real) {
    const std::string hole = "{" + cx.ledger.name(axis) + "}";
    if (key.find(hole) == std::string::npos) continue;
    if (!cx.ledger.is_fixed(axis)) {
      throw Error("varying-axis",
                  fmt::format("the keys of a file are known at compile time, but the size of axis {} is not",
                              cx.say.name(axis)),
                  span);
    }
    const Axis along = cx.graph.axes[axis];
    std::vector<NamedTensor> slices;
    for (const auto& [partial, piece] : pieces) {
      const ArrayType type = piece.type.without({axis});
      for (std::int64_t at = 0; at < cx.graph.axes.size(axis); ++at) {
        slices.push_back(
            {replaced(partial, hole, along.labels.empty() ? std::to_string(at) : along.labels[at]),
             {cx.graph.view(piece.node, {{axis, {.offset = at}}}, type.axes()), type}});
        require_leaves_within_limit(slices.size(), span);
      }
    }
    pieces = std::move(slices);
  }
  return pieces;
}

// Gathers the arrays of one `save`.
class Contents {
 public:
  Contents(Context& cx, Scope& scope) : cx_(cx), scope_(scope) {}

  void add(const syntax::Place& place, const syntax::Text* key) {
    const Operand saved = read_place(cx_, scope_, place);
    const Value& whole = read[place.name.text] = find_name(scope_, place.name.text).binding->value;
    require_data(cx_, {whole, place.name.span});
    exprs.push_back(saved.expr);
    const std::string name = name_of(place);
    words.push_back(
        key == nullptr
            ? name
            : fmt::format("\"{}\": {}", interpolate(cx_, scope_, *key, real_axes(saved.value)), name));
    for (NamedTensor& leaf : named_leaves(saved.value, name)) {
      if (key != nullptr) {
        add_under(*key, leaf.name.substr(name.size()), leaf.tensor);
      } else if (keys_.try_emplace(leaf.name).second) {
        arrays.push_back(std::move(leaf));
      }
    }
  }

  std::vector<NamedTensor> arrays;
  std::map<std::string, Value> read;  // by name
  std::vector<std::string> words;     // of each place, with the texts filled in
  std::vector<record::ExprId> exprs;

 private:
  // `field` ends the key of a tuple's leaf.
  void add_under(const syntax::Text& key, const std::string& field, const Tensor& leaf) {
    const std::string pattern = unicode::nfc(interpolate(cx_, scope_, key, leaf.type.real) + field);
    for (NamedTensor& piece : under_keys(cx_, pattern, leaf, key.span)) {
      if (piece.name.empty() || piece.name == "__metadata__")
        throw Error("file-key", fmt::format("\"{}\" cannot be the key of an array", piece.name), key.span);
      const auto [first, is_new] = keys_.try_emplace(piece.name, key.span);
      if (!is_new) {
        Fault("file-key", key.span, fmt::format("two arrays would be saved under the key \"{}\"", piece.name))
            .label(first->second, "first")
            .label(key.span, "again")
            .raise();
      }
      arrays.push_back(std::move(piece));
    }
  }

  Context& cx_;
  Scope& scope_;
  std::map<std::string, Span> keys_;
};

void require_whole(Context& cx, const NamedTensor& number) {
  const Error error("not-whole",
                    fmt::format("`{{{}}}` in a path must be whole, but is real; count with whole numbers, or "
                                "declare the input `int`",
                                number.name),
                    number.tensor.span);
  if (!cx.is_whole(number.tensor.node)) throw Error(error);
  cx.if_real.emplace_back(number.tensor.node, cx.reporter.placed(error.diagnostic));
}

}  // namespace

record::Statement check_save(Context& cx, Scope& scope, const syntax::Save& save, Span span) {
  if (cx.is_library()) {
    throw Error("save-in-library",
                "a library cannot `save`; make the values outputs, and let its caller write them", span);
  }
  const Template written = read_template(cx, scope, save.path, Template::Numbers::KnownAreFilled);
  for (const NamedTensor& number : written.scalars) require_whole(cx, number);
  Contents contents(cx, scope);
  for (std::size_t at = 0; at < save.places.size(); ++at)
    contents.add(save.places[at], save.keys.empty() ? nullptr : &save.keys[at]);

  Template located = written;
  located.pieces.front() = cx.locate(written.pieces.front(), span).string();
  Effect effect{.kind = Effect::Kind::Save, .path = located.spelled(), .span = span};
  if (!written.scalars.empty()) effect.text = located.pieces;
  for (const NamedTensor& number : written.scalars) {
    contents.arrays.push_back(number);
    contents.read.try_emplace(number.name, number.tensor);
  }
  perform(cx, std::move(effect), contents.arrays);
  record_effect(cx,
                fmt::format("save \"{}\" ({})", cx.from_main_file(written.spelled(), span),
                            fmt::join(contents.words, save.keys.empty() ? " " : ", ")),
                {contents.read.begin(), contents.read.end()}, span);
  note_save(cx, located.pieces, span);
  return {.kind = record::Statement::Kind::Save,
          .value = cx.recorder.add_targets(std::move(contents.exprs),
                                           cover(save.places.front().span, save.places.back().span))};
}

}  // namespace rosetta::check
