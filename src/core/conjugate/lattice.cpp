#include "core/conjugate/lattice.h"

#include <algorithm>
#include <cmath>

#include "core/math/special.h"

namespace bayesift {
namespace {

using Node = Lattice::Node;

constexpr double kReach = 60.0;
constexpr double kDepth = 30.0;  // this far below the top, a log density has no mass
constexpr Index kFewestNodes = 24;
constexpr Index kMostNodes = 2000;
constexpr int kMostHalvings = 40;

const Node& highest(const std::vector<Node>& nodes, double Node::*key) {
  return *std::max_element(nodes.begin(), nodes.end(),
                           [key](const Node& a, const Node& b) { return a.*key < b.*key; });
}

double log_sum(const std::vector<Node>& nodes) {
  const double top = highest(nodes, &Node::height).height;
  double total = 0.0;
  for (const Node& node : nodes) total += std::exp(node.height - top);
  return top + std::log(total);
}

std::vector<bool> have_mass(const std::vector<Node>& nodes) {
  const double floor = highest(nodes, &Node::height).height - kDepth;
  const double tilted_floor = highest(nodes, &Node::tilted).tilted - kDepth;
  std::vector<bool> marks(nodes.size());
  for (Index i = 0; i < length(nodes); ++i) {
    marks[i] = nodes[i].height > floor || nodes[i].tilted > tilted_floor;
  }
  return marks;
}

// Halves every step that touches mass, or a peak too narrow to have shown its height yet.
template <class Evaluate>
std::vector<Node> halve(const std::vector<Node>& nodes, double step, const Evaluate& evaluate) {
  std::vector<bool> wanted = have_mass(nodes);
  for (Index i = 1; i + 1 < length(nodes); ++i) {
    const auto [low, high] = std::minmax(nodes[i - 1].height, nodes[i + 1].height);
    if (nodes[i].height >= high && nodes[i].height > low + 1.0) wanted[i] = true;
  }
  std::vector<Node> finer;
  for (Index i = 0; i + 1 < length(nodes); ++i) {
    if (!(wanted[i] || wanted[i + 1]) || nodes[i + 1].at - nodes[i].at > 1.5 * step) continue;
    if (finer.empty() || finer.back().at != nodes[i].at) finer.push_back(nodes[i]);
    finer.push_back(evaluate(nodes[i].at + 0.5 * step));
    finer.push_back(nodes[i + 1]);
  }
  return finer;
}

}  // namespace

Lattice::Lattice(Function log_density, const Function& log_tilt, double centre)
    : log_density_(std::move(log_density)), centre_(centre) {
  const auto evaluate = [&](double at) {
    const double value = log_density_(at);
    const double height = std::isfinite(value) ? value : -kInf;
    return Node{at, height, height + log_tilt(at)};
  };
  std::vector<Node> nodes(static_cast<Index>(2.0 * kReach / step_) + 1);
  for (Index i = 0; i < length(nodes); ++i) {
    nodes[i] = evaluate(centre - kReach + step_ * static_cast<double>(i));
  }
  log_integral_ = kNaN;
  for (int round = 0; round < kMostHalvings; ++round) {
    nodes = halve(nodes, step_, evaluate);
    step_ *= 0.5;
    nodes_.clear();
    if (nodes.empty()) return;
    const std::vector<bool> marks = have_mass(nodes);
    for (Index i = 0; i < length(nodes); ++i) {
      if (marks[i]) nodes_.push_back(nodes[i]);
    }
    const double previous = std::exchange(log_integral_, log_sum(nodes) + std::log(step_));
    const bool settled = std::abs(log_integral_ - previous) < 1e-6;
    if ((settled && length(nodes_) >= kFewestNodes) || length(nodes_) > kMostNodes) return;
  }
}

double Lattice::weight(const Node& node) const {
  return step_ * std::exp(node.height - log_integral_);
}

bool Lattice::open_below() const {
  return nodes_.front().at < centre_ - kReach + 1.0 && weight(nodes_.front()) > 1e-7;
}

bool Lattice::open_above() const {
  return nodes_.back().at > centre_ + kReach - 1.0 && weight(nodes_.back()) > 1e-7;
}

double Lattice::peak() const { return highest(nodes_, &Node::height).at; }

// Simpson's rule gives the mass of each small cell; within one, the log density is a line.
void Lattice::quantiles(std::vector<double>& values) const {
  constexpr int kCellsPerStep = 16;
  const double width = step_ / kCellsPerStep;
  const auto density = [&](double at) {
    const double value = std::exp(log_density_(at) - log_integral_);
    return value > 1e-300 ? value : 1e-300;
  };
  struct Cell {
    double start, rise;
  };
  std::vector<Cell> cells;
  std::vector<double> below = {0.0};
  for (const Node& node : nodes_) {
    if (weight(node) < 1e-11) continue;
    double left = density(node.at - 0.5 * step_);
    for (int i = 0; i < kCellsPerStep; ++i) {
      const double start = node.at - 0.5 * step_ + i * width;
      const double right = density(start + width);
      cells.push_back({start, std::log(right / left)});
      below.push_back(below.back() + left + 4.0 * density(start + 0.5 * width) + right);
      left = right;
    }
  }
  for (double& value : values) {
    const double target = value * below.back();
    const Index i =
        std::upper_bound(below.begin() + 1, below.end() - 1, target) - below.begin() - 1;
    const double share = (target - below[i]) / (below[i + 1] - below[i]);
    const auto [start, rise] = cells[i];
    value = start + width * (rise == 0.0 ? share : std::log1p(share * std::expm1(rise)) / rise);
  }
}

}  // namespace bayesift
