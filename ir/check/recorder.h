#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/source.h"
#include "ir/check/ledger.h"
#include "ir/check/scope.h"
#include "ir/record.h"

namespace rosetta::check {

// Writes down what the checker resolves, for the faces. Until it is started, and once it is stopped, it does
// nothing and returns no valid id.
class Recorder {
 public:
  using ExprId = record::ExprId;
  using SymbolId = record::SymbolId;
  using NamedValues = std::vector<std::pair<std::string, Value>>;

  Recorder(const Sources& sources, const Graph& graph, const Ledger& ledger)
      : sources_(sources), graph_(graph), ledger_(ledger) {}

  void start(FileId main);
  void stop() { record_.reset(); }
  [[nodiscard]] FileId file() const { return record_ ? record_->file : FileId(); }
  // Null unless it is running. `top` is the top-level scope.
  [[nodiscard]] std::shared_ptr<const record::Record> finish(const Scope& top);

  FileId prelude;

  // Each of these returns a symbol, and notes that the text at `span`, if there is one, stands for it.
  SymbolId axis(AxisId axis, Span span);
  SymbolId name(const Scope& owner, const std::string& name, const Value& value, Span span);
  SymbolId primitive(Primitive primitive, bool has_left, Span span);
  SymbolId builtin(const Builtin& builtin, bool has_left, Span span);
  SymbolId loop(Span statement);
  // The `←` between a target and its value.
  SymbolId arrow(Span target, Span value);
  // Gives a collected name's symbol its whole type, in place of one slice's.
  void collected(const Scope& owner, const std::string& name, const Value& value);
  // A symbol keeps what the first call gives it.
  void document(SymbolId symbol, const std::optional<syntax::Comment>& comment);

  ExprId add(record::Expr expr, const Value& value);
  void set_value(ExprId expr, const Value& value);
  // The two choices of a `where`, from the pair that holds them.
  std::vector<ExprId> choices(const Operand& pair);
  // The tuple of these names or fields; a lone one is itself.
  ExprId add_targets(std::vector<ExprId> parts, Span span);
  void add(record::Statement made, const syntax::Statement& written);
  // The id that the next statement will have, for one whose value is known only when the program ends.
  [[nodiscard]] record::StatementId next_statement() const;
  void set_value(record::StatementId statement, ExprId value);

  // Each adds to the provenance.
  void bound(const Scope& scope, const std::string& name, const Value& value, RegionId carried_by = {});
  void called(const std::string& name, const record::Expr& call, std::vector<NodeId> arguments,
              const Value& result);
  void differentiated(record::Provenance::Derivative made, const NamedValues& places, const Value& result);
  void happened(record::Provenance::Event made, const NamedValues& values);

  // How much there is so far.
  struct Mark {
    NodeId latest;
    std::size_t exprs = 0;
    std::size_t symbols = 0;
  };
  [[nodiscard]] Mark mark() const;
  // Keeps the text and types of what has been recorded since, but not its nodes, which never run as they are.
  void forget_values(const Mark& since);

  // Statements go to the innermost open block.
  void open_block();
  std::vector<record::StatementId> close_block();
  void open_function();
  // Forgets the call, if the function has been recorded with the same types before.
  record::FunctionId close_function(record::Function made);

 private:
  struct OpenFunction {
    std::size_t exprs = 0;  // how many there were before it
    std::size_t statements = 0;
    std::vector<std::int32_t> signature;  // of its own expressions
  };

  SymbolId symbol(const void* owner, record::Symbol made, Span span);
  [[nodiscard]] NodeId latest() const { return NodeId(graph_.size() - 1); }
  ExprId copy(ExprId expr);
  void add_ledger(const Scope& top);
  void name_own_axes();

  const Sources& sources_;
  const Graph& graph_;
  const Ledger& ledger_;
  std::shared_ptr<record::Record> record_;
  std::map<std::tuple<const void*, record::Role, std::string, std::string>, SymbolId> symbols_;
  std::set<SymbolId> typed_;
  std::set<SymbolId> documented_;
  std::vector<std::vector<record::StatementId>> blocks_;
  std::vector<OpenFunction> functions_;
  std::map<std::pair<Span, std::vector<std::int32_t>>, record::FunctionId> signatures_;
};

}  // namespace rosetta::check
