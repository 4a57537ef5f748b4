#include "faces/math/adjoint/sweep.h"

#include <algorithm>
#include <functional>

namespace rosetta::math::adjoint {
namespace {

using Role = Variable::Role;

constexpr int kLightTerms = 7;
constexpr std::size_t kLongestSum = 16;
constexpr std::int64_t kMostStacked = 16;

// Follows the edges as far as `allowed` lets it.
template <typename Allowed>
std::unordered_set<const Variable*> reachable(std::vector<Variable*> waiting,
                                              std::vector<Variable*> Variable::* edges,
                                              const Allowed& allowed) {
  std::unordered_set<const Variable*> found(waiting.begin(), waiting.end());
  while (!waiting.empty()) {
    const Variable* variable = waiting.back();
    waiting.pop_back();
    for (Variable* other : variable->*edges) {
      if (allowed(other) && found.insert(other).second) waiting.push_back(other);
    }
  }
  return found;
}

// The variables on the paths from some to others.
std::unordered_set<const Variable*> between(const std::vector<Variable*>& sources,
                                            std::vector<Variable*> results) {
  const auto after = downstream(sources);
  const auto is_after = [&](const Variable* variable) { return after.contains(variable); };
  std::erase_if(results, std::not_fn(is_after));
  return reachable(results, &Variable::inputs, is_after);
}

bool fits(const Term& term, int& budget) {
  switch (term.form.kind) {
    case Kind::Index:
    case Kind::Rename:
    case Kind::Transpose:
    case Kind::Reverse:
    case Kind::Window:
    case Kind::Name:
    case Kind::Number:
    case Kind::Size:
    case Kind::Coordinate:
    case Kind::Join:
    case Kind::Map: --budget; break;
    case Kind::Label: break;
    case Kind::Call: budget -= term.form.axes.empty() ? 1 : kLightTerms + 1; break;
    default: return false;
  }
  return budget >= 0 &&
         std::ranges::all_of(term.operands, [&](const Term* operand) { return fits(*operand, budget); });
}

}  // namespace

bool is_light(const Term& term) {
  int budget = kLightTerms;
  return fits(term, budget);
}

std::unordered_set<const Variable*> downstream(const std::vector<Variable*>& variables) {
  return reachable(variables, &Variable::users, [](const Variable*) { return true; });
}

// A loop that is still open has no edge back to its start, so to this sweep its carried names have no past.
Sweep::Sweep(Draft& draft, std::vector<Variable*> targets, const std::vector<Seed>& seeds)
    : draft_(draft), make_(draft), targets_(std::move(targets)), frames_(1) {
  std::vector<Variable*> results;
  for (const Seed& seed : seeds) results.push_back(seed.result);
  aim_at_last_assignments(results);
  active_ = between(targets_, results);
  for (const Seed& seed : seeds) {
    if (active_.contains(seed.result)) pending(seed.result).push_back({Product().times(seed.adjoint)});
  }
  for (Block* block = draft_.block; block != nullptr && sweep(*block);) block = block->parent;
}

// After a loop, a name is the variable of its last assignment, which the rest of that iteration may read. Its
// adjoint is then that variable's, in the first iteration of the way back.
void Sweep::aim_at_last_assignments(const std::vector<Variable*>& results) {
  for (std::size_t at = 0; at < targets_.size(); ++at) {
    bool read_inside = false;
    for (Variable* left = targets_[at]; left->last_assigned != nullptr && !read_inside;
         left = left->last_assigned) {
      const auto on_a_path = between({left->last_assigned}, results);
      read_inside = std::ranges::any_of(left->last_assigned->users, [&](const Variable* user) {
        const bool only_carries = user->step == nullptr || (user->transient && user->primal == nullptr);
        return !only_carries && on_a_path.contains(user);
      });
    }
    if (!read_inside) continue;
    kept_[targets_[at]] = nullptr;
    targets_.push_back(targets_[at]->last_assigned);
  }
}

Variable* Sweep::adjoint(Variable* target) {
  const auto kept = kept_.find(target);
  return kept != kept_.end() && kept->second != nullptr ? kept->second : settled(target);
}

bool Sweep::is_idle(const Variable* target) const {
  return !active_.contains(target) && !kept_.contains(target);
}

// False once it has passed every target.
bool Sweep::sweep(Block& block) {
  const std::size_t oldest = (*std::ranges::min_element(targets_, BySerial()))->serial;
  for (auto place = block.steps.end(); place != block.steps.begin();) {
    Step& step = *--place;
    block_ = &block;
    place_ = place;
    if (step.kind == Step::Kind::Loop) {
      loop(*step.loop);
    } else if (step.kind == Step::Kind::Collect) {
      if (frames_.size() == 1 || !settled_.contains(step.target)) continue;
      Term* slice = make_.index(draft_.name(settled_[step.target]), {block.axis},
                                {draft_.name(frames_.back().countdown)});
      back(step.value, Product().times(slice).hiding(settled_[step.target]->hides), step.value->axes());
    } else if (step.target != nullptr) {
      if (frames_.size() == 1 && step.target->serial < oldest) return false;
      if (has_pending(step.target)) assignment(step);
    }
  }
  return true;
}

void Sweep::assignment(Step& step) {
  Variable* target = step.target;
  // δL = 1, and the copy of an adjoint under an intermediate's name, are not worth a line.
  const std::vector<Piece>& pieces = pending(target);
  const Product& first = pieces[0].value;
  const bool one =
      target->type.axes.empty() && first.factors.empty() && first.divisors.empty() && first.guards.empty();
  const Variable* lone = first.lone();
  const bool copy = target->stem.empty() && lone != nullptr && !lone->transient;
  const bool passes = pieces.size() == 1 && pieces[0].axes.empty() && (one || copy) && step.base == nullptr &&
                      !is_target(target);
  Product adjoint = passes ? take(target)[0].value : Product().times(draft_.name(settled(target)));
  if (!passes) adjoint.hides = settled(target)->hides;
  if (step.value == nullptr) return;

  const AxisSet axes(target->type.axes);
  if (step.base != nullptr) {
    std::vector<Term*> indices;
    for (Term* index : step.indices) indices.push_back(value(index));
    back(step.value,
         Product().times(make_.index(adjoint.factors[0], step.axes, indices)).hiding(adjoint.hides),
         axes - AxisSet(step.axes));
    if (!active_.contains(step.base)) return;
    for (Term*& index : indices) index = draft_.copy(index);
    Variable* rest = draft_.variable({}, adjoint.lone()->type);
    draft_.add({.target = rest,
                .value = make_.number(0),
                .base = adjoint.lone(),
                .axes = step.axes,
                .indices = indices});
    pending(step.base).push_back({Product().times(draft_.name(rest)).hiding(Hazard::Data)});
  } else if (step.value->axes() == axes && !target->transient) {
    if (is_active(step.value)) rule(step.value, adjoint, target);
  } else {
    back(step.value, adjoint, axes);
  }
}

// Another value under the name of `storage`, or under a new name.
Variable* Sweep::version(Variable* primal, Variable* storage, Role role) {
  Variable* made = draft_.variable({}, storage != nullptr ? storage->type : primal->type);
  // Only a target's adjoint stands in for a ∇, and so needs all of its type.
  const bool contraction =
      primal->step != nullptr && primal->step->value != nullptr && primal->step->value->is(Kind::Inner);
  if (contraction && !is_target(primal)) made->type = {.axes = made->type.axes};
  made->primal = primal;
  made->role = role;
  made->storage = storage == nullptr ? made : storage->storage;
  made->transient = true;
  made->ready = draft_.block->steps.begin();
  if (role == Role::Adjoint) storages_.emplace(primal, made);
  return made;
}

std::vector<Sweep::Piece>& Sweep::pending(Variable* variable) {
  Frame& frame = frames_.back();
  std::vector<Piece>& pieces = frame.pending[variable];
  if (frame.forward != nullptr && variable->block != frame.forward &&
      !frame.accumulators.contains(variable)) {
    Variable* storage = storages_.contains(variable) ? storages_[variable] : nullptr;
    Variable* so_far = frame.accumulators[variable] = version(variable, storage, Role::Adjoint);
    pieces.push_back({Product().times(draft_.name(so_far))});
  }
  return pieces;
}

std::vector<Sweep::Piece> Sweep::take(Variable* variable) {
  auto entry = frames_.back().pending.extract(variable);
  return entry ? std::move(entry.mapped()) : std::vector<Piece>();
}

// A slice's adjoint is 0 in the others, whatever they hold.
Hazard Sweep::hidden_by_all(const std::vector<Piece>& pieces) {
  Hazard hidden = Hazard::Data;
  for (const Piece& piece : pieces) {
    if (piece.axes.empty()) hidden = std::min(hidden, piece.value.all_hidden());
  }
  return hidden;
}

Variable* Sweep::settled(Variable* variable) {
  if (settled_.contains(variable)) return settled_[variable];
  const std::vector<Piece> pieces = take(variable);
  Variable* given = pieces.size() == 1 && pieces[0].axes.empty() ? pieces[0].value.lone() : nullptr;
  if (given == nullptr || given->primal != variable || given->role != Role::Adjoint) {
    given =
        total(version(variable, storages_.contains(variable) ? storages_[variable] : nullptr, Role::Adjoint),
              pieces);
  }
  given->transient = false;
  given->hides = hidden_by_all(pieces);
  return settled_[variable] = given;
}

// Gives `target` the sum of the pieces. Slices are added in place, each making a new version of it.
Variable* Sweep::total(Variable* target, const std::vector<Piece>& pieces) {
  std::vector<Product> wholes;
  std::vector<Piece> slices;
  for (const Piece& piece : pieces) {
    if (piece.axes.empty()) {
      wholes.push_back(piece.value);
    } else {
      slices.push_back(piece);
    }
  }
  if (Term* stack = stacked(target->type, slices)) {
    wholes.push_back(Product().times(stack));
    slices.clear();
  }
  // A very long sum is taken a part at a time.
  std::vector<Product> part;
  for (const Product& whole : wholes) {
    part.push_back(whole);
    if (part.size() < kLongestSum || &whole == &wholes.back()) continue;
    make_.assign(target, make_.sum(part));
    part = {Product().times(draft_.name(target))};
    target = version(target->primal, target, target->role);
  }
  make_.assign(target, make_.sum(part));
  for (Piece& slice : slices) {
    Term* sum = make_.sum(
        {Product().times(make_.index(draft_.name(target), slice.axes, slice.indices)), slice.value});
    for (Term*& index : slice.indices) index = draft_.copy(index);
    target = draft_
                 .add({.target = version(target->primal, target, target->role),
                       .value = draft_.copy(sum),
                       .base = target,
                       .axes = slice.axes,
                       .indices = slice.indices})
                 .target;
  }
  return target;
}

// Null unless the slices are at constant coordinates, and fill one axis.
Term* Sweep::stacked(const Type& type, const std::vector<Piece>& slices) {
  if (slices.empty() || slices[0].axes.size() > 1) return nullptr;
  const AxisId axis = slices[0].axes[0];
  std::map<double, std::vector<Product>> parts;
  for (const Piece& slice : slices) {
    const std::optional<double> coordinate = constant_of(*slice.indices[0]);
    if (slice.axes != slices[0].axes || !coordinate) return nullptr;
    parts[*coordinate].push_back(slice.value);
  }
  const std::int64_t size = draft_.axes.size(axis);
  if (std::ssize(parts) != size || size < 2 || size > kMostStacked) return nullptr;
  AxisOrder axes = type.axes;
  std::erase(axes, axis);
  std::vector<Term*> operands;
  for (const auto& [coordinate, products] : parts)
    operands.push_back(make_.repeated(make_.sum(products), axes));
  axes.insert(axes.begin(), axis);
  return draft_.term({.kind = Kind::Stack, .value = {.axes = axes}, .axes = {axis}}, operands);
}

bool Sweep::is_target(const Variable* variable) const {
  return std::ranges::find(targets_, variable) != targets_.end();
}

bool Sweep::is_active(const Term* term) {
  if (term->is(Kind::Name)) return active_.contains(term->variable);
  if (const auto known = active_terms_.find(term); known != active_terms_.end()) return known->second;
  bool active = false;
  for (std::size_t at = 0; at < term->operands.size(); ++at) {
    active = active || (passes_derivative(*term, at) && is_active(term->operands[at]));
  }
  return active_terms_[term] = active;
}

// Gives a term a step of its own, just before the step that holds it.
Variable* Sweep::hoist(Term* term, Variable* owner) {
  if (term->is(Kind::Name)) return term->variable;
  const Place place = owner != nullptr ? owner->place : place_;
  Variable* variable = draft_.variable({}, term->type());
  if (is_active(term)) active_.insert(variable);
  draft_.insert(*block_, place,
                {.target = variable, .value = draft_.term(term->form, term->operands), .unit = place->unit});
  *term = *draft_.name(variable);
  if (place->target != nullptr) link(variable, place->target);
  return variable;
}

Term* Sweep::value(Term* term) {
  if (term->is(Kind::Name) || !is_light(*term)) return read(hoist(term));
  std::vector<Term*> operands;
  for (Term* operand : term->operands) operands.push_back(value(operand));
  if (term->is(Kind::Map) && operands.size() == 2) return make_.map(term->form.fn, operands[0], operands[1]);
  if (term->is(Fn::Where)) {
    Term* chosen = make_.choose(operands[0], operands[1], operands[2]);
    chosen->form.text = term->form.text;
    return chosen;
  }
  if (term->is(Kind::Index))
    return make_.index(operands[0], term->form.axes, {operands.begin() + 1, operands.end()});
  return draft_.term(term->form, operands);
}

}  // namespace rosetta::math::adjoint
