#include "columns/axes.hpp"

#include <algorithm>
#include <numeric>

#include "base/invariant.hpp"
#include "columns/slices.hpp"

namespace statsreduce {
namespace {

bool is_rising(std::span<const NodeId> nodes) {
  return std::ranges::adjacent_find(nodes, std::greater_equal()) == nodes.end();
}

class AxisWalk {
 public:
  AxisWalk(const Tree& tree, NamespaceFinder& namespaces, const PathStep& step, std::span<const NodeId> sources,
           bool finds_names_below)
      : tree_(tree),
        namespaces_(namespaces),
        step_(step),
        sources_(sources),
        principal_(step.axis == Axis::attribute ? Node::attribute : Node::element),
        is_plain_name_(step.test == PathStep::named && step.prefix.empty() && !step.uri),
        finds_names_below_(finds_names_below && step.axis == Axis::descendant && is_plain_name_ &&
                           step.predicates.empty()) {}

  Nodes run() && {
    if (is_plain_name_ && step_.axis == Axis::attribute) return named_one_level_down<Node::attribute>();
    if (is_plain_name_ && step_.axis == Axis::child) return named_one_level_down<Node::element>();
    found_.rows.reserve(sources_.size());
    found_.items.reserve(sources_.size());
    switch (step_.axis) {
      case Axis::self: each_source([&](NodeId source) { offer(source); }); break;
      case Axis::attribute: each_source([&](NodeId source) { offer_attributes(source); }); break;
      case Axis::child: each_source([&](NodeId source) { offer_children(source); }); break;
      case Axis::parent: parents(); break;
      case Axis::ancestor:
      case Axis::ancestor_or_self: ancestors(); break;
      case Axis::descendant:
      case Axis::descendant_or_self: descendants(); break;
      case Axis::following_sibling:
      case Axis::preceding_sibling: siblings(); break;
      case Axis::following: following(); break;
      case Axis::preceding: preceding(); break;
    }
    return std::move(found_);
  }

 private:
  /// `a` and `@a` are most of all steps, so their loop keeps all that it needs in registers.
  template <Node::Kind Kind>
  [[nodiscard]] Nodes named_one_level_down() const {
    const Node* const nodes = &tree_[0];
    const NodeId size = tree_.size();
    const std::uint64_t name = step_.name_hash;
    Nodes found{std::vector<NodeId>(sources_.size() + 1), std::vector<Slice>(sources_.size())};
    NodeId* items = found.items.data();
    std::size_t room = found.items.size();
    std::uint32_t count = 0;
    Slice* row = found.rows.data();
    for (const NodeId source : sources_) {
      const std::uint32_t begin = count;
      for (NodeId id = source + 1, end = std::min(nodes[source].end, size); id < end;) {
        const Node& node = nodes[id];
        if (Kind == Node::attribute && !node.is_in_tag()) break;
        items[count] = id;
        count += node.kind == Kind && node.path->local_hash == name && node.is_direct ? 1U : 0U;
        if (count == room) [[unlikely]] {
          found.items.resize(room *= 2);
          items = found.items.data();
        }
        id = Kind == Node::attribute ? id + 1 : node.end;
      }
      *row++ = {begin, count};
    }
    found.items.resize(count);
    return found;
  }

  [[gnu::always_inline]] bool passes(NodeId id) {
    const Node& node = tree_[id];
    if (!is_plain_name_) return passes_other_test(id);
    const bool may_have_name = node.kind == principal_ || (finds_names_below_ && node.kind == Node::name_below);
    return may_have_name && node.path->local_hash == step_.name_hash;
  }

  bool passes_other_test(NodeId id) {
    const Node& node = tree_[id];
    if (node.kind == Node::declaration || node.kind == Node::name_below) return false;
    if (step_.test == PathStep::any_node) return true;
    if (step_.test == PathStep::text) return node.kind == Node::text;
    return node.kind == principal_ && step_.matches(node.path->name) &&
           (!step_.uri || namespaces_.uri_of(id) == *step_.uri);
  }

  [[gnu::always_inline]] void offer(NodeId id) {
    if (passes(id)) found_.items.push_back(id);
  }

  template <class Offer>
  void each_source(const Offer& offer_from) {
    for (const NodeId source : sources_) {
      const std::uint32_t begin = found_.mark();
      offer_from(source);
      found_.add_row_since(begin);
    }
  }

  void offer_attributes(NodeId element) {
    const NodeId end = tree_.end(element);
    for (NodeId id = element + 1; id < end && tree_[id].is_in_tag(); ++id) offer(id);
  }

  void offer_children(NodeId element) {
    const NodeId end = tree_.end(element);
    for (NodeId id = element + 1; id < end; id = tree_[id].end) {
      if (passes(id) && tree_[id].is_direct && !tree_[id].is_in_tag()) found_.items.push_back(id);
    }
  }

  /// All but attributes.
  void offer_between(NodeId begin, NodeId end) {
    if (!is_plain_name_ || finds_names_below_) {
      for (NodeId id = begin; id < end; ++id) {
        if (passes(id) && !tree_[id].is_in_tag()) found_.items.push_back(id);
      }
      return;
    }
    // `//a` from the document looks at every node of every batch.
    std::size_t count = found_.items.size();
    found_.items.resize(count + (end - std::min(begin, end)));
    NodeId* const items = found_.items.data();
    const Node* const nodes = &tree_[0];
    const std::uint64_t name = step_.name_hash;
    for (NodeId id = begin; id < end; ++id) {
      items[count] = id;
      count += nodes[id].kind == Node::element && nodes[id].path->local_hash == name ? 1U : 0U;
    }
    found_.items.resize(count);
  }

  /// The place of the first item within a slice that is not before `id`.
  [[nodiscard]] std::uint32_t place_of(NodeId id, Slice within) const {
    const auto items = found_.items.begin();
    return static_cast<std::uint32_t>(std::lower_bound(items + within.begin, items + within.end, id) - items);
  }

  void parents() {
    for (const NodeId source : sources_) {
      const Node& node = tree_[source];
      const std::uint32_t begin = found_.mark();
      const bool has_parent = source != 0 && node.is_direct;
      if (has_parent && begin > 0 && found_.items.back() == node.parent) {
        found_.add_row_since(begin - 1);
        continue;
      }
      if (has_parent) offer(node.parent);
      found_.add_row_since(begin);
    }
  }

  void ancestors() {
    const bool with_self = step_.axis == Axis::ancestor_or_self;
    NodeId before = 0;
    for (const NodeId source : sources_) {
      if (!with_self && before != 0 && tree_[before].parent == tree_[source].parent) {
        found_.rows.push_back(found_.rows.back());
        continue;
      }
      before = source;
      const std::uint32_t begin = found_.mark();
      if (with_self) offer(source);
      for (NodeId id = source; id != 0; id = tree_[id].parent) offer(tree_[id].parent);
      std::reverse(found_.items.begin() + begin, found_.items.end());
      found_.add_row_since(begin);
    }
  }

  void descendants() {
    const bool with_self = step_.axis == Axis::descendant_or_self;
    NodeId searched_to = 0;
    Slice searched;  // what the last outermost source gave
    for (const NodeId source : sources_) {
      const NodeId first = with_self ? source : source + 1;
      const std::uint32_t begin = found_.mark();
      if (tree_[source].is_in_tag()) {
        if (with_self) offer(source);
        found_.add_row_since(begin);
      } else if (source < searched_to) {
        found_.rows.push_back({place_of(first, searched), place_of(tree_.end(source), searched)});
      } else {
        searched_to = tree_.end(source);
        offer_between(first, searched_to);
        found_.add_row_since(begin);
        searched = found_.rows.back();
      }
    }
  }

  /// The sources of one parent share one list.
  void siblings() {
    std::vector<std::uint32_t> rows;
    for (std::uint32_t row = 0; row < sources_.size(); ++row) {
      if (sources_[row] != 0 && !tree_[sources_[row]].is_in_tag()) rows.push_back(row);
    }
    const auto parent_of = [&](std::uint32_t row) { return tree_[sources_[row]].parent; };
    if (!std::ranges::is_sorted(rows, {}, parent_of)) std::ranges::stable_sort(rows, {}, parent_of);
    found_.rows.resize(sources_.size());
    for (std::span<const std::uint32_t> rest = rows; !rest.empty();) {
      const NodeId parent = parent_of(rest.front());
      const auto others = std::ranges::find_if(rest, [&](std::uint32_t row) { return parent_of(row) != parent; });
      add_siblings(parent, {rest.begin(), others});
      rest = {others, rest.end()};
    }
  }

  void add_siblings(NodeId parent, std::span<const std::uint32_t> rows) {
    const bool follow = step_.axis == Axis::following_sibling;
    const std::uint32_t begin = found_.mark();
    const NodeId first = follow ? tree_.end(sources_[rows.front()]) : tree_.first_child(parent);
    const NodeId end = follow ? tree_.end(parent) : sources_[rows.back()];
    for (NodeId id = first; id < end; id = tree_[id].end) offer(id);
    const Slice all{begin, found_.mark()};
    for (const std::uint32_t row : rows) {
      const NodeId source = sources_[row];
      found_.rows[row] = follow ? Slice{place_of(source + 1, all), all.end} : Slice{begin, place_of(source, all)};
    }
  }

  void following() {
    NodeId first = tree_.size();
    for (const NodeId source : sources_) first = std::min(first, tree_.end(source));
    offer_between(first, tree_.size());
    const Slice all{0, found_.mark()};
    for (const NodeId source : sources_) found_.rows.push_back({place_of(tree_.end(source), all), all.end});
  }

  /// All that is before a source but its ancestors. Only if some of those pass does it need a list of its own.
  void preceding() {
    if (sources_.empty()) return;
    offer_between(1, sources_.back());
    std::erase_if(found_.items, [&](NodeId id) { return tree_.end(id) > sources_.back(); });
    const Slice all{0, found_.mark()};
    for (const NodeId source : sources_) {
      const Slice before{0, place_of(source, all)};
      bool has_ancestor = false;
      for (NodeId id = tree_[source].parent; id != 0 && !has_ancestor; id = tree_[id].parent)
        has_ancestor = std::binary_search(found_.items.begin(), found_.items.begin() + before.end, id);
      if (!has_ancestor) {
        found_.rows.push_back(before);
        continue;
      }
      const std::uint32_t begin = found_.mark();
      for (std::uint32_t i = 0; i < before.end; ++i) {
        if (const NodeId id = found_.items[i]; tree_.end(id) <= source) found_.items.push_back(id);
      }
      found_.add_row_since(begin);
    }
  }

  const Tree& tree_;
  NamespaceFinder& namespaces_;
  const PathStep& step_;
  std::span<const NodeId> sources_;
  const Node::Kind principal_;
  const bool is_plain_name_;
  const bool finds_names_below_;
  Nodes found_;
};

/// The nodes of some slices, as one row. They are copied only if they are no run of the items already.
Slice merge_slices(std::vector<Slice>& slices, std::vector<NodeId>& items) {
  std::erase_if(slices, [](Slice slice) { return slice.empty(); });
  if (slices.empty()) return {};
  if (slices.size() == 1) return slices[0];
  std::ranges::sort(slices, {}, &Slice::begin);
  Slice covered{slices[0].begin, slices[0].begin};
  std::vector<NodeId> nodes;
  for (const Slice slice : slices) {
    for (std::uint32_t i = std::max(slice.begin, covered.end); i < slice.end; ++i) nodes.push_back(items[i]);
    covered.end = std::max(covered.end, slice.end);
  }
  if (nodes.size() == covered.size() && is_rising(nodes)) return covered;
  std::ranges::sort(nodes);
  const auto begin = static_cast<std::uint32_t>(items.size());
  std::ranges::unique_copy(nodes, std::back_inserter(items));
  return {begin, static_cast<std::uint32_t>(items.size())};
}

/// Where a row of both sides is among `all` their items, if no other item lies between.
std::optional<Slice> run_of_both(const Nodes& one, const Nodes& other, std::size_t row, std::span<const NodeId> all) {
  NodeId first = UINT32_MAX;
  NodeId last = 0;
  for (const Nodes* side : {&one, &other}) {
    if ((*side)[row].empty()) continue;
    first = std::min(first, (*side)[row].front());
    last = std::max(last, (*side)[row].back());
  }
  const auto between = [&](std::span<const NodeId> nodes) {
    return Slice{static_cast<std::uint32_t>(std::ranges::lower_bound(nodes, first) - nodes.begin()),
                 static_cast<std::uint32_t>(std::ranges::upper_bound(nodes, last) - nodes.begin())};
  };
  const bool is_run = between(one.items).size() == one[row].size() && between(other.items).size() == other[row].size();
  return is_run ? std::optional(between(all)) : std::nullopt;
}

}  // namespace

Nodes along_axis(const Tree& tree, NamespaceFinder& namespaces, const PathStep& step, std::span<const NodeId> sources,
                 bool finds_names_below) {
  Nodes found = AxisWalk(tree, namespaces, step, sources, finds_names_below).run();
  invariant(found.size() == sources.size(), "each source has a row");
  return found;
}

Nodes reached_from(std::span<const Slice> sources, Nodes reached) {
  // Usually each source's nodes follow those of the one before, and then a row needs only its two ends.
  const auto leaves_a_gap = [](Slice one, Slice next) { return one.end != next.begin; };
  const bool is_one_run =
      std::ranges::adjacent_find(reached.rows, leaves_a_gap) == reached.rows.end() && is_rising(reached.items);
  Nodes found{std::move(reached.items), std::vector<Slice>(sources.size())};
  std::vector<Slice> slices;
  for (std::size_t row = 0; row < sources.size(); ++row) {
    const Slice from = sources[row];
    if (from.empty()) continue;
    if (is_one_run || from.size() == 1) {
      found.rows[row] = {reached.rows[from.begin].begin, reached.rows[from.end - 1].end};
    } else if (row > 0 && from == sources[row - 1]) {
      found.rows[row] = found.rows[row - 1];
    } else {
      slices.assign(reached.rows.begin() + from.begin, reached.rows.begin() + from.end);
      found.rows[row] = merge_slices(slices, found.items);
    }
  }
  return found;
}

Nodes united(const Nodes& one, const Nodes& other) {
  // If both sides are one run, so is their union, and rows such as all earlier siblings can go on sharing it.
  Nodes both;
  const auto is_long = [](Slice row) { return row.size() > 32; };
  const bool are_runs = (std::ranges::any_of(one.rows, is_long) || std::ranges::any_of(other.rows, is_long)) &&
                        is_rising(one.items) && is_rising(other.items);
  if (are_runs) std::ranges::set_union(one.items, other.items, std::back_inserter(both.items));
  const std::uint32_t shared = both.mark();
  for (std::size_t row = 0; row < one.size(); ++row) {
    if (are_runs && !(one[row].empty() && other[row].empty())) {
      if (const std::optional<Slice> run = run_of_both(one, other, row, std::span(both.items).first(shared))) {
        both.rows.push_back(*run);
        continue;
      }
    }
    if (row > 0 && one.rows[row] == one.rows[row - 1] && other.rows[row] == other.rows[row - 1]) {
      both.rows.push_back(both.rows.back());
      continue;
    }
    const std::uint32_t begin = both.mark();
    std::ranges::set_union(one[row], other[row], std::back_inserter(both.items));
    both.add_row_since(begin);
  }
  if (are_runs) drop_unused_items(both);
  return both;
}

}  // namespace statsreduce
