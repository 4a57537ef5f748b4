#include "faces/cost/cost.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "base/unicode.h"
#include "faces/cost/marks.h"
#include "faces/cost/operations.h"
#include "faces/cost/parameters.h"
#include "faces/cost/places.h"
#include "runtime/memory.h"

namespace rosetta::cost {
namespace {

constexpr int kStatementWidth = 56;

// Counts are reals, since they may be too large for 64 bits.
struct Cost {
  std::map<NodeId, std::map<NodeId, double>> slices;  // of each parameter
  double operations = 0;
  double bytes = 0;
};

// Each statement's and function's cost, with all that it calls and holds. No span is the whole program.
using Costs = std::map<Span, Cost>;

// A function may stand twice on the way to a place, and is charged once.
template <typename Add>
void charge(Costs& costs, const Places& places, PlaceId place, const Add& add) {
  std::set<Span> around;
  for (; place.valid(); place = places[place].parent) around.insert(places[place].span);
  for (const Span span : around) add(costs[span]);
}

// 1,234,567
std::string grouped(double count) {
  std::string digits = fmt::format("{:.0f}", count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(digits.begin() + at, ',');
  return digits;
}

// 1,234,567 (1.23M)
std::string with_round_figure(double count) {
  constexpr std::string_view kPrefixes = "MGTPE";
  double scaled = count / 1e6;
  if (scaled < 1) return grouped(count);
  for (const char prefix : kPrefixes) {
    if (scaled < 999.5) return fmt::format("{} ({:.3g}{})", grouped(count), scaled, prefix);
    scaled /= 1000;
  }
  return grouped(count);
}

// Its first line, cut to fit, with nothing that a terminal would obey.
std::string excerpt(std::string_view text, int depth) {
  std::string line;
  int width = 2 * depth;
  for (char32_t character : unicode::decode(text.substr(0, text.find_first_of("\r\n")))) {
    if (character == U'\t' || unicode::is_control(character)) character = U' ';
    width += unicode::width(character);
    if (width >= kStatementWidth) return line + "…";
    line += unicode::encode(character);
  }
  return line;
}

class Lister {
 public:
  Lister(const record::Record& record, const Sources& sources, const Costs& costs,
         const Parameters& parameters)
      : record_(record), sources_(sources), costs_(costs), parameters_(parameters) {}

  std::vector<Report::Row> statements() {
    add_block(record_.program, 0);
    return std::exchange(rows_, {});
  }

  // The user's in the order of their files, and then the prelude's.
  std::vector<Report::Row> functions() {
    std::multimap<std::pair<bool, Span>, const record::Function*> functions;
    for (const record::Function& function : record_.functions) {
      if (costs_.contains(function.span))
        functions.emplace(std::pair(function.prelude, function.span), &function);
    }
    for (const auto& [order, function] : functions) {
      add_row(function->span, 0);
      const bool has_parts = function->body.size() > 1;
      if (has_parts) add_block(function->body, 1);
    }
    return std::exchange(rows_, {});
  }

 private:
  [[nodiscard]] std::string line_of(Span span) const {
    if (!record_.sources.contains(span.file)) return "prelude";
    const std::string line = std::to_string(sources_.locate(span).line);
    if (span.file == record_.file) return line;
    return excerpt(std::filesystem::path(sources_[span.file].name()).filename().string(), 0) + ":" + line;
  }

  // One row serves all the signatures that a statement is checked with. What costs nothing has none.
  void add_row(Span span, int depth) {
    const auto found = costs_.find(span);
    if (found == costs_.end() || !listed_.insert(span).second) return;
    const Cost& cost = found->second;
    double parameters = 0;
    for (const auto& [parameter, slices] : cost.slices) {
      double elements = 0;
      for (const auto& [slice, count] : slices) elements += count;
      parameters += std::min(elements, parameters_.sizes.at(parameter));
    }
    rows_.push_back({span, depth, line_of(span), excerpt(sources_.text(span), depth),
                     parameters > 0 ? grouped(parameters) : "-",
                     cost.operations > 0 ? grouped(cost.operations) : "-",
                     cost.bytes > 0 ? format_bytes(cost.bytes) : "-",
                     cost.operations / std::max(costs_.at(Span()).operations, 1.0)});
  }

  void add_block(const std::vector<record::StatementId>& block, int depth) {
    for (const record::StatementId id : block) {
      const record::Statement& statement = record_[id];
      if (statement.kind == record::Statement::Kind::Define) continue;
      add_row(statement.span, depth);
      add_block(statement.body, depth + 1);
      add_block(statement.otherwise, depth + 1);
    }
  }

  const record::Record& record_;
  const Sources& sources_;
  const Costs& costs_;
  const Parameters& parameters_;
  std::set<Span> listed_;
  std::vector<Report::Row> rows_;
};

std::vector<Report::Total> totals(const Cost& whole, const Parameters& parameters,
                                  const Operations& operations, const PlanSummary& plan) {
  double count = 0;
  for (const auto& [parameter, size] : parameters.sizes) count += size;
  const std::string differentiated =
      parameters.differentiated > 0
          ? fmt::format(", of which {} are differentiated", with_round_figure(parameters.differentiated))
          : "";
  return {{"parameters", with_round_figure(count) + differentiated},
          {"operations",
           fmt::format("{}{}, of which {} are in products{}", operations.is_bound ? "at most " : "",
                       with_round_figure(whole.operations), with_round_figure(operations.in_products),
                       plan.has_checkpoints ? ", with what checkpoints recompute" : "")},
          {"stored", format_bytes(whole.bytes)},
          {"peak memory",
           fmt::format("{}: {} of inputs and loaded data, {} of outputs, {} to work in{}",
                       format_bytes(plan.inputs + plan.outputs + plan.working), format_bytes(plan.inputs),
                       format_bytes(plan.outputs), format_bytes(plan.working),
                       plan.threads > 1 ? fmt::format(" on {} threads", plan.threads) : "")}};
}

constexpr std::size_t kColumns = 5;
constexpr std::size_t kTextColumn = 1;
using Cells = std::array<std::string, kColumns>;

std::string in_columns(const std::vector<Cells>& rows) {
  std::array<int, kColumns> widths{};
  for (const Cells& row : rows) {
    for (std::size_t at = 0; at < kColumns; ++at) widths[at] = std::max(widths[at], unicode::width(row[at]));
  }
  std::string text;
  for (const Cells& row : rows) {
    std::string line;
    for (std::size_t at = 0; at < kColumns; ++at) {
      const std::string padding(widths[at] - unicode::width(row[at]), ' ');
      line += (at == kTextColumn ? row[at] + padding : padding + row[at]) + "  ";
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace

Report report(const record::Record& record, const Program& program, const Sources& sources,
              const Planner& plan, const std::vector<std::string>& weights) {
  const Places places(record, program.graph);
  const Parameters parameters = find_parameters(record, program, weights);
  Costs costs;
  for (const Parameters::Use& use : parameters.uses) {
    charge(costs, places, places.of_checked(use.by),
           [&](Cost& cost) { cost.slices[use.part.parameter][use.part.slice] = use.part.elements; });
  }

  Program lowered = program;
  PlanSummary summary;
  try {
    mark_nodes(lowered, record.file);
    summary = plan(lowered);
  } catch (Error& error) {
    error.diagnostic.span = places.source_of(error.diagnostic.span);
    throw;
  }
  const auto place_of = [&](NodeId node) { return places.of_mark(lowered.graph[node].span); };
  const Operations operations = count_operations(lowered);
  for (std::size_t at = 0; at < operations.of_nodes.size(); ++at) {
    if (const double count = operations.of_nodes[at]; count > 0)
      charge(costs, places, place_of(NodeId(at)), [&](Cost& cost) { cost.operations += count; });
  }
  for (const PlanSummary::Array& array : summary.arrays)
    charge(costs, places, place_of(array.node), [&](Cost& cost) { cost.bytes += array.bytes; });

  const Cost& whole = costs[Span()];
  Lister lister(record, sources, costs, parameters);
  return {lister.statements(), lister.functions(), totals(whole, parameters, operations, summary),
          Fusion(program, lowered.graph, summary)};
}

std::string text(const Report& report) {
  std::vector<Cells> cells;
  const auto add = [&](const std::string& what, const std::vector<Report::Row>& rows) {
    cells.push_back({"line", what, "parameters", "operations", "stored"});
    for (const Report::Row& row : rows) {
      const std::string indent(2 * static_cast<std::size_t>(row.depth), ' ');
      cells.push_back({row.line, indent + row.text, row.parameters, row.operations, row.stored});
    }
  };
  add("statement", report.statements);
  if (!report.functions.empty()) {
    cells.emplace_back();
    add("function", report.functions);
  }
  std::string text = in_columns(cells) + '\n';
  for (const Report::Total& total : report.totals) text += fmt::format("{:13}{}\n", total.name, total.text);
  return text;
}

}  // namespace rosetta::cost
