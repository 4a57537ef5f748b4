#include <algorithm>
#include <set>

#include "base/error.h"
#include "codegen/plan/verify/checks.h"

namespace rosetta::plan {

void WriteCheck::read(BufferId buffer, const Step& step) const {
  const Step* writer = writers_[buffer.index()];
  const Buffer::Home home = plan_[buffer].home;
  ensure(writer || home == Buffer::Home::Input || home == Buffer::Home::State,
         "a buffer is written before it is read");
  ensure(writer == &step || home != Buffer::Home::Scratch, "scratch stays within its kernel");
}

void WriteCheck::check(const Nest& nest, const Step& step) {
  for (const Expr& expr : nest.exprs) {
    // A task's first tile ignores what it loads there.
    const auto resumes = [&](const Store& store) { return store.resumes && store.access == expr.access; };
    if (expr.kind == Expr::Kind::Load && std::ranges::none_of(nest.stores, resumes))
      read(expr.access.buffer, step);
  }
  for (const Store& store : nest.stores) {
    ensure(plan_[store.access.buffer].home != Buffer::Home::Input, "an input is never written");
    if (store.adds) read(store.access.buffer, step);
    writers_[store.access.buffer.index()] = &step;
  }
}

void WriteCheck::check(const Step& step) {
  if (const auto* nest = std::get_if<Nest>(&step)) {
    check(*nest, step);
  } else if (const auto* kernel = std::get_if<Kernel>(&step)) {
    for (const Kernel::Stage& stage : kernel->stages) check(stage.nest, step);
  } else {
    for_each_use(step, [&](BufferId buffer, bool writes) {
      if (!writes) return read(buffer, step);
      ensure(plan_[buffer].home != Buffer::Home::Input, "an input is never written");
      writers_[buffer.index()] = &step;
    });
  }
}

// An output that has been made one with another buffer leaves an unused twin behind, so they go by their
// numbers.
void WriteCheck::finish() const {
  std::set<std::size_t> wanted;
  std::set<std::size_t> written;
  for (std::size_t n = 0; n < writers_.size(); ++n) {
    if (plan_.buffers[n].home != Buffer::Home::Output) continue;
    wanted.insert(plan_.buffers[n].argument);
    if (writers_[n]) written.insert(plan_.buffers[n].argument);
  }
  ensure(written == wanted, "every output is written");
}

}  // namespace rosetta::plan
