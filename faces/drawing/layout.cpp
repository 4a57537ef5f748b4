#include "faces/drawing/layout.h"

#include <fmt/format.h>
#include <gvc.h>

#include <cmath>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "base/error.h"

extern "C" gvplugin_library_t gvplugin_dot_layout_LTX_library;

namespace rosetta::drawing {
namespace {

constexpr double kPointsPerInch = 72;

int even(double points) { return 2 * static_cast<int>(std::lround(points / 2)); }

std::string cell(double width, int height, std::string_view port = "") {
  return fmt::format(R"(<tr><td fixedsize="true" width="{}" height="{}"{}></td></tr>)", even(width + 1),
                     height, port.empty() ? "" : fmt::format(R"( port="{}")", port));
}

// DOT can give a label an exact size, and a node ports at exact heights, only through an empty table.
std::string blank(Size size, const std::set<int>& ports = {}) {
  std::string rows;
  int filled = 0;
  for (const int port : ports) {
    if (port - 1 > filled) rows += cell(size.width, port - 1 - filled);
    rows += cell(size.width, 2, fmt::format("p{}", port));
    filled = port + 1;
  }
  rows += cell(size.width, std::max(1, even(size.height) - filled));
  return fmt::format(R"(<<table border="0" cellspacing="0" cellpadding="0">{}</table>>)", rows);
}

std::string end_of(std::size_t node, std::optional<double> port) {
  return port ? fmt::format("n{}:p{}", node, even(*port)) : fmt::format("n{}", node);
}

class Writer {
 public:
  explicit Writer(const Sketch& sketch) : sketch_(sketch), ports_(sketch.nodes.size()) {
    for (const Sketch::Edge& edge : sketch.edges) {
      if (edge.from_port) ports_[edge.from].insert(even(*edge.from_port));
      if (edge.to_port) ports_[edge.to].insert(even(*edge.to_port));
    }
  }

  std::string write() {
    dot_ = fmt::format("digraph {{ rankdir={}; nodesep={}; ranksep={}; newrank=true; labeljust=l;\n",
                       sketch_.flow == Sketch::Flow::Downwards ? "TB" : "LR",
                       sketch_.node_gap / kPointsPerInch, sketch_.rank_gap / kPointsPerInch);
    if (sketch_.flow == Sketch::Flow::Columns) dot_ += "splines=none;\n";
    if (sketch_.hurried) dot_ += "nslimit=1; mclimit=0.3;\n";
    dot_ += "edge [arrowsize=0.6];\n";
    members({});
    if (sketch_.flow == Sketch::Flow::Columns) columns();
    for (std::size_t i = 0; i < sketch_.edges.size(); ++i) edge(i);
    return dot_ + "}\n";
  }

 private:
  void members(ClusterId cluster) {
    for (std::size_t i = 0; i < sketch_.nodes.size(); ++i) {
      if (sketch_.nodes[i].cluster == cluster) node(i);
    }
    for (std::size_t i = 0; i < sketch_.clusters.size(); ++i) {
      if (sketch_.clusters[i].parent != cluster) continue;
      dot_ += fmt::format("subgraph cluster{} {{ label={};\n", i, blank(sketch_.clusters[i].title));
      members(ClusterId(i));
      dot_ += "}\n";
    }
  }

  void columns() {
    std::map<int, std::string> names;
    for (std::size_t i = 0; i < sketch_.nodes.size(); ++i)
      names[sketch_.nodes[i].column] += fmt::format(" n{};", i);
    for (const auto& [column, nodes] : names) dot_ += fmt::format("{{ rank=same;{} }}\n", nodes);
  }

  void node(std::size_t index) {
    const Sketch::Node& node = sketch_.nodes[index];
    if (sketch_.flow == Sketch::Flow::Columns) {
      dot_ += fmt::format("n{} [shape=plain, label={}];\n", index, blank(node.size, ports_[index]));
      return;
    }
    dot_ += fmt::format("n{} [shape={}, fixedsize=true, label=\"\", width={}, height={}];\n", index,
                        node.round ? "ellipse" : "box", node.size.width / kPointsPerInch,
                        node.size.height / kPointsPerInch);
  }

  void edge(std::size_t index) {
    const Sketch::Edge& edge = sketch_.edges[index];
    const std::string from = end_of(edge.from, edge.from_port);
    const std::string to = end_of(edge.to, edge.to_port);
    dot_ += edge.backwards ? to + " -> " + from + " [dir=back, " : from + " -> " + to + " [";
    if (edge.label.width > 0) dot_ += "label=" + blank(edge.label) + ", ";
    dot_ += fmt::format("key=e{}, weight={}];\n", index, edge.weight);
  }

  const Sketch& sketch_;
  std::vector<std::set<int>> ports_;
  std::string dot_;
};

// Graphviz has y upwards.
Point flipped(pointf point) { return {point.x, -point.y}; }

Agnode_t* find_node(Agraph_t* graph, std::size_t index) {
  return agnode(graph, fmt::format("n{}", index).data(), 0);
}

void read_clusters(Agraph_t* graph, Layout& layout) {
  for (int i = 1; i <= GD_n_cluster(graph); ++i) {
    Agraph_t* cluster = GD_clust(graph)[i];
    const boxf box = GD_bb(cluster);
    const std::string number = std::string(agnameof(cluster)).substr(std::string_view("cluster").size());
    layout.clusters.at(std::stoul(number)) = Box{box.LL.x, -box.UR.y, box.UR.x, -box.LL.y};
    read_clusters(cluster, layout);
  }
}

Layout::Edge read_edge(Agraph_t* graph, const Sketch::Edge& wanted, std::size_t index) {
  Agnode_t* from = find_node(graph, wanted.from);
  Agnode_t* to = find_node(graph, wanted.to);
  std::string key = fmt::format("e{}", index);
  Agedge_t* found =
      wanted.backwards ? agedge(graph, to, from, key.data(), 0) : agedge(graph, from, to, key.data(), 0);

  Layout::Edge edge;
  if (ED_label(found) != nullptr) edge.label = flipped(ED_label(found)->pos);
  if (ED_spl(found) == nullptr) {  // dot gives up on an edge that it cannot route
    edge.tip = flipped(ND_coord(to));
    edge.curve = Curve{{flipped(ND_coord(from))}}.line_to(edge.tip);
    return edge;
  }
  const bezier& spline = ED_spl(found)->list[0];
  for (int i = 0; i < static_cast<int>(spline.size); ++i)
    edge.curve.points.push_back(flipped(spline.list[i]));
  if (wanted.backwards) std::ranges::reverse(edge.curve.points);
  edge.tip = flipped(wanted.backwards ? spline.sp : spline.ep);
  return edge;
}

}  // namespace

Layout lay_out(const Sketch& sketch) {
  Layout layout;
  layout.clusters.resize(sketch.clusters.size());
  if (sketch.nodes.empty()) return layout;

  static std::mutex graphviz_has_global_state;
  const std::scoped_lock lock(graphviz_has_global_state);
  static const lt_symlist_t kPlugins[] = {
      {"gvplugin_dot_layout_LTX_library", &gvplugin_dot_layout_LTX_library}, {nullptr, nullptr}};
  static GVC_t* const context = gvContextPlugins(kPlugins, 0);
  agseterr(AGMAX);  // or it warns on standard error

  const std::unique_ptr<Agraph_t, decltype(&agclose)> graph(agmemread(Writer(sketch).write().c_str()),
                                                            agclose);
  ensure(graph && gvLayout(context, graph.get(), "dot") == 0, "Graphviz lays out every sketch");
  read_clusters(graph.get(), layout);
  for (std::size_t i = 0; i < sketch.nodes.size(); ++i) {
    layout.nodes.push_back(Box::around(flipped(ND_coord(find_node(graph.get(), i))), sketch.nodes[i].size));
  }
  for (std::size_t i = 0; sketch.flow != Sketch::Flow::Columns && i < sketch.edges.size(); ++i) {
    layout.edges.push_back(read_edge(graph.get(), sketch.edges[i], i));
  }
  gvFreeLayout(context, graph.get());
  return layout;
}

}  // namespace rosetta::drawing
