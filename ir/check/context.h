#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "ir/check/check.h"
#include "ir/check/dropouts.h"
#include "ir/check/fault.h"
#include "ir/check/files.h"
#include "ir/check/flow.h"
#include "ir/check/grouping/review.h"
#include "ir/check/known_values.h"
#include "ir/check/ledger.h"
#include "ir/check/recorder.h"
#include "ir/check/regions.h"
#include "ir/check/reporter.h"
#include "ir/check/scope.h"
#include "ir/check/wording.h"
#include "runtime/destination.h"

// The checker walks the syntax tree once per call, and adds nodes as it goes:
//
//   statements/    what each kind of statement does to names, the ledger and the program's edge
//   expressions/   how a phrase is read, and how a function is called
//   grouping/      which lines are refused for suggesting another reading, and how they are rewritten
//   primitives/    each built-in function's rule for types, and its nodes
//   index/         what each name in the text proved to be, for an editor
//
// A mistake is thrown as an Error, which the statement that it is in reports.
namespace rosetta::check {

class Indexer;

// Where random draws stand: each one written, in each call, is a new site.
struct RandomStream {
  std::int64_t seed = 0;
  Value run_time_seed;  // added to that, if it is an array
  std::int64_t sites = 0;
};

// What the top-level statements have said about the program's edge.
struct Interface {
  struct State {
    Value first;  // as a call finds it
    Span span;
    std::vector<InputId> inputs;  // in a library, one for each leaf
  };

  std::vector<NamedTensor> inputs;    // the leaves of those declared
  std::set<std::string> input_names;  // and those of their leaves
  std::vector<std::pair<const syntax::Outputs*, record::StatementId>> outputs;
  std::string last_assigned;  // outside any loop
  std::map<std::string, std::string> docs;
  std::set<std::string> defined;  // the -D names that an assignment has taken
  std::optional<Precision> precision;
  Span precision_span;
  std::set<std::filesystem::path> used;
  std::vector<std::filesystem::path> files;

  std::map<std::string, State> state;
  bool has_assigned_state = false;
  std::set<std::string> turned_real;  // the leaves of state that start whole and end real

  AxisOrder bounded;  // by `axis a ≤ n`
  // While an input's default is checked: the varying axes that it fills, and with how many elements.
  std::optional<std::vector<std::pair<AxisOrder, std::int64_t>>> default_sizes;
  std::map<SizeId, std::int64_t> sizes_of_defaults;  // in a library

  // Whether the source file is new, under any of its paths.
  bool note_used(const std::filesystem::path& path);
  void note_file(const std::filesystem::path& path);
};

// Files are read before the program runs, so no `load` may come after a `save` of its file.
struct FileOrder {
  std::map<FileIdentity, Span> saves;
  std::vector<std::pair<std::vector<std::string>, Span>> numbered_saves;  // the pieces around the numbers
  // By the outermost loop that repeats.
  std::map<std::pair<RegionId, FileIdentity>, std::pair<std::filesystem::path, Span>> loads_in_loops;
};

struct Customs {
  bool any = false;
  std::vector<NodeId> adjoints;  // the stand-ins for δ in the rules that are being checked
  std::size_t regions = 0;       // how many were open around the outermost of those

  [[nodiscard]] bool is_in_rule() const { return !adjoints.empty(); }
};

// What is remembered of earlier errors, to keep one mistake to one message.
struct Recovery {
  std::set<std::string> unknown_names;
  bool any_name_may_exist = false;                  // a `use` failed
  std::set<const syntax::Block*> failed_functions;  // during the present top-level statement
  bool gave_up = false;                             // a limit on the whole program was passed
};

// Everything that lasts from one statement to the next.
class Context {
 public:
  // Starts with the built-in names and the prelude.
  Context(Sources& all_sources, CheckOptions given);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  // Parses a file and reports its syntax errors. The tree lives as long as the context.
  const syntax::Module& parse(FileId file);
  [[nodiscard]] const std::deque<syntax::Module>& modules() const { return modules_; }
  void report(Diagnostic found);
  // A run-time fault in the nodes added from now on is reported here, or at the outermost call.
  void at(Span span) { graph.span = reporter.calls.empty() ? span : reporter.calls.front().span; }
  std::int64_t tick() { return ++clock_; }
  int new_serial() { return serials_++; }

  [[nodiscard]] Files& files() { return options.files != nullptr ? *options.files : disk_; }
  // A path is relative to the source file that names it.
  [[nodiscard]] std::filesystem::path locate(const std::string& path, Span written) const;
  // The same path, as the file that is being recorded would write it.
  [[nodiscard]] std::string from_main_file(const std::string& path, Span written) const;
  [[nodiscard]] bool is_library() const {
    return options.mode == CheckOptions::Mode::Library || options.mode == CheckOptions::Mode::Backward;
  }
  [[nodiscard]] bool is_whole(NodeId node) const { return graph[node].type.element == Element::Whole; }
  // Adds an input to the program, and returns its node.
  NodeId add_input(Input input);
  // Rounds the real inputs to the program's precision, but widens no data. Until then a literal keeps all its
  // digits, since a size may be worked out from it.
  void settle_precision();

  // The top-level names as `mc --check` lists them, in the order first assigned.
  [[nodiscard]] std::vector<Listing> names() const;

  Sources& sources;
  const CheckOptions options;
  Program program;
  Graph& graph = program.graph;
  Ledger ledger;
  Wording say{sources, graph, ledger};
  Reporter reporter{say};
  Recorder recorder{sources, graph, ledger};
  KnownValues known_values{program};
  Flow flow{graph};
  Regions regions{program};
  grouping::Review review{sources};
  RandomStream stream;
  Dropouts dropouts;
  Customs customs;
  Interface interface;
  FileOrder file_order;
  Recovery recovery;
  Indexer* indexer = nullptr;  // if an index is being made

  Scope predefined;
  Scope top{.parent = &predefined};
  std::vector<Scope*> calls;     // the scopes of the calls being checked, outermost first
  std::size_t axes_claimed = 0;  // grows whenever an axis's name comes to mean a call's own
  // Errors that stand only if a value is still whole once every loop is closed.
  std::vector<std::pair<NodeId, Diagnostic>> if_whole;
  std::vector<std::pair<NodeId, Diagnostic>> if_real;  // and only if it no longer is
  std::size_t terms_checked = 0;
  int open_blocks = 0;
  std::map<SizeId, NodeId> counts;  // the iterations that each loop with `until` ran, until its axis ends
  std::map<AxisId, AxisId> cropped_axes;  // what the program's edge sees of each padded axis

  // Counts one more level of brackets, blocks, calls or used files while it lives.
  class Nested {
   public:
    Nested(Context& context, Span span);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --depth_; }

   private:
    int& depth_;
  };

 private:
  void define_predefined_names();

  Scope prelude_{.parent = &predefined};  // adds the private built-ins
  std::deque<syntax::Module> modules_;
  Files disk_;
  std::int64_t clock_ = 0;
  int serials_ = 0;
  int depth_ = 0;
};

}  // namespace rosetta::check
