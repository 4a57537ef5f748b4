#include "support/library/sizes.h"

#include <algorithm>
#include <array>
#include <cinttypes>

#include "support/corner.h"
#include "support/library/message.h"

namespace rosetta::library {
namespace {

constexpr std::int64_t kAlignment = 64;
constexpr std::size_t kMostDimensions = 64;

std::int64_t passed_size(void* const* arguments, std::int64_t n) {
  return *static_cast<const std::int64_t*>(arguments[n]);
}

std::int64_t* place_for_size(void* const* arguments, std::int64_t n) {
  return static_cast<std::int64_t*>(
      arguments[rosetta_program.callers_sizes.size + rosetta_program.arguments.size + n]);
}

Status fail_for_null(const SizeArgument& size) {
  return fail(kMisused, "the size of axis %s is null", size.axis);
}

void work_out(const Version& version, std::int64_t* sizes) {
  work_out_sizes({version.rules.begin(), version.rules.end()}, sizes);
}

Status refuse(void* const* arguments, const SizeCheck& check) {
  std::array<char, kMessageBytes / 4> list{};
  std::size_t length = 0;
  for (std::int64_t n = 0; n < rosetta_program.callers_sizes.size && length < list.size(); ++n) {
    length += std::snprintf(list.data() + length, list.size() - length, "%s%s=%" PRId64, n == 0 ? "" : ", ",
                            rosetta_program.callers_sizes[n].axis, passed_size(arguments, n));
  }
  return fail(kFault, "%s; the sizes are %s%s", check.before, list.data(), check.after);
}

Status check_sizes(void* const* arguments, const std::int64_t* sizes) {
  void* const* arrays = arguments + rosetta_program.callers_sizes.size;
  for (const SizeCheck& check : rosetta_program.size_checks) {
    const bool applies = check.unless_passed < 0 || !arrays[check.unless_passed];
    if (applies && sizes[check.lesser] > sizes[check.greater]) return refuse(arguments, check);
  }
  for (std::int64_t n = 0; const SizeArgument& size : rosetta_program.callers_sizes) {
    const std::int64_t passed = passed_size(arguments, n++);
    if (passed == sizes[size.size]) continue;
    return fail(kFault,
                "error[data-size]: axis %s has size %" PRId64 ", but the other sizes give it %" PRId64,
                size.axis, passed, sizes[size.size]);
  }
  return kDone;
}

// Until the call has run, a counted size is its greatest.
bool may_differ(const Argument& argument, const Version& version, const std::int64_t* sizes) {
  return argument.sizes.size > 1 &&
         std::any_of(argument.sizes.begin() + 1, argument.sizes.end(), [&](std::int64_t size) {
           const SizeRule::Kind kind = version.rules[size].kind;
           return sizes ? kind == SizeRule::Kind::Counted || sizes[size] != version.most[size]
                        : kind != SizeRule::Kind::Constant;
         });
}

std::int64_t room_for(const Argument& argument, const Version& version) {
  return (bytes_of(argument, version.most) + kAlignment - 1) & -kAlignment;
}

}  // namespace

std::int64_t count_sizes() {
  std::int64_t count = rosetta_program.start ? rosetta_program.start->rules.size : 0;
  for (const Version& version : rosetta_program.versions) count = std::max(count, version.rules.size);
  return count;
}

Status complete_sizes(void* const* arguments, std::int64_t* sizes) {
  const Version& largest = *(rosetta_program.versions.end() - 1);
  const Table<SizeArgument>& given = rosetta_program.callers_sizes;
  std::fill_n(sizes, largest.rules.size, 0);
  for (std::int64_t n = 0; n < given.size; ++n) {
    if (!arguments[n]) return fail_for_null(given[n]);
    if (passed_size(arguments, n) != 0) sizes[given[n].size] = passed_size(arguments, n);
  }
  for (const SizeArgument& size : given) {
    if (sizes[size.size] == 0 && largest.rules[size.size].kind == SizeRule::Kind::Given)
      return fail(kFault, "error[unsized-axis]: nothing gives axis %s its size", size.axis);
  }
  work_out(largest, sizes);
  for (std::int64_t n = 0; n < given.size; ++n) {
    if (passed_size(arguments, n) == 0) *static_cast<std::int64_t*>(arguments[n]) = sizes[given[n].size];
  }
  return kDone;
}

Status take_sizes(void* const* arguments, std::int64_t* sizes, const Version*& version) {
  version = rosetta_program.versions.end() - 1;
  const Table<SizeArgument>& given = rosetta_program.callers_sizes;
  for (std::int64_t n = given.size; n-- > 0;) {
    if (!arguments[n]) return fail_for_null(given[n]);
    const std::int64_t size = sizes[given[n].size] = passed_size(arguments, n);
    if (size >= 1 && size <= given[n].most) continue;
    return fail(kFault, "error[data-size]: axis %s takes a size from 1 to %" PRId64 ", not %" PRId64,
                given[n].axis, given[n].most, size);
  }
  for (std::int64_t n = 0; n < rosetta_program.programs_sizes.size; ++n) {
    if (!place_for_size(arguments, n)) return fail_for_null(rosetta_program.programs_sizes[n]);
  }
  work_out(*version, sizes);
  if (given.size == 0) return kDone;
  if (const Status status = check_sizes(arguments, sizes); status != kDone) return status;
  version = std::ranges::find_if(rosetta_program.versions, [&](const Version& smaller) {
    return std::ranges::all_of(
        given, [&](const SizeArgument& size) { return sizes[size.size] <= smaller.most[size.size]; });
  });
  work_out(*version, sizes);
  return kDone;
}

void tell_sizes(void* const* arguments, const std::int64_t* sizes) {
  for (std::int64_t n = 0; n < rosetta_program.programs_sizes.size; ++n)
    *place_for_size(arguments, n) = sizes[rosetta_program.programs_sizes[n].size];
}

std::int64_t bytes_of(const Argument& argument, const std::int64_t* sizes) {
  std::int64_t bytes = argument.bytes;
  for (const std::int64_t size : argument.sizes) bytes *= sizes[size];
  return bytes;
}

std::int64_t Staging::bytes(const Version& version) {
  std::int64_t all = 0;
  for (const Argument& argument : rosetta_program.arguments)
    all += may_differ(argument, version, nullptr) ? room_for(argument, version) : 0;
  return all;
}

void Staging::copy(const Argument& argument, const void* from, void* to, bool is_leaving) const {
  std::array<std::int64_t, kMostDimensions> actual_sizes;
  std::array<std::int64_t, kMostDimensions> greatest_sizes;
  std::ranges::transform(argument.sizes, actual_sizes.begin(),
                         [&](std::int64_t size) { return sizes_[size]; });
  std::ranges::transform(argument.sizes, greatest_sizes.begin(),
                         [&](std::int64_t size) { return version_.most[size]; });
  const Shape actual(actual_sizes.data(), argument.sizes.size);
  const Shape greatest(greatest_sizes.data(), argument.sizes.size);
  copy_corner(actual, argument.bytes, static_cast<const std::byte*>(from), is_leaving ? greatest : actual,
              static_cast<std::byte*>(to), is_leaving ? actual : greatest);
}

void Staging::enter(void** slots, std::byte* room) const {
  for (std::int64_t n = 0; n < rosetta_program.arguments.size; ++n) {
    const Argument& argument = rosetta_program.arguments[n];
    if (!may_differ(argument, version_, sizes_)) continue;
    if (n < rosetta_program.inputs) copy(argument, slots[argument.slot], room, /*is_leaving=*/false);
    slots[argument.slot] = room;
    room += room_for(argument, version_);
  }
}

void Staging::leave(void* const* slots, void* const* arrays) const {
  for (std::int64_t n = rosetta_program.inputs; n < rosetta_program.arguments.size; ++n) {
    const Argument& argument = rosetta_program.arguments[n];
    if (slots[argument.slot] != arrays[n])
      copy(argument, slots[argument.slot], arrays[n], /*is_leaving=*/true);
  }
}

}  // namespace rosetta::library
