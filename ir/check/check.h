#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"
#include "ir/program.h"
#include "ir/residuals.h"

namespace rosetta {

class Files;
class Sources;
namespace record {
struct Record;
}

// What the caller supplies for an input: a file, in any format that `load` reads, or the elements themselves.
using InputData = std::variant<std::filesystem::path, Array>;

struct CheckOptions {
  enum class Mode {
    Run,       // every input has data or a default, so every Input of the program has its data
    Describe,  // as Run, but an input needs no data: for --check and the faces
    Library,   // inputs come with each call; bare expressions and traces are dropped; `save` is an error
    Backward,  // as Library, from the inputs and the real outputs' adjoints to the real inputs' adjoints
  };
  Mode mode = Mode::Run;
  std::map<std::string, std::string> defines;  // -D name=value; names in NFC
  std::map<std::string, InputData> inputs;     // --in name=data; names in NFC
  // --shape name=2,3: sizes and checks an input's axes as data of that shape would, but binds none.
  std::map<std::string, std::vector<std::int64_t>> shapes;
  std::optional<std::int64_t> assumed_size;  // for each axis of an input that nothing else sizes
  // Of those axes, the ones that a later statement sizes. check_program finds them.
  std::map<std::string, std::int64_t> later_sizes;
  std::set<std::string> real_state;    // the leaves that start whole and end real. check_program finds them.
  std::optional<Precision> precision;  // overrides the program's
  bool no_dropout = false;             // `dropout` keeps every element, as a trained model wants
  bool record = false;                 // fill in Checked::record
  bool saves_have_run = false;         // as in a session's transcript, so a `load` may follow a `save`
  Files* files = nullptr;              // where `use` and `load` read; the disk if null
};

// One line of `mc --check`.
struct Listing {
  std::string name;
  std::string description;           // an axis's size and relations, or a value's type
  std::optional<std::int64_t> size;  // of an axis that has a fixed one
};

struct Checked {
  Program program;                      // not yet lowered; of no use unless ok()
  std::vector<Diagnostic> diagnostics;  // errors and warnings, in the order found
  bool has_output_statement = false;
  std::vector<Listing> ledger;               // the user's axes and windows, as declared
  std::vector<Listing> names;                // top-level names, as first assigned
  std::vector<std::filesystem::path> files;  // what `use` and `load` read
  std::shared_ptr<const record::Record> record;
  ForwardPart forward;  // in Mode::Backward

  [[nodiscard]] bool ok() const;
};

// Parses and checks a whole program. Files that it uses are added to `sources`. Faults in the program and its
// data come back as diagnostics; so does a define or an input that the program lacks, with no span, under the
// names "unknown-define" and "unknown-input".
[[nodiscard]] Checked check_program(Sources& sources, FileId main, const CheckOptions& options = {});

}  // namespace rosetta
