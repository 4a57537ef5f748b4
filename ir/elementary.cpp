#include "ir/elementary.h"

#include <algorithm>
#include <map>
#include <string>

#include "base/error.h"
#include "ir/element_wise.h"
#include "lexer/lexer.h"

namespace rosetta {
namespace {

template <typename Function>
Function numbered(Primitive primitive) {
  ensure(row_of(primitive).elementary.exists(), "the primitive is elementary");
  return static_cast<Function>(static_cast<int>(Function::Elementary) + static_cast<int>(primitive));
}

template <typename Function>
const PrimitiveRow* row_numbered(Function function) {
  const int number = static_cast<int>(function) - static_cast<int>(Function::Elementary);
  return number < 0 ? nullptr : &row_of(static_cast<Primitive>(number));
}

// Reads the little of M that a derivative needs, from right to left as ever.
class SlopeReader {
 public:
  explicit SlopeReader(std::string_view text) {
    Sources sources;
    tokens_ = tokenize(sources, sources.add("derivative", std::string(text)));
  }

  Slope up_to(TokenKind end) {
    Slope slope = expression();
    ensure(take().is(end), "a row's derivative is one expression");
    return slope;
  }

 private:
  Slope expression() {
    if (const PrimitiveRow* function = take_function())
      return {.fn = meaning(function->id, false), .operands = {expression()}};
    Slope left = value();
    const PrimitiveRow* function = take_function();
    if (function == nullptr) return left;
    return {.fn = meaning(function->id, true), .operands = {std::move(left), expression()}};
  }

  Slope value() {
    Slope slope = atom();
    if (!tokens_.at(next_).is(Primitive::Square)) return slope;
    take();
    return {.fn = record::Fn::Square, .operands = {std::move(slope)}};
  }

  Slope atom() {
    const Token& token = take();
    if (token.is(TokenKind::OpenParen)) return up_to(TokenKind::CloseParen);
    if (token.text == "X") return {.kind = Slope::Kind::Argument};
    if (token.text == "Y") return {.kind = Slope::Kind::Result};
    if (token.text == "π") return {.kind = Slope::Kind::Pi};
    ensure(token.text.find_first_not_of("0123456789.") == std::string::npos && token.is(TokenKind::Number),
           "the values in a row's derivative are X, Y, π and plain decimal numbers");
    return {.kind = Slope::Kind::Number, .number = std::stod(token.text)};
  }

  const PrimitiveRow* take_function() {
    const PrimitiveRow* row = find_primitive(tokens_.at(next_).text);
    if (row == nullptr || !is_element_wise(row->id)) return nullptr;
    take();
    return row;
  }

  const Token& take() { return tokens_.at(next_++); }

  std::vector<Token> tokens_;
  std::size_t next_ = 0;
};

std::map<Primitive, Slope> read_slopes() {
  std::map<Primitive, Slope> slopes;
  for (const PrimitiveRow& row : primitives()) {
    if (!row.elementary.exists()) continue;
    slopes[row.id] = SlopeReader(row.elementary.derivative).up_to(TokenKind::End);
  }
  return slopes;
}

}  // namespace

ScalarOp elementary_op(Primitive primitive) { return numbered<ScalarOp>(primitive); }

record::Fn elementary_fn(Primitive primitive) { return numbered<record::Fn>(primitive); }

const PrimitiveRow* elementary_row(ScalarOp op) { return row_numbered(op); }

const PrimitiveRow* elementary_row(record::Fn fn) { return row_numbered(fn); }

bool Slope::reads(Kind leaf) const {
  return kind == leaf || std::ranges::any_of(operands, [&](const Slope& part) { return part.reads(leaf); });
}

const Slope& slope_of(const PrimitiveRow& row) {
  static const std::map<Primitive, Slope> kSlopes = read_slopes();
  return kSlopes.at(row.id);
}

}  // namespace rosetta
