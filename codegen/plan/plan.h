#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/id_set.h"
#include "codegen/plan/cpu/scheduled_nest.h"
#include "support/call.h"
#include "support/routines/routine.h"

namespace rosetta::plan {

struct Buffer {
  enum class Home : std::uint8_t {
    Input,
    Output,
    State,    // an input that the call replaces
    Shared,   // in the arena
    Scratch,  // one tile, in the arena of the thread that works on it
  };
  Home home = Home::Shared;
  DType dtype = DType::F64;
  std::vector<std::int64_t> extents;
  std::vector<SizeId> sizes;  // of a node's own axes: each that varies, or no valid id
  NodeId node;                // the value that it holds
  std::string name;           // of an input or an output

  std::vector<int> order;  // the dimensions, outermost first
  bool dense = false;      // others read it, so it has no padding
  bool keeps_order = false;
  bool is_constant = false;       // it is the same in every call, in a plan that may prepare
  bool carried = false;           // a loop's slot
  std::int64_t row_multiple = 1;  // the innermost dimension is padded to this
  // If not 0, the innermost dimension is cut into panels this wide, and the other dimensions from
  // order[panel_depth] on lie within each panel.
  std::int64_t panel = 0;
  int panel_depth = 0;

  std::size_t argument = 0;  // of an input or an output: its number among the entry's arrays
  std::int64_t offset = 0;   // of any other: in bytes, once the plan has an arena

  [[nodiscard]] bool external() const { return home != Home::Shared && home != Home::Scratch; }
  [[nodiscard]] double volume() const;
  // In elements. A panelled dimension's holds at the multiples of the panel.
  [[nodiscard]] std::vector<std::int64_t> strides() const;
  [[nodiscard]] std::int64_t bytes() const;  // INT64_MAX if that overflows
};

// A loop that a kernel's nests share, cut into tiles. A task is one run of tiles along each split.
struct Split {
  std::string name;
  std::int64_t extent = 1;
  std::int64_t tile = 1;
  std::int64_t run = 1;
  std::optional<Length> length;  // with one, any tile may be the last
  bool from_both_ends = false;   // its tiles are taken as 0, last, 1, last − 1…

  [[nodiscard]] std::int64_t tiles() const { return divide_up(extent, tile); }
  [[nodiscard]] std::int64_t chunks() const { return divide_up(tiles(), run); }
  [[nodiscard]] bool has_tail() const { return !length && extent % tile != 0; }

  bool operator==(const Split&) const = default;
};

using Splits = PerSplit<Split>;
[[nodiscard]] std::int64_t count_tasks(const Splits& splits);

// How a kernel leaves out the columns that a mask hides from a whole tile of rows.
struct Skipping {
  std::int64_t columns = 0;
  Linear shown;              // the columns that the tile needs
  std::int64_t granule = 1;  // that is rounded up to, to give the Limit
  // Scalars. If a tile leaves one that is not 0, its task is done again over all the columns.
  std::vector<BufferId> guards;

  bool operator==(const Skipping&) const = default;
};

// An array whose tiles go through scratch, as write_behind.h describes.
struct WrittenBehind {
  BufferId staging;  // two rows, each with room for a tile and a page
  BufferId destination;
  Linear start;  // of the tile, in the destination
  std::size_t stage = 0;
  std::vector<std::int64_t> lengths;  // of the tile, in each of that stage's variants

  bool operator==(const WrittenBehind&) const = default;
};

// What a kernel gives to code that others run too: see share.h.
struct SharedCode {
  std::size_t original = 0;  // the step that the code is made from
  std::vector<BufferId> buffers;
  std::vector<std::int64_t> sites;

  bool operator==(const SharedCode&) const = default;
};

// Nests that run one after another on each tile, so that what passes between them stays in cache.
struct Kernel {
  struct Stage {
    Nest nest;                   // over a full tile
    PerSplit<LoopId> loops;      // the one that each split cuts, if any
    bool on_every_tile = false;  // even where only a split that does not cut it has moved
    // Once it is scheduled, its code for each choice of full or last tile: bit n of the position is set for
    // the short last tile of the n-th of `tails_of`.
    std::vector<ScheduledNest> variants;
    double share = 0;  // of the kernel's prefetching and writing behind, which goes on while it works

    [[nodiscard]] bool is_cut_by(SplitId split) const { return loops[split].valid(); }
    // A stage over just some of its loops, with no stores yet.
    [[nodiscard]] Stage part(LoopMask kept, NestLoop::Role role) const;
    // It runs only when a split that cuts it has moved, and its result stays until then.
    [[nodiscard]] bool is_hoisted() const { return !on_every_tile && loops.find({}).valid(); }

    bool operator==(const Stage&) const = default;
  };

  Splits splits;
  std::vector<Stage> stages;
  IdSet<BufferId> locals;   // that its stages only pass to one another
  bool repeatable = false;  // running a task twice does no harm
  bool parallel = false;
  std::int64_t portions = 1;  // the most shares of its tasks that are each worth a thread's claim
  std::optional<Skipping> skipping;
  std::vector<WrittenBehind> written_behind;
  std::optional<SharedCode> shared;

  [[nodiscard]] std::int64_t tasks() const { return count_tasks(splits); }
  // The different tiles that a stage works on.
  [[nodiscard]] double tiles_of(const Stage& stage) const;
  // The splits that cut a stage and have a short last tile.
  [[nodiscard]] std::vector<SplitId> tails_of(const Stage& stage) const;
  // The extents of its nest, in one of its variants.
  [[nodiscard]] Extents extents_of(const Stage& stage, std::size_t variant) const;
  // The nodes that it may find at fault.
  [[nodiscard]] std::vector<NodeId> checks() const;

  bool operator==(const Kernel&) const = default;
};

struct LoopBegin {
  std::string name;
  std::int64_t count = 1;
  bool reversed = false;
  std::optional<Length> length;
  BufferId counter;  // of a counted loop: see op::Loop
};
struct LoopEnd {
  BufferId counter;
};

// Gives a counted size the value of a whole scalar.
struct SetSize {
  SizeId size;
  BufferId value;
};

// With no valid effect, it only keeps the values as they are until then.
struct Perform {
  EffectId effect;
  std::vector<BufferId> values;
};

// Fills in a RoutineCall, and makes it. Its buffers are dense.
struct Call {
  struct Array {
    BufferId buffer;
    std::int64_t row_stride = 0;
    std::vector<std::int64_t> strides;
  };

  RoutineKind kind;
  RoutineElement element;
  Linear n, m;
  NodeId check;
  std::vector<Linear> counts;
  std::vector<Array> operands;
  Array result;
  BufferId workspace;
  std::int64_t scratch_bytes = 0;  // for each thread
};

// A plan starts with bare nests, and ends with kernels in their place.
using Step = std::variant<Nest, Kernel, LoopBegin, LoopEnd, SetSize, Perform, Call>;

struct Plan;

// What fills one of a plan's inputs from others that are constant: see prepare.h.
struct Preparation {
  BufferId array;
  std::shared_ptr<Plan> plan;
  std::vector<BufferId> origins;  // for each of that plan's buffers, the one that it stands for
};

struct Plan {
  std::string name;                       // that tells its functions from those of other plans
  std::vector<Preparation> preparations;  // each after those that it reads
  std::deque<Buffer> buffers;
  std::vector<Step> steps;
  std::optional<ArenaSize> arena;  // once its buffers are placed

  [[nodiscard]] Buffer& operator[](BufferId id) { return buffers[id.index()]; }
  [[nodiscard]] const Buffer& operator[](BufferId id) const { return buffers[id.index()]; }
  BufferId add(Buffer buffer);
  // The steps of one kind.
  template <typename Kind>
  [[nodiscard]] std::vector<std::reference_wrapper<Kind>> all() {
    std::vector<std::reference_wrapper<Kind>> found;
    for (Step& step : steps) {
      if (auto* kind = std::get_if<Kind>(&step)) found.emplace_back(*kind);
    }
    return found;
  }
};

// The step whose code a kernel runs.
[[nodiscard]] std::size_t code_of(const Plan& plan, std::size_t step);

// Calls `visit(buffer, writes)` for every use of a buffer by a step.
void for_each_use(const Step& step, const std::function<void(BufferId, bool)>& visit);

// The number of the element that an access names.
[[nodiscard]] Linear address(const Buffer& buffer, const Access& access);
// Replaces each access's indices by its address, and coalesces the loops.
void flatten(const Plan& plan, Nest& nest);

}  // namespace rosetta::plan
