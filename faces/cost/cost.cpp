#include "faces/cost/cost.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <set>

#include "base/unicode.h"
#include "faces/cost/operations.h"
#include "faces/cost/parameters.h"
#include "faces/cost/places.h"
#include "runtime/memory.h"

namespace rosetta::cost {
namespace {

constexpr int kStatementWidth = 56;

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
  std::string line(2 * static_cast<std::size_t>(depth), ' ');
  int width = 2 * depth;
  for (char32_t character : unicode::decode(text.substr(0, text.find_first_of("\r\n")))) {
    if (character == U'\t' || unicode::is_control(character)) character = U' ';
    width += unicode::width(character);
    if (width >= kStatementWidth) return line + "…";
    line += unicode::encode(character);
  }
  return line;
}

class Table {
 public:
  Table(const record::Record& record, const Sources& sources, const Costs& costs,
        const Parameters& parameters)
      : record_(record), sources_(sources), costs_(costs), parameters_(parameters) {
    add_heading("statement");
    add_block(record.program, 0);
    add_functions();
  }

  [[nodiscard]] std::string text() const {
    std::array<int, kColumns> widths{};
    for (const Row& row : rows_) {
      for (std::size_t at = 0; at < kColumns; ++at)
        widths[at] = std::max(widths[at], unicode::width(row[at]));
    }
    std::string text;
    for (const Row& row : rows_) {
      std::string line;
      for (std::size_t at = 0; at < kColumns; ++at) {
        const std::string padding(widths[at] - unicode::width(row[at]), ' ');
        line += (at == kTextColumn ? row[at] + padding : padding + row[at]) + "  ";
      }
      text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
    }
    return text;
  }

 private:
  static constexpr std::size_t kColumns = 5;
  static constexpr std::size_t kTextColumn = 1;
  using Row = std::array<std::string, kColumns>;

  void add_heading(const std::string& what) {
    rows_.push_back({"line", what, "parameters", "operations", "stored"});
  }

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
    rows_.push_back({line_of(span), excerpt(sources_.text(span), depth),
                     parameters > 0 ? grouped(parameters) : "-",
                     cost.operations > 0 ? grouped(cost.operations) : "-",
                     cost.bytes > 0 ? format_bytes(cost.bytes) : "-"});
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

  // The user's in the order of their files, and then the prelude's.
  void add_functions() {
    std::multimap<std::pair<bool, Span>, const record::Function*> functions;
    for (const record::Function& function : record_.functions) {
      if (costs_.contains(function.span))
        functions.emplace(std::pair(function.prelude, function.span), &function);
    }
    if (functions.empty()) return;
    rows_.emplace_back();
    add_heading("function");
    for (const auto& [order, function] : functions) {
      add_row(function->span, 0);
      const bool has_parts = function->body.size() > 1;
      if (has_parts) add_block(function->body, 1);
    }
  }

  const record::Record& record_;
  const Sources& sources_;
  const Costs& costs_;
  const Parameters& parameters_;
  std::set<Span> listed_;
  std::vector<Row> rows_;
};

std::string totals(const Cost& whole, const Parameters& parameters, const Operations& operations,
                   const Storage& storage) {
  double count = 0;
  for (const auto& [parameter, size] : parameters.sizes) count += size;
  std::string text = "parameters   " + with_round_figure(count);
  if (parameters.differentiated > 0)
    text += fmt::format(", of which {} are differentiated", with_round_figure(parameters.differentiated));
  text += fmt::format("\noperations   {}{}, of which {} are in products{}\n",
                      operations.is_bound ? "at most " : "", with_round_figure(whole.operations),
                      with_round_figure(operations.in_products),
                      storage.has_checkpoints ? ", with what checkpoints recompute" : "");
  text += fmt::format("stored       {}\n", format_bytes(whole.bytes));
  text +=
      fmt::format("peak memory  {}: {} of inputs and loaded data, {} of outputs, {} to work in{}\n",
                  format_bytes(storage.inputs + storage.outputs + storage.working),
                  format_bytes(storage.inputs), format_bytes(storage.outputs), format_bytes(storage.working),
                  storage.threads > 1 ? fmt::format(" on {} threads", storage.threads) : "");
  return text;
}

}  // namespace

std::string report(const record::Record& record, Program program, const Sources& sources,
                   const Planner& plan) {
  const Places places(record, program.graph);
  const Parameters parameters = find_parameters(record, program);
  Costs costs;
  for (const Parameters::Use& use : parameters.uses) {
    charge(costs, places, places.of_checked(use.by),
           [&](Cost& cost) { cost.slices[use.part.parameter][use.part.slice] = use.part.elements; });
  }

  Storage storage;
  try {
    places.mark(program);
    storage = plan(program);
  } catch (Error& error) {
    error.diagnostic.span = places.source_of(error.diagnostic.span);
    throw;
  }
  const auto place_of = [&](NodeId node) { return Places::of_mark(program.graph[node].span); };
  const Operations operations = count_operations(program);
  for (std::size_t at = 0; at < operations.of_nodes.size(); ++at) {
    if (const double count = operations.of_nodes[at]; count > 0)
      charge(costs, places, place_of(NodeId(at)), [&](Cost& cost) { cost.operations += count; });
  }
  for (const Storage::Array& array : storage.arrays)
    charge(costs, places, place_of(array.node), [&](Cost& cost) { cost.bytes += array.bytes; });

  const Cost& whole = costs[Span()];
  return Table(record, sources, costs, parameters).text() + '\n' +
         totals(whole, parameters, operations, storage);
}

}  // namespace rosetta::cost
