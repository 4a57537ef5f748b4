#pragma once

#include <span>
#include <string>

#include "faces/cost/fusion.h"
#include "faces/page/panels.h"

namespace rosetta::page {

struct FigureOptions {
  flow::View view;
  std::span<const Panel> panels;
  const cost::Fusion* fusion = nullptr;
  std::string title;
  std::string remark;     // HTML, above the dataflow
  std::size_t bytes = 0;  // for the layouts that differ from the first in which calls are open
};

// A <template> for each layout of the dataflow, the circuit and the fusion. The page cannot lay a figure out
// itself, so there is one for each choice of open functions, as far as the bytes go, nearest the first first.
// `chart` is that of the view, and the panels are of its values.
[[nodiscard]] std::string figure_views(const dataflow::Chart& chart, const FigureOptions& options);

}  // namespace rosetta::page
