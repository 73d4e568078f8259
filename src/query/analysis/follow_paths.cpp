// Where a query's paths lead on the summary, and whether the evidence holds what they pass.
#include "query/analysis/follower.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "base/fail.hpp"
#include "query/analysis/levels.hpp"
#include "query/analysis/record_facts.hpp"

namespace statsreduce {
namespace {

void tidy(Places& places) {
  std::ranges::sort(places);
  // Of two that differ only in being partial, the other comes first and stays.
  const auto identity = [](const Place& place) {
    return std::tie(place.path, place.text, place.key, place.key_element);
  };
  places.erase(std::ranges::unique(places, {}, identity).begin(), places.end());
}

/// `@k` also selects `x:k`, which is no key.
bool has_namesake(const PathNode& element, std::string_view attribute) {
  return std::ranges::any_of(element.children, [&](const auto& child) {
    const std::string& name = child.first;
    return name.starts_with('@') && name != attribute && local_name(name) == attribute.substr(1);
  });
}

/// The latest position that a child of this name can have among its siblings; past `limit` it does not matter.
std::size_t latest_position(const PathNode& parent, std::string_view name, std::size_t limit) {
  if (parent.any_succession) return limit + 1;
  std::set<std::string_view> names{name};
  std::size_t position = 0;
  for (; !names.empty() && position <= limit; ++position) {
    std::set<std::string_view> before;
    for (const auto& [first, second] : parent.successions) {
      if (names.contains(second)) before.insert(first);
    }
    names = std::move(before);
  }
  return position;
}

bool selects_one(const PathStep& step) {
  return step.axis == Axis::self || step.axis == Axis::parent ||
         std::ranges::any_of(step.predicates, [](const Expression& predicate) {
           return predicate.operation == Operation::number_literal || predicate.operation == Operation::last;
         });
}

/// How many siblings with their place's key one parent has on average, rounded up.
double siblings_per_key(const PathIndex& index, const Places& places) {
  double most = 0;
  for (const Place& place : places) {
    const auto consider = [&](const PathNode& node) {
      if (const auto field = node.keyed.find(place.key); field != node.keyed.end()) {
        const std::uint64_t parents = std::max<std::uint64_t>(index[index[place.path].parent].node->count, 1);
        most = std::max(most, std::ceil(static_cast<double>(field->second.count()) / static_cast<double>(parents)));
      }
    };
    consider(*index[place.path].node);
    for (const auto& [name, child] : index[place.path].node->children) {
      if (is_value_attribute(name)) consider(child);
    }
  }
  return most;
}

}  // namespace

Places some_of(Places places) {
  for (Place& place : places) place.partial = true;
  return places;
}

Follower::Follower(const Reach& reach, Obstacles& found)
    : reach_(reach),
      found_(found),
      plan_(reach.plan),
      outline_(reach.outline),
      index_(reach.index),
      evidence_(reach.evidence),
      rule_(reach.plan.number_rule()),
      node_bases_(reach.base.places),
      lenient_(reach.omissions.has_unseen_paths ? 1 : 0) {}

Facts Follower::base() { return nodes(plan_.base, {Place{}}, Way::to_base); }

Facts Follower::dimension(const Expression& expression) { return values(expression, reach_.base.places, Wanted::text); }

std::pair<Facts, Facts> Follower::measure(const Measure& measure) {
  const Expression* in_parts = measure.nodes_in_parts();
  if (in_parts == nullptr) return {values(measure.expression, reach_.base.places, measure.wanted()), {}};
  Facts part = nodes(*in_parts, reach_.base.places, Way::in_parts);
  if (measure.expression.operation != Operation::count) read_values(part, measure.wanted(), in_parts->source);
  return {measure.is_total_of_parts() ? total_of(measure.expression, part) : part, part};
}

Facts Follower::likely_measure(const Measure& asked) {
  likely_ = true;
  return measure(asked).first;
}

Facts Follower::any_path(const Expression& expression, const Places& from) {
  ++lenient_;
  Facts facts = nodes(expression, from, Way::whole);
  facts.may_leave_unit = has_met_container_;
  return facts;
}

Facts Follower::any_numbers(const Expression& expression) {
  ++lenient_;
  return values(expression, reach_.base.places, Wanted::number);
}

void Follower::refuse(std::string why) {
  if (found_.refusal.empty()) found_.refusal = std::move(why);
}

void Follower::needs_namespaces() {
  needs(level_of_attributes(index_, [](std::string_view name) { return is_namespace_declaration(name); }));
}

std::optional<WithinRecords::AfterKey> Follower::known_after_key(const Place& place) const {
  return reach_.sketch != nullptr ? after_key(*reach_.sketch, index_, place) : std::nullopt;
}

Facts Follower::nodes(const Expression& expression, const Places& from, Way way) {
  Facts facts;
  if (expression.operation == Operation::union_of) {
    ++lenient_;
    facts = nodes(expression.arguments[0], from, way);
    const Facts other = nodes(expression.arguments[1], from, way);
    --lenient_;
    facts.places.insert(facts.places.end(), other.places.begin(), other.places.end());
    tidy(facts.places);
    const Expression* leftmost = &expression;
    while (leftmost->operation == Operation::union_of) leftmost = leftmost->arguments.data();
    if (facts.places.empty() && lenient_ == 0) nodes(*leftmost, from, way);  // to say why
    facts.filtered |= other.filtered;
    facts.most += other.most;
    return facts;
  }
  if (expression.operation == Operation::filter) {
    facts = nodes(expression.arguments[0], from, expression.steps[0].positional ? Way::whole : way);
    apply_predicates(expression.steps[0], facts, way);
    if (expression.steps[0].positional)
      facts.most = std::min(
          facts.most, selects_one({.axis = Axis::child, .predicates = expression.steps[0].predicates}) ? 1 : kInfinity);
    return facts;
  }
  if (expression.arguments.empty()) {
    facts.places = expression.absolute ? Places{Place{}} : from;
    gone_up_ |= expression.absolute && way != Way::to_base;
    if (expression.absolute && way != Way::to_base) {
      hint_at_missing_dot(expression, from);
      facts.places[0].partial = true;  // a document may have no node to start from
    }
  } else {
    facts = nodes(expression.arguments[0], from, way == Way::exists ? Way::whole : way);
  }
  for (const PathStep& step : expression.steps) {
    const Places before = facts.places;
    take_step(step, facts, way == Way::exists && &step != &expression.steps.back() ? Way::whole : way);
    if (facts.places.empty() && !before.empty() && step.test == PathStep::named && lenient_ == 0)
      check_matches(expression, step, before);
  }
  return facts;
}

/// `//y` searches the whole document, from wherever it is written.
void Follower::hint_at_missing_dot(const Expression& path, const Places& from) {
  if (!path.source.starts_with("//") ||
      std::ranges::all_of(from, [&](const Place& place) { return index_[place.path].depth <= 1; }))
    return;
  Expression relative = path;
  relative.absolute = false;
  if (reach_.follow(relative, from).places.empty()) return;
  found_.hints.insert(
      fmt::format("{0} searches the whole document; write .{0} to search below each node.", printable(path.source)));
}

void Follower::take_step(const PathStep& step, Facts& facts, Way way) {
  if (step.uri) needs_namespaces();
  Places found;
  double most = 0;
  PathId searched_to = 0;
  for (const Place& from : facts.places) {
    // A nested source has nothing new below it, and no more of it than the source above.
    const bool searches = is_deep(step.axis) && !from.text && !index_[from.path].is_attribute();
    if (searches && from.path < searched_to) {
      if (way == Way::in_parts || way == Way::to_base) most = kInfinity;
      continue;
    }
    if (searches) searched_to = index_[from.path].end;
    Places next = move(step, from, step.positional ? Way::whole : way);
    for (Place& to : next) to.partial = from.partial || to.key != from.key || !is_downward(step.axis) || step.uri;
    const bool is_next_after_key =
        reach_.sketch != nullptr && selects_next_after_key(*reach_.sketch, index_, step, from);
    has_met_container_ |= is_container(from) || (is_sideways(step.axis) && is_container({index_[from.path].parent})) ||
                          (is_sideways(step.axis) && !is_among_siblings(step.axis));
    for (Place& to : next) {
      has_met_container_ |= is_container(to);
      if (to.text && to.path == from.path && is_downward(step.axis)) to.key_element = from.key_element;
    }
    if (is_next_after_key) keep_those_after_key(from, next);
    double each = 0;
    for (const Place& to : next) {
      const bool one_per_source =
          is_downward(step.axis) ? !index_.may_repeat(to.path, from.path) : is_upward(step.axis);
      const bool single = !to.text && one_per_source;
      each += single && !index_[to.path].is_pool() ? 1 : kInfinity;
    }
    most = std::max(most, each);
    found.insert(found.end(), next.begin(), next.end());
  }
  tidy(found);
  if (way == Way::to_base && !is_downward(step.axis) && evidence_ != Evidence::documents) {
    const auto leaves_unit = [&](const Place& place) {
      if (evidence_ == Evidence::nodes) return true;
      if (is_upward(step.axis)) return is_container(place);
      return !is_among_siblings(step.axis) || is_container({index_[place.path].parent});
    };
    if (std::ranges::any_of(found, leaves_unit))
      refuse(fmt::format("the step {} of --base leads from one record to others", step.source));
  }
  if (evidence_ == Evidence::nodes) check_neighbourhood(step, found, way);
  facts.places = std::move(found);
  // Going up or sideways finds only the nodes that have such a neighbour.
  facts.filtered |= !is_downward(step.axis) || step.uri.has_value();
  apply_predicates(step, facts, way);
  const bool keyed = !facts.places.empty() && !facts.places.front().key.empty() && step.axis == Axis::child;
  if (keyed && likely_) most = std::min(most, siblings_per_key(index_, facts.places));
  const auto is_once_by_key = [&](const Place& place) {
    const std::optional<WithinRecords::AfterKey> after = known_after_key(place);
    return after && !after->repeats;
  };
  if (step.axis == Axis::child && !facts.places.empty() && std::ranges::all_of(facts.places, is_once_by_key)) most = 1;
  facts.most *= selects_one(step) ? 1 : std::max(most, 1.0);
  if (reach_.sketch != nullptr && !has_met_container_)
    facts.most = std::min(facts.most, std::max(reach_.most_in_unit(facts.places), 1.0));
}

void Follower::keep_those_after_key(const Place& key, Places& siblings) const {
  const std::set<std::uint64_t> paths = known_after_key(key).value_or(WithinRecords::AfterKey{}).paths;
  const auto never_follows = [&](const Place& place) {
    return !index_[place.path].is_pool() && !paths.contains(index_.hashes_within_files(place.path, false)[0]);
  };
  if (paths.size() == 1) std::erase_if(siblings, never_follows);
  for (Place& place : siblings) {
    // Another key would be taken for that one.
    if (index_[place.path].name != WithinRecords::kKeyName) place.key_element = key.key_element;
  }
}

Places Follower::move(const PathStep& step, const Place& from, Way way) {
  Places found;
  const PathIndex::Entry& entry = index_[from.path];
  const auto offer = [&](PathId id) {
    if (may_pass(index_, step, id)) found.push_back({id});
  };
  const bool self =
      step.axis == Axis::self || step.axis == Axis::descendant_or_self || step.axis == Axis::ancestor_or_self;
  const bool passes = from.text ? !step.tests_name() : may_pass(index_, step, from.path);
  if (self && passes) found.push_back(from);
  if (entry.is_pool() && step.axis != Axis::self)
    add_below(step, from.path, false, way, found);  // it holds its own relatives
  const PathId parent = from.text ? from.path : entry.parent;
  switch (step.axis) {
    case Axis::self: break;
    case Axis::attribute:
    case Axis::child:
    case Axis::descendant:
    case Axis::descendant_or_self:
      if (!from.text && !entry.is_attribute()) add_below(step, from.path, is_deep(step.axis), way, found);
      for (Place& place : found) {
        if ((step.axis == Axis::attribute && is_value_attribute(index_[place.path].name))) place.key = from.key;
      }
      break;
    case Axis::parent:
    case Axis::ancestor:
    case Axis::ancestor_or_self:
      if (from.path == 0) break;
      offer(parent);
      for (PathId id = parent; id != 0 && (step.axis != Axis::parent || entry.is_pool());)
        offer(id = index_[id].parent);
      break;
    case Axis::following_sibling:
    case Axis::preceding_sibling:
      if (parent != 0 && !entry.is_attribute()) add_below(step, parent, false, Way::whole, found);
      break;
    default: add_below(step, 0, true, Way::whole, found);
  }
  return found;
}

void Follower::add_below(const PathStep& step, PathId from, bool deep, Way way, Places& found) {
  const bool texts = step.finds_text;
  const auto add = [&](PathId id, bool text) {
    found.push_back({id, text});
    check_way_down(from, id, way);
    if (text) needs(level_of_text_nodes(index_, id, outline_));
    if (text && index_[id].node->dropped && reach_.omissions.joins_dropped_text)
      refuse(fmt::format("it reads the text nodes of {}, which --drop joined in format 1", index_.text(id)));
    if (text && index_[id].node->containers > 0 && evidence_ != Evidence::documents) {
      refuse(fmt::format("it reads the text between the children of {}, which is too large to be kept whole",
                         index_.text(id)));
    }
  };
  if (texts && from != 0) add(from, true);
  if (index_[from].is_pool() && step.test != PathStep::text) {
    found.push_back({from});
    check_way_down(index_[from].parent, from, index_[from].node->containers > 0 ? way : Way::in_parts);
  }
  for (PathId id = from + 1; id < index_[from].end; id = deep ? id + 1 : index_[id].end) {
    if (index_[id].is_attribute() != (step.axis == Axis::attribute) && !index_[id].is_pool()) continue;
    if (may_pass(index_, step, id)) add(id, false);
    if (texts && deep) add(id, true);
  }
}

/// A container shows a unit only its leading children.
void Follower::check_way_down(PathId from, PathId to, Way way) {
  if (evidence_ != Evidence::records || way == Way::in_parts || way == Way::to_base) return;
  for (PathId id = to; id != from && found_.refusal.empty(); id = index_[id].parent) {
    if (!index_[id].node->beyond_context) continue;
    refuse(fmt::format(
        "it needs every {} of one {} at once (a join across records, a position among them, or a test on all of "
        "them), but those are kept or dropped one by one",
        index_[id].name, index_.text(index_[id].parent)));
  }
}

void Follower::check_neighbourhood(const PathStep& step, const Places& found, Way way) {
  if (way == Way::to_base && !step.positional) {
    const auto is_element = [&](const Place& place) { return !place.text && !index_[place.path].is_attribute(); };
    if (!std::ranges::all_of(found, is_element))
      refuse("the node sample holds elements, so --base must select elements");
    return;
  }
  const std::size_t radius = reach_.omissions.radius;
  const auto all_bases = [&](const auto& test) {
    return !node_bases_.empty() && std::ranges::all_of(node_bases_, test);
  };
  const bool names_only = way == Way::exists && step.axis == Axis::descendant && step.test == PathStep::named &&
                          step.predicates.empty() && step.prefix.empty() && !gone_up_;
  const auto few_names_below = [&](const Place& from) {
    std::set<std::string_view> names;
    for (PathId id = from.path + 1; id < index_[from.path].end; ++id) {
      if (!index_[id].is_attribute()) names.insert(index_[id].name);
    }
    return names.size() <= NameSet::kMost && !names.contains(kPool);
  };
  if (step.axis == Axis::self || (names_only && !gone_down_ && all_bases(few_names_below))) return;
  if (is_upward(step.axis) && !step.uri) {
    gone_up_ = true;
    return;
  }
  gone_down_ = true;
  for (const Place& place : found) {
    const bool near = is_downward(step.axis) && !gone_up_ && !step.uri && !place.text &&
                      !index_[place.path].is_pool() && all_bases([&](const Place& from) {
                        if (!index_.is_at_or_below(place.path, from.path)) return true;
                        std::size_t steps = 0;
                        for (PathId id = place.path; id != from.path; id = index_[id].parent) {
                          if (!index_[id].is_attribute())
                            steps += latest_position(*index_[index_[id].parent].node, index_[id].name, radius);
                        }
                        return steps <= radius;
                      });
    if (!near)
      refuse(fmt::format("{} can lie more than k = {} first-child or next-sibling steps from a base node",
                         index_.text(place.path), radius));
  }
}

void Follower::apply_predicates(const PathStep& step, Facts& facts, Way way) {
  if (step.predicates.empty()) return;
  facts.filtered = true;
  const Places tested = facts.places;
  for (Place& place : facts.places) {
    const bool had_key = !place.key.empty();
    for (const Expression& condition : step.predicates) {
      const std::optional<Equality> equality = as_equality(condition);
      const std::string attribute = equality ? equality->key_attribute() : "";
      if (!attribute.empty() && !place.text && !has_namesake(*index_[place.path].node, attribute))
        place.key = keyed_name(attribute, equality->literal);
      if (place.key_element.empty() && !place.text) place.key_element = key_element_of(condition, index_, place.path);
    }
    place.partial = place.partial || had_key || place.key.empty() || step.predicates.size() > 1;
  }
  if (evidence_ == Evidence::nodes && way == Way::to_base) {
    if (plan_.base.operation != Operation::path || plan_.base.steps.empty() || &step != &plan_.base.steps.back())
      refuse(
          "the node sample knows only the names of a node's ancestors, so only the last step of --base can have a "
          "predicate");
    node_bases_ = facts.places;
  }
  for (const Expression& predicate : step.predicates)
    test(predicate, &predicate == step.predicates.data() ? tested : some_of(tested));
}

void Follower::check_matches(const Expression& path, const PathStep& step, const Places& from) const {
  std::vector<PathId> same_name;
  std::set<std::string> names_there;
  for (PathId id = 1; id < index_.size(); ++id) {
    const std::string_view name = index_[id].name.substr(index_[id].is_attribute() ? 1 : 0);
    if (ascii_lower(local_name(name)) == ascii_lower(step.name)) same_name.push_back(id);
    if (std::ranges::find(from, index_[id].parent, &Place::path) != from.end() && names_there.size() < 12)
      names_there.emplace(index_[id].name);
  }
  std::ranges::stable_sort(same_name, std::greater(), [&](PathId id) { return index_[id].node->count; });
  std::string advice = names_there.empty() ? "`describe` shows the paths"
                                           : fmt::format("There, the data has {}", fmt::join(names_there, ", "));
  if (!same_name.empty()) {
    const PathId best = same_name.front();
    const PathId start = reach_.base.places.empty() ? 0 : reach_.base.places.front().path;
    const bool below_base = start != 0 && best != start && index_.is_at_or_below(best, start);
    advice = fmt::format("Did you mean {}?", index_.query_text(best, below_base ? start : 0));
  }
  std::string where = step.axis == Axis::child ? "the documents' roots" : "the documents";
  if (from.front().path != 0) where = index_.text(from.front().path);
  fail(Fault::usage, "{} matches nothing in the data: there is no {}{} {} {}. {}", printable(path.source),
       step.axis == Axis::attribute ? "@" : "", step.prefix.empty() ? step.name : step.prefix + ':' + step.name,
       is_downward(step.axis) ? "in" : "next to or above", where, advice);
}

}  // namespace statsreduce
