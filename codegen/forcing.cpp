#include "codegen/forcing.h"

#include <fmt/format.h>

#include <charconv>
#include <stdexcept>
#include <string_view>

namespace rosetta {
namespace {

constexpr double kLargestNumber = 1e15;

double* field_of(Machine& machine, std::string_view name) {
  static const std::map<std::string_view, double Machine::*> kFields = {
      {"instructions_per_cycle", &Machine::instructions_per_cycle},
      {"add_latency", &Machine::add_latency},
      {"chain_wait", &Machine::chain_wait},
      {"streamed_load", &Machine::streamed_load},
      {"far_dot_load", &Machine::far_dot_load},
      {"predicted_steps", &Machine::predicted_steps},
      {"restart", &Machine::restart},
      {"nest_start", &Machine::nest_start},
      {"resuming", &Machine::resuming},
      {"cache_ways", &Machine::cache_ways},
      {"refetch", &Machine::refetch},
      {"first_level_miss", &Machine::first_level_miss},
      {"second_level_miss", &Machine::second_level_miss},
      {"last_level_miss", &Machine::last_level_miss},
      {"spill", &Machine::spill},
      {"run_start", &Machine::run_start},
      {"streams", &Machine::streams},
      {"exposed_rows", &Machine::exposed_rows},
      {"exposed_panels", &Machine::exposed_panels},
      {"exposed_in_narrow_tiles", &Machine::exposed_in_narrow_tiles},
      {"exposed_by_prefetch", &Machine::exposed_by_prefetch},
      {"long_narrow_panel", &Machine::long_narrow_panel},
      {"writing_behind", &Machine::writing_behind},
      {"writing_far_behind", &Machine::writing_far_behind},
      {"double_sum_byte", &Machine::double_sum_byte},
      {"transposed_element", &Machine::transposed_element},
      {"widened_element", &Machine::widened_element},
      {"shifted_sum", &Machine::shifted_sum},
      {"lost_locality", &Machine::lost_locality},
      {"lost_fusion", &Machine::lost_fusion},
      {"unstored_byte", &Machine::unstored_byte},
      {"threads", &Machine::threads},
      {"threads_start", &Machine::threads_start},
      {"work_per_thread", &Machine::work_per_thread},
      {"least_portion", &Machine::least_portion},
      {"point_byte", &Machine::point_byte},
      {"spilled_point_byte", &Machine::spilled_point_byte},
      {"distant_point_byte", &Machine::distant_point_byte},
      {"weight_byte", &Machine::weight_byte},
      {"transforms_start", &Machine::transforms_start},
      {"guarded", &Machine::guarded},
      {"guarded_for_kernel", &Machine::guarded_for_kernel},
  };
  return kFields.contains(name) ? &(machine.*kFields.at(name)) : nullptr;
}

[[noreturn]] void refuse(const std::string& setting, std::string_view reason) {
  throw std::invalid_argument(fmt::format("`{}` cannot be forced: {}", setting, reason));
}

}  // namespace

void force(const std::string& setting, Forced& choices, Machine& machine) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos) refuse(setting, "give NAME=VALUE");
  const std::string name = setting.substr(0, equals);
  const std::string value = setting.substr(equals + 1);
  const auto number = [&](double least, double most = kLargestNumber) {
    double read = 0;
    const auto [end, fault] = std::from_chars(value.data(), value.data() + value.size(), read);
    if (fault != std::errc() || end != value.data() + value.size() || !(read >= least && read <= most))
      refuse(setting, fmt::format("give a number from {:g} to {:g}", least, most));
    return read;
  };
  const std::string loop = name.substr(name.find('.') + 1);
  if (name == "lane") {
    choices.lane = value;
  } else if (name.starts_with("unroll.")) {
    choices.unroll[loop] = static_cast<std::int64_t>(number(1));
  } else if (name.starts_with("tile.")) {
    choices.tile[loop] = static_cast<std::int64_t>(number(1));
  } else if (name == "fuse") {
    choices.fuse = number(0, 1) != 0;
  } else if (name == "winograd") {
    choices.winograd = static_cast<std::int64_t>(number(0, 2));
  } else if (double* field = field_of(machine, name)) {
    const bool divides = field == &machine.threads || field == &machine.instructions_per_cycle ||
                         field == &machine.work_per_thread || field == &machine.least_portion;
    *field = number(divides ? 1 : 0);
  } else {
    refuse(setting, "give lane, unroll.LOOP, tile.LOOP, fuse, winograd, or one of the machine's costs");
  }
}

}  // namespace rosetta
