#include "parser/cursor.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

namespace rosetta::syntax {
namespace {

struct BracketPair {
  TokenKind opener;
  TokenKind closer;
  std::string_view closing_text;
};

constexpr BracketPair kPairs[] = {{TokenKind::OpenParen, TokenKind::CloseParen, ")"},
                                  {TokenKind::OpenBracket, TokenKind::CloseBracket, "]"},
                                  {TokenKind::OpenBrace, TokenKind::CloseBrace, "}"}};

const BracketPair& pair_of(const Token& opener) {
  return *std::ranges::find(kPairs, opener.kind, &BracketPair::opener);
}

std::string describe(const Token& token) {
  if (token.is(TokenKind::LineEnd) || token.is(TokenKind::End)) return "the end of the line";
  return fmt::format("`{}`", token.text);
}

}  // namespace

bool opens(const Token& token) {
  return token.is(TokenKind::OpenParen) || token.is(TokenKind::OpenBracket) || token.is(TokenKind::OpenBrace);
}

bool closes(const Token& token) {
  return token.is(TokenKind::CloseParen) || token.is(TokenKind::CloseBracket) ||
         token.is(TokenKind::CloseBrace);
}

std::vector<std::size_t> match_brackets(std::span<const Token> tokens) {
  std::vector<std::size_t> partners(tokens.size(), kNoPartner);
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (opens(tokens[i])) open.push_back(i);
    if (open.size() > kMaxNesting) {
      throw Error(
          "too-deep",
          fmt::format("brackets are nested more than {} deep; give names to the inner parts", kMaxNesting),
          tokens[i].span);
    }
    if (!closes(tokens[i])) continue;
    // Any brackets that were opened since the partner are left unclosed.
    const auto partner = std::find_if(
        open.rbegin(), open.rend(), [&](std::size_t at) { return tokens[i].is(pair_of(tokens[at]).closer); });
    if (partner == open.rend()) continue;
    partners[i] = *partner;
    partners[*partner] = i;
    open.erase(partner.base() - 1, open.end());
  }
  return partners;
}

Cursor::Cursor(const Sources& sources, std::span<const Token> tokens)
    : sources_(sources), all_tokens_(tokens) {
  const std::vector<std::size_t> partners = match_brackets(tokens);
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const bool lines_continue = !open.empty() && !tokens_[open.back()]->is(TokenKind::OpenBrace);
    if (token.is(TokenKind::Comment) || (token.is(TokenKind::LineEnd) && lines_continue)) continue;
    const std::size_t index = tokens_.size();
    tokens_.push_back(&token);
    partners_.push_back(kNoPartner);
    if (partners[i] == kNoPartner) continue;
    if (opens(token)) {
      open.push_back(index);
    } else {
      partners_[index] = open.back();
      partners_[open.back()] = index;
      open.pop_back();
    }
  }
}

const Token& Cursor::token(std::size_t index) const { return *tokens_[std::min(index, tokens_.size() - 1)]; }

std::size_t Cursor::skip(std::size_t index) const {
  return (opens(token(index)) && has_partner(index) ? partners_[index] : index) + 1;
}

bool Cursor::ends_statement(std::size_t index) const {
  const Token& next = token(index);
  return next.is(TokenKind::LineEnd) || next.is(TokenKind::End) || next.is(Primitive::Diamond) ||
         (next.is(TokenKind::CloseBrace) && has_partner(index));
}

const Token& Cursor::open() {
  if (has_partner(at_)) return take();
  const Token& opener = peek();
  Error error("unclosed-bracket",
              fmt::format("this `{}` is never closed by a `{}`", opener.text, pair_of(opener).closing_text),
              opener.span);
  for (std::size_t i = at_ + 1; !ends_statement(i); i = skip(i)) {
    // An unclosed text swallows the brackets after it, so it is the real fault.
    if (token(i).is(TokenKind::UnclosedText)) throw explain_invalid(token(i));
    if (!closes(token(i))) continue;
    error.diagnostic.labels = {{opener.span, "opened here"}, {token(i).span, "does not match it"}};
    break;
  }
  throw error;
}

void Cursor::fail(std::string_view wanted) const {
  const Token& found = peek();
  if (found.is_invalid()) throw explain_invalid(found);
  if (closes(found) && !has_partner(at_)) {
    throw Error("unclosed-bracket", fmt::format("this `{}` closes no bracket", found.text), found.span);
  }
  const bool is_blank = found.is(TokenKind::LineEnd) || found.is(TokenKind::End);
  const Span after_previous{found.span.file, previous().span.end, previous().span.end};
  throw Error("syntax", fmt::format("expected {}, but found {}", wanted, describe(found)),
              is_blank ? after_previous : found.span);
}

}  // namespace rosetta::syntax
