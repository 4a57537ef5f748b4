// The way back through a loop, and the tapes that it reads.

#include <algorithm>

#include "faces/math/adjoint/sweep.h"

namespace rosetta::math::adjoint {

using Role = Variable::Role;

// The loop runs again, backwards. Each carried name's adjoint is carried, and the adjoint of anything from
// outside is added up.
void Sweep::loop(Block& forward) {
  bool reached = false;
  for (const Step& step : forward.steps) {
    if (step.kind != Step::Kind::Collect || !has_pending(step.target)) continue;
    settled(step.target);
    reached = true;
  }
  for (const Carry& carry : forward.carries) reached = reached || has_pending(carry.after);
  if (!reached) return;

  // What later iterations hide is not known until their equations are written.
  const auto across_iterations = [&](Variable* adjoint) {
    return Piece{Product().times(draft_.name(adjoint)).hiding(Hazard::Pole)};
  };
  std::vector<std::pair<Carry, Carry>> carries;  // forward, and its adjoint
  for (const Carry& carry : forward.carries) {
    if (!active_.contains(carry.after) && !active_.contains(carry.inner)) continue;
    const bool wanted = is_target(carry.after);
    const std::vector<Piece> later =
        wanted ? std::vector<Piece>{{Product().times(draft_.name(settled(carry.after)))}} : take(carry.after);
    carries.push_back(
        {carry, {.initial = total(version(carry.after, nullptr, Role::CarriedAdjoint), later)}});
  }

  std::vector<Carry> keeps = start_keeping(forward);
  Block& reverse = draft_.open_loop(forward.axis);
  frames_.push_back({.forward = &forward, .countdown = counting_down(reverse.axis)});
  for (auto& [carry, adjoint] : carries) {
    adjoint.inner = version(carry.after, adjoint.initial, Role::CarriedAdjoint);
    if (active_.contains(carry.next)) pending(carry.next).push_back(across_iterations(adjoint.inner));
  }
  sweep(forward);
  for (Carry& keep : keeps) {
    Variable* target = keep.initial->primal;
    keep.inner = version(target, keep.initial, Role::Adjoint);
    Term* is_first = make_.map(Fn::Equal, draft_.name(reverse.counter), make_.number(0));
    Term* now = draft_.name(adjoint(target->last_assigned));
    keep.next = make_.assign(version(target, keep.initial, Role::Adjoint),
                             make_.choose(is_first, now, draft_.name(keep.inner)));
  }
  std::vector<std::pair<Variable*, Carry>> sums;
  for (const auto& [variable, accumulator] : frames_.back().accumulators) {
    sums.push_back({variable,
                    {.inner = accumulator,
                     .next = total(version(variable, accumulator, Role::Adjoint), take(variable))}});
  }
  for (auto& [carry, adjoint] : carries) {
    const std::vector<Piece> earlier = carry.inner != nullptr ? take(carry.inner) : std::vector<Piece>();
    adjoint.next = total(version(carry.after, adjoint.initial, Role::CarriedAdjoint), earlier);
  }
  frames_.pop_back();

  draft_.block = reverse.parent;
  for (auto& [variable, sum] : sums) {
    pending(variable);
    sum.initial = total(version(variable, sum.inner, Role::Adjoint), take(variable));
  }
  draft_.block = &reverse;
  draft_.close_loop();
  for (auto& [variable, sum] : sums) {
    sum.after = version(variable, sum.inner, Role::Adjoint);
    Draft::carry(reverse, sum);
    frames_.back().pending[variable].push_back(across_iterations(sum.after));
  }
  for (Carry& keep : keeps) {
    keep.after = kept_[keep.initial->primal] = version(keep.initial->primal, keep.initial, Role::Adjoint);
    Draft::carry(reverse, keep);
  }
  for (auto& [carry, adjoint] : carries) {
    adjoint.after = version(carry.after, adjoint.initial, Role::CarriedAdjoint);
    Draft::carry(reverse, adjoint);
    if (active_.contains(carry.initial)) pending(carry.initial).push_back(across_iterations(adjoint.after));
  }
}

std::vector<Carry> Sweep::start_keeping(const Block& forward) {
  std::vector<Carry> keeps;
  for (const Carry& carry : forward.carries) {
    if (kept_.contains(carry.after))
      keeps.push_back({.initial = total(version(carry.after, nullptr, Role::Adjoint), {})});
  }
  return keeps;
}

Variable* Sweep::counting_down(AxisId axis) {
  Term* last = make_.map(Fn::Subtract, make_.size({axis}), make_.number(1));
  std::string stem = "back_" + draft_.axes[axis].name;
  std::ranges::replace(stem, '-', '_');
  return draft_.define(stem, make_.map(Fn::Subtract, last, draft_.name(draft_.block->counter)));
}

// What a variable held. Inside a loop that is being reversed, the forward loop collects that on a tape.
Term* Sweep::read(Variable* variable) {
  const auto frame = std::ranges::find(frames_, variable->block, &Frame::forward);
  if (frame == frames_.end()) return draft_.name(variable);
  if (variable->role == Role::Counter) return draft_.name(frame->countdown);

  Block& loop = *variable->block;
  const AxisId aside = draft_.primed(loop.axis, AxisSet(variable->type.axes));
  std::vector<record::Renaming> clash;
  if (aside != loop.axis) clash.push_back({{loop.axis}, {aside}});
  if (variable->tape == nullptr) {
    Term* now = draft_.name(variable);
    now->stale = false;
    now = make_.rename(now, clash);
    Type type = now->type();
    type.axes.insert(type.axes.begin(), loop.axis);
    std::erase(type.virtual_axes, loop.axis);
    Variable* tape = variable->tape = draft_.variable({}, type);
    tape->role = Role::Tape;
    tape->primal = variable;
    draft_.insert(loop, std::next(variable->ready),
                  {.kind = Step::Kind::Collect, .target = tape, .value = now});
    tape->ready = loop.place;
  }
  if (!clash.empty()) std::swap(clash[0].from, clash[0].to);
  Term* slice =
      make_.rename(make_.index(read(variable->tape), {loop.axis}, {draft_.name(frame->countdown)}), clash);
  slice->form.value = variable->type;
  std::erase(slice->form.value.virtual_axes, loop.axis);
  return slice;
}

}  // namespace rosetta::math::adjoint
