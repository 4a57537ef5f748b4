#include "codegen/plan/form.h"

#include <algorithm>
#include <bit>

// Structured bindings name every field, so that a new one cannot be left out unnoticed.
namespace rosetta::plan {

CostForm::CostForm(const Plan& plan, const Nest& nest) : plan_(plan) {
  const auto& [loops, exprs, stores, condition, frequency, live, running, is_pack, trips, summation,
               layout_lane] = nest;
  add_all(loops.size(), exprs.size(), stores.size(), condition.value, std::bit_cast<std::int64_t>(frequency),
          live.value, running, is_pack, std::bit_cast<std::int64_t>(trips), summation, layout_lane.value);
  for (const NestLoop& loop : loops) add(loop);
  for (const Expr& expr : exprs) add(expr);
  for (const Store& store : stores) add(store);
}

// Most numbers are small, and take one byte.
void CostForm::add(std::int64_t number) {
  const bool is_small = number > INT8_MIN && number <= INT8_MAX;
  key_.push_back(static_cast<char>(is_small ? number : INT8_MIN));
  if (!is_small) key_.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void CostForm::add(const std::string& name) {
  add(std::ssize(name));
  key_ += name;
}

bool CostForm::add_identity(BufferId buffer) {
  const auto number = std::ranges::find(buffers_, buffer) - buffers_.begin();
  add(number);
  if (number < std::ssize(buffers_)) return false;
  buffers_.push_back(buffer);
  return true;
}

void CostForm::add_terms(const Linear& linear) {
  add_all(linear.terms().size());
  for (const auto& [var, stride] : linear.terms()) add_all(var.kind, var.index, stride);
}

void CostForm::add(const Linear& linear) {
  add(linear.offset());
  add_terms(linear);
}

// Without offsets, which only say which slice it is.
void CostForm::add(const Access& access) {
  const auto& [buffer, index, panel_loop, flat] = access;
  if (add_identity(buffer)) add(plan_[buffer]);
  add_all(index.size(), panel_loop.value);
  for (const Linear& linear : index) add_terms(linear);
  add_terms(flat);
}

void CostForm::add(const Buffer& buffer) {
  const auto& [home, dtype, extents, sizes, node, name, order, dense, keeps_order, is_constant, carried,
               row_multiple, panel, panel_depth, argument, offset] = buffer;
  add_all(home, dtype, extents.size(), sizes.size(), order.size(), dense, keeps_order, is_constant, carried,
          row_multiple, panel, panel_depth);
  for (const std::int64_t extent : extents) add(extent);
  for (const SizeId size : sizes) add(size.value);
  for (const int dimension : order) add(dimension);
}

void CostForm::add(const NestLoop& loop) {
  const auto& [extent, role, name, length, end] = loop;
  add_all(extent, role, length ? length->unit : 0, end ? end->granule : 0);
  add(name);  // choices are forced by name
  if (length) add(length->count);
}

// Without whole constants, such as the sites of draws.
void CostForm::add(const Expr& expr) {
  const auto& [kind, type, op, operands, constant, linear, access, check] = expr;
  add_all(kind, type, op, operands.size(), is_real(type) ? constant : 0, check.valid());
  for (const ExprId operand : operands) add(operand.value);
  add(linear);
  if (kind == Expr::Kind::Load) add(access);
}

void CostForm::add(const Store& store) {
  const auto& [access, value, adds, adds_by, check, resumes] = store;
  add_all(value.value, adds, adds_by, check.valid(), resumes.has_value());
  add(access);
}

}  // namespace rosetta::plan
