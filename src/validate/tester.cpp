#include "validate/tester.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "outline/path_index.hpp"
#include "sketch/model/thresholds.hpp"
#include "statistics/interval.hpp"
#include "tree/node_trees.hpp"
#include "tree/sampled_batches.hpp"
#include "xml/markup.hpp"

namespace statsreduce {
namespace {

/// Children of one container, in order: all of them, or a sample.
struct Children {
  std::uint64_t shard = 0;
  std::map<std::uint64_t, std::string> names;  ///< By offset.
};

class Tester {
 public:
  Tester(const SketchData& sketch, const std::string& dtd_file, double confidence)
      : sketch_(sketch), index_(sketch.summary) {
    verdict_ = {.exact = sketch.is_whole(),
                .confidence = confidence,
                .elements = sketch.summary.elements(),
                .left_out = sketch.left_out};
    for (const auto& [identity, shard] : sketch.shards) {
      const auto grammar = sketch.grammars.find(shard.grammar);
      const bool own = grammar != sketch.grammars.end() && dtd_file.empty();
      const std::uint64_t id = own ? shard.grammar : 0;
      if (!rules_.contains(id))
        rules_.try_emplace(id, own ? grammar->second : given_grammar(dtd_file),
                           dtd_file.empty() ? shard.name : dtd_file);
      shard_rules_[identity] = &rules_.at(id);
    }
  }

  Verdict run() && {
    check_records();
    for (const auto& [context, children] : containers_) {
      const std::vector<Ancestor> above = sketch_.ancestors(children.shard, context);
      std::string path;
      for (const Ancestor& ancestor : above) path.append("/").append(next_markup(ancestor.bytes, 0).name());
      check_order(children, path, verdict_.exact);
    }
    if (!verdict_.exact) check_sampled_nodes();
    for (PathId id = 1; id < index_.size() && rules_.size() == 1 && !verdict_.exact; ++id)
      check_path(id, rules_.begin()->second);
    keep_first(verdict_.violations);
    verdict_.valid = verdict_.violations.empty();
    const auto elements = static_cast<double>(verdict_.elements);
    const Range bounds = GammaIntervals(verdict_.confidence).bounds(invalid_);
    verdict_.invalid_share =
        interval_within(invalid_.estimate() / elements, {bounds.low / elements, bounds.high / elements},
                        {std::max(seen_invalid_, verdict_.valid ? 0.0 : 1.0) / elements, 1});
    if (verdict_.exact) verdict_.invalid_share = Interval::exactly(verdict_.invalid_share.estimate);
    verdict_.lacks_values = !sketch_.options.drop.empty();
    return std::move(verdict_);
  }

 private:
  static Grammar given_grammar(const std::string& dtd_file) {
    try {
      return dtd_file.empty() ? Grammar{} : read_dtd("", {}, dtd_file)->grammar;
    } catch (const SyntaxError& error) {
      fail(Fault::input, "{}", error.what());
    }
  }

  void report(std::uint64_t shard, std::uint64_t offset, std::string element, std::string problem) {
    witnessed_.insert(element);
    verdict_.violations.push_back({sketch_.shards.at(shard).name, offset, 0, std::move(element), std::move(problem)});
    if (verdict_.violations.size() > 4 * Verdict::kMostWitnesses) keep_first(verdict_.violations);
  }

  void check_records() {
    const Thresholds thresholds(sketch_, Level::whole);
    const double largest =
        std::min(thresholds.elements(), thresholds.uniform() * static_cast<double>(sketch_.most_elements));
    invalid_.positive.largest = unsampled_count_weight(largest);
    for_each_kept_unit(sketch_, TextNodes::runs, [&](const SampledUnit& unit, const Tree& tree, const UnitNodes& own) {
      const Rules& rules = *shard_rules_.at(unit.shard);
      const std::uint64_t parent = note_child(unit, tree[own.root()].name());
      double invalid = 0;
      verdict_.checked += rules.check_unit(tree, own.root(), own.end, parent == 0, [&](NodeId id, std::string problem) {
        if (++invalid <= Verdict::kMostWitnesses)
          report(unit.shard, unit.offset + offset_in_unit(tree, own.root(), id, unit.bytes), path_text(tree, id),
                 std::move(problem));
      });
      seen_invalid_ += invalid;
      if (unit.probability == 1) {
        invalid_.certain += invalid;
      } else {
        invalid_.add(invalid, 1 / unit.probability);
      }
    });
    for (const SampledUnit& unit : sketch_.sampled_units()) {
      if (unit.kind != UnitKind::text) continue;
      const std::string_view name = next_markup(sketch_.context(unit.context).bytes, 0).name();
      const Rules::Element* container = shard_rules_.at(unit.shard)->find(name);
      std::string problem = container != nullptr ? Rules::check_text(*container, unit.bytes) : "";
      if (!problem.empty()) report(unit.shard, unit.offset, std::string(name), std::move(problem));
    }
  }

  /// Returns the context of its parent within its shard.
  std::uint64_t note_child(const KeptUnit& unit, std::string_view name) {
    const bool container = unit.kind == UnitKind::container;
    const std::uint64_t parent = container ? sketch_.context(unit.context).parent : unit.context;
    const auto add = [&](std::uint64_t context, std::uint64_t shard, std::uint64_t offset) {
      containers_.try_emplace(context, Children{shard, {}}).first->second.names.emplace(offset, name);
    };
    if (container) containers_.try_emplace(unit.context, Children{unit.shard, {}});
    if (parent != 0) {
      add(parent, unit.shard, unit.offset);
    } else if (const Inclusion* inclusion = sketch_.inclusion_of(unit.shard)) {
      add(inclusion->context, inclusion->shard, inclusion->offset);
    }
    return parent;
  }

  /// A sample of a valid sequence can be filled up to a valid one. All b before all a under (a*, b*) cannot, though
  /// only one pair of neighbours is wrong.
  void check_order(const Children& children, const std::string& path, bool all) {
    const Rules::Element* element =
        shard_rules_.at(children.shard)->find(std::string_view(path).substr(path.rfind('/') + 1));
    if (element == nullptr || (!all && witnessed_.contains(path))) return;
    const ContentModel& model = element->model;
    std::set<ContentModel::State> states{0};
    std::string_view previous;
    bool steady = false;
    const auto refuse = [&](std::uint64_t offset, std::string problem) {
      report(children.shard, offset, path, std::move(problem));
      ++invalid_.certain;
    };
    for (const auto& [offset, name] : children.names) {
      if (steady && name == previous) continue;
      std::set<ContentModel::State> next =
          all ? std::set{model.next(*states.begin(), name)} : model.after_gap(states, name);
      if (all && next.contains(ContentModel::kRejected))
        return refuse(offset, Rules::unexpected(*element, *states.begin(), name));
      if (next.empty())
        return refuse(offset, fmt::format("expected the content {}, but found <{}>{}", model.text(), name,
                                          previous.empty() ? "" : fmt::format(" after <{}>", previous)));
      steady = next == states;
      states = std::move(next);
      previous = name;
    }
    if (all && !model.may_end(*states.begin()))
      refuse(children.names.empty() ? 0 : children.names.rbegin()->first,
             Rules::unexpected(*element, *states.begin(), ""));
  }

  /// Below a path that occurs once, the sampled nodes' paths are a sample of its children, in order. Two nodes may
  /// be in one child, so a run of one name counts once.
  void check_sampled_nodes() {
    std::map<std::pair<std::string, std::uint64_t>, Children> by_parent;
    for (const PlacedNode& placed : place_nodes(sketch_)) {
      const PathNode* parent = &sketch_.summary;
      std::string path;
      const std::size_t own_root = placed.path.size() - placed.node->path.size();
      for (const std::string_view name : split(placed.path, '/')) {
        if (path.size() > own_root) {
          auto& names =
              by_parent.try_emplace({path, placed.node->shard}, Children{placed.node->shard, {}}).first->second.names;
          if (names.empty() || names.rbegin()->second != name) names.emplace(placed.node->begin, name);
        }
        if ((parent = parent->find(name)) == nullptr || parent->count != 1) break;
        path.append("/").append(name);
      }
    }
    for (const auto& [parent, children] : by_parent) check_order(children, parent.first, false);
  }

  /// The summary is exact, so it finds what is wrong even once in a billion nodes, though not where.
  void check_path(PathId id, const Rules& rules) {
    if (index_[id].is_attribute() || index_[id].is_pool() || witnessed_.contains(index_.text(id))) return;
    const std::string problem = summary_problem(index_[id].name, *index_[id].node, rules);
    if (!problem.empty()) verdict_.violations.push_back({"", 0, 0, index_.text(id), problem});
  }

  static std::string summary_problem(std::string_view name, const PathNode& node, const Rules& rules) {
    const Rules::Element* element = rules.find(name);
    if (element == nullptr) return Rules::undeclared(name);
    const ContentModel& model = element->model;
    for (const auto& [child_name, child] : node.children) {
      if (child_name.starts_with('@')) {
        const std::string_view attribute = std::string_view(child_name).substr(1);
        std::string problem = Rules::check_attribute(*element, attribute, std::nullopt);
        const auto rule = std::ranges::find(element->rule->attributes, attribute, &AttributeRule::name);
        if (problem.empty() && rule->type != "CDATA") {  // the summary's values are trimmed, which such types allow
          for (const auto& [value, count] : child.field().values.counts)
            problem = problem.empty() ? Rules::check_attribute(*element, attribute, value) : problem;
        }
        if (!problem.empty()) return problem;
      } else if (child_name != kPool && model.after_gap({0}, child_name).empty()) {
        return fmt::format("expected the content {}, but found <{}>", model.text(), child_name);
      }
    }
    for (const AttributeRule& rule : element->rule->attributes) {
      const PathNode* given = node.find('@' + rule.name);
      if (rule.presence == AttributeRule::required &&
          (given != nullptr ? given->count < node.count : node.find(kPool) == nullptr))
        return Rules::missing_attribute(rule);
    }
    for (const auto& [first, second] : node.successions) {
      const auto leads_on = [&, &next = second](ContentModel::State state) {
        return next.empty() ? model.may_end(state) : model.next(state, next) != ContentModel::kRejected;
      };
      if (std::ranges::none_of(model.after_gap({0}, first), leads_on))
        return fmt::format("expected the content {}, but found {} right after <{}>", model.text(),
                           second.empty() ? "the end" : '<' + second + '>', first);
    }
    if (node.branches < node.count && !model.may_end(0)) return Rules::unexpected(*element, 0, "");
    const FieldStats field = node.field();
    if (field.count() == 0) return "";
    return Rules::check_text(*element, field.text_example.empty() ? "a value" : field.text_example);
  }

  const SketchData& sketch_;
  PathIndex index_;
  std::map<std::uint64_t, Rules> rules_;
  std::map<std::uint64_t, const Rules*> shard_rules_;
  std::map<std::uint64_t, Children> containers_;  ///< By context.
  std::set<std::string> witnessed_;
  Total invalid_;
  double seen_invalid_ = 0;
  Verdict verdict_;
};

}  // namespace

Verdict test_validity(const SketchData& sketch, const std::string& dtd_file, double confidence) {
  return Tester(sketch, dtd_file, confidence).run();
}

}  // namespace statsreduce
