#include "faces/cost/marks.h"

#include "ir/passes/compact.h"

namespace rosetta::cost {

void mark_nodes(Program& program, FileId file) {
  passes::compact(program, [&](NodeId id) {
    const auto mark = static_cast<std::uint32_t>(id.index() + 1);
    return Span{file, mark, mark};
  });
}

}  // namespace rosetta::cost
