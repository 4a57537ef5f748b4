#include "codegen/plan/winograd/winograd.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "codegen/plan/winograd/blocks.h"

namespace rosetta::plan {
namespace {

using Part = Convolution::Part;
using Role = NestLoop::Role;

// Writes the quick way to one part of a convolution, and then the remedy.
class Rewriter : Blocks {
 public:
  Rewriter(Plan& plan, Nest replaced, const Convolution& convolution)
      : Blocks(plan, std::move(replaced), convolution), image_extents_(plan[parts.image.buffer].extents) {}

  void compute_result() {
    const Sketched kernel = copy_kernel();
    const Sketched blocks = convolve(kernel);
    copy_out(blocks);
    const Sketched test = test_finite(blocks, own_all(parts.images));
    const std::optional<Sketched> padded = pad_if(test);
    Sketch redo = remedy(test);
    redo.store(moved(parts.result, redo), redo.sum(redo.load(redo.place(kernel)) * load_image(padded, redo)));
    add(std::move(redo));
    read_if(test);
  }

  void compute_image_gradient() {
    const Sketched kernel = copy_kernel();
    const Sketched blocks = convolve(kernel);
    copy_out(blocks);
    const Sketched test = test_finite(blocks, own_all(parts.images));
    clear_image_if(test);
    Sketch redo = remedy(test);
    redo.add_to(moved(parts.image, redo),
                redo.sum(redo.load(redo.place(kernel)) * redo.load(moved(parts.result, redo))));
    add(std::move(redo));
    read_if(test);
  }

  void compute_kernel_gradient() {
    const Sketched gradient = kernel_gradient();
    Sketch copy = nest(gradient.dimensions);
    copy.store(moved(parts.kernel, copy), copy.load(copy.place(gradient)));
    add(std::move(copy));
    const Sketched test = test_finite(gradient, {});
    const std::optional<Sketched> padded = pad_if(test);
    Sketch redo = remedy(test);
    redo.store(moved(parts.kernel, redo),
               redo.sum(redo.load(moved(parts.result, redo)) * load_image(padded, redo)));
    add(std::move(redo));
  }

 private:
  // The padded image, which the plain nest alone needs.
  std::optional<Sketched> pad_if(const Sketched& test) {
    if (!parts.padding) return {};
    const Dimension row = like(y.at_position, y.reach());
    const Dimension column = like(x.at_position, x.reach());
    const Sketched padded = buffer(joined({own_all(parts.images), {row, column}, own_all(parts.channels)}));
    Sketch clear = remedy(test, padded.dimensions);
    clear.store(clear.place(padded), clear.constant(0));
    add(std::move(clear));
    Sketch copy = remedy(test, padded.dimensions,
                         {{row, y.inside.end - y.inside.first}, {column, x.inside.end - x.inside.first}});
    for (const auto& [way, along] : {std::pair(&y, row), std::pair(&x, column)}) {
      copy.set(along, copy.at(along) + Linear(way->inside.first));
      copy.set(way->at_tap, copy.at(along));
    }
    do_work_of(*parts.padding, copy.place(padded), copy);
    add(std::move(copy));
    return padded;
  }

  Term load_image(const std::optional<Sketched>& padded, Sketch& redo) const {
    if (!padded) return redo.load(moved(parts.image, redo));
    const auto row = padded->dimensions.begin() + std::ssize(own_all(parts.images));
    for (const auto& [way, along] : {std::pair(&y, row[0]), std::pair(&x, row[1])})
      redo.set(along, redo.at(way->at_position) * way->stride + redo.at(way->at_tap));
    return redo.load(redo.place(*padded));
  }

  void read_if(const Sketched& test) {
    if (!parts.reader) return;
    const Dimension row = like(y.at_position, y.count);
    const Dimension column = like(x.at_position, x.count);
    Sketch redo = remedy(test, joined({own_all(parts.images | kept()), {row, column}}));
    go_to(redo, y, redo.at(row));
    go_to(redo, x, redo.at(column));
    do_work_of(*parts.reader, moved(destination(), redo), redo);
    add(std::move(redo));
  }

  // All that the plain nest adds to, and all that is read.
  void clear_image_if(const Sketched& test) {
    Sketch clear = remedy(test, own_all(parts.images | parts.channels));
    Access place = moved(parts.image, clear);
    for (const Way* way : {&y, &x}) {
      if (way->dimension < 0) continue;
      const Dimension whole = like(way->at_position, image_extents_[way->dimension]);
      clear.add_loops({whole}, Role::Free);
      place.index[way->dimension] = clear.at(whole);
    }
    clear.store(std::move(place), clear.constant(0));
    add(std::move(clear));
  }

  std::vector<std::int64_t> image_extents_;
};

void drop_unread(Plan& plan, const std::set<BufferId>& buffers) {
  const Lifetimes lifetimes(plan);
  std::erase_if(plan.steps, [&](const Step& step) {
    const auto* nest = std::get_if<Nest>(&step);
    if (!nest) return false;
    const BufferId written = nest->stores[0].access.buffer;
    return buffers.contains(written) && std::ranges::all_of(lifetimes.uses(written), &Use::writes);
  });
}

void mark_remedies_buffers(Plan& plan) {
  for (Buffer& buffer : plan.buffers) buffer.for_remedy = true;
  for (const Step& step : plan.steps) {
    const auto* nest = std::get_if<Nest>(&step);
    if (!nest || !nest->is_remedy)
      for_each_use(step, [&](BufferId buffer, bool) { plan[buffer].for_remedy = false; });
  }
}

}  // namespace

void use_winograd(Plan& plan, const Target& target) {
  const Lifetimes lifetimes(plan);
  std::vector<std::optional<Convolution>> found;
  for (int step = 0; step < std::ssize(plan.steps); ++step)
    found.push_back(find_convolution(plan, lifetimes, step, target));

  std::set<std::size_t> taken_over;
  std::set<BufferId> padded;
  std::vector<Step> steps = std::exchange(plan.steps, {});
  for (std::size_t step = 0; step < steps.size(); ++step) {
    if (!found[step]) {
      if (!taken_over.contains(step)) plan.steps.push_back(std::move(steps[step]));
      continue;
    }
    if (found[step]->reader) taken_over.insert(found[step]->reader->step);
    if (found[step]->padding) padded.insert(found[step]->image.buffer);
    Rewriter rewriter(plan, std::get<Nest>(std::move(steps[step])), *found[step]);
    switch (found[step]->stored) {
      case Part::Result: rewriter.compute_result(); break;
      case Part::Kernel: rewriter.compute_kernel_gradient(); break;
      case Part::Image:
        plan.steps.pop_back();  // the clearing, which only the remedy needs
        rewriter.compute_image_gradient();
        break;
    }
  }
  if (!padded.empty()) drop_unread(plan, padded);
  mark_remedies_buffers(plan);
}

}  // namespace rosetta::plan
