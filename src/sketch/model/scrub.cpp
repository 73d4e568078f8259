#include "sketch/model/scrub.hpp"

#include <re2/re2.h>

#include <set>

#include "base/text.hpp"
#include "xml/markup.hpp"

namespace statsreduce {
namespace {

/// The hashes by which features may know one path: one for each element that could be its file's root.
using Hashes = std::vector<std::uint64_t>;

class SummaryScrubber {
 public:
  SummaryScrubber(SketchData& sketch, const DropRule& rule)
      : distinct_(*sketch.distinct), has_inclusions_(!sketch.inclusions.empty()), cursor_(rule) {
    for (auto& [rules, stratum] : sketch.strata) features_.push_back(&stratum.sample_to_change().features());
  }

  std::set<std::pair<std::string, std::string>> dropped_attributes;  ///< Element and `@name`.

  void scrub_children(PathNode& parent, std::string_view parent_name, Hashes above) {
    if (above.empty() || (has_inclusions_ && parent.any_succession)) above.push_back(0);
    for (auto& [name, node] : parent.children) {
      Hashes hashes = above;
      for (std::uint64_t& hash : hashes) hash = hash_text(name, hash);
      if (name.starts_with('@')) {
        scrub_field(node, hashes, cursor_.drops_attribute(name));
        if (node.dropped) dropped_attributes.emplace(parent_name, name);
        continue;
      }
      cursor_.enter(name);
      scrub_field(node, hashes, cursor_.drops_text());
      scrub_children(node, name, hashes);
      cursor_.leave();
    }
  }

 private:
  /// A feature tells its field's values too: by its name, which is a hash, and by its priorities.
  void scrub_field(PathNode& node, const Hashes& hashes, bool named) {
    node.dropped = node.dropped || named;
    bool lost_keys = false;
    for (auto keyed = node.keyed.begin(); keyed != node.keyed.end();) {
      const std::string& key = keyed->first;
      const bool key_is_dropped = cursor_.drops_attribute('@' + key.substr(0, key.find('=')));
      if (node.dropped || key_is_dropped) {
        for (const std::uint64_t hash : hashes) switch_off(FieldId{hash}.with_key(key));
      }
      if (node.dropped) keyed->second.forget_values();
      if (key_is_dropped) node.unkeyed.merge(keyed->second);
      lost_keys = lost_keys || key_is_dropped;
      keyed = key_is_dropped ? node.keyed.erase(keyed) : std::next(keyed);
    }
    const bool pooled_keys_tell =
        node.other_keys.count() > 0 && !node.other_keys.dropped && (node.dropped || lost_keys);
    for (Features* features : features_) {
      for (const std::uint64_t hash : hashes) {
        if (lost_keys) features->add_field(FieldId{hash});  // or it would seem to have kept all of those values
        if (lost_keys || node.dropped) features->switch_off(FieldId{hash});
      }
      if (pooled_keys_tell) features->switch_off_keys();  // their features cannot be found by name
    }
    if (pooled_keys_tell) distinct_.erase_keyed();
    if (!node.dropped) return;
    for (const std::uint64_t hash : hashes) distinct_.erase(FieldId{hash});
    node.unkeyed.forget_values();
    node.other_keys.forget_values();
  }

  void switch_off(FieldId field) {
    for (Features* features : features_) features->switch_off(field);
    distinct_.erase(field);
  }

  std::vector<Features*> features_;  ///< Of each stratum.
  DistinctSample& distinct_;
  bool has_inclusions_;
  DropCursor cursor_;
};

/// A default is the value of each element that lacks the attribute.
void scrub_defaults(Grammar& grammar, const DropRule& rule,
                    const std::set<std::pair<std::string, std::string>>& dropped_attributes) {
  for (auto& [name, element] : grammar.elements) {
    DropCursor cursor(rule);
    cursor.enter(name);
    for (AttributeRule& attribute : element.attributes) {
      const std::string field = '@' + attribute.name;
      if (attribute.value.empty() || !(cursor.drops_attribute(field) || dropped_attributes.contains({name, field})))
        continue;
      attribute.value.clear();
      attribute.presence = AttributeRule::implied;
    }
  }
}

/// What follows a file's name and line may quote the input, also as the name of an element or an entity.
void cut_quotation(std::string& message) {
  static const RE2 after_line(R"((?s)(:\d+: ).*)");
  RE2::Replace(&message, after_line,
               R"(\1the cause may quote text that --drop hides; a run without --keep-going shows it)");
}

/// A cursor in the element of a context, or else where a shard's root stands.
DropCursor cursor_in(const SketchData& sketch, const DropRule& rule, std::uint64_t shard, std::uint64_t context) {
  std::vector<std::string_view> path;
  for (const Ancestor& ancestor : sketch.ancestors(shard, context))
    path.push_back(next_markup(ancestor.bytes, 0).name());
  return DropCursor(rule, path);
}

/// The `innermost` context in a shard, and all above it there that are not yet `done`.
void scrub_contexts(const SketchData& sketch, const DropRule& rule, std::uint64_t shard, std::uint64_t innermost,
                    Contexts& contexts, std::set<std::uint64_t>& done) {
  for (std::uint64_t id = innermost; id != 0 && done.insert(id).second; id = contexts.at(id).parent) {
    Context& context = contexts.at(id);
    context.bytes = cursor_in(sketch, rule, shard, context.parent).apply(context.bytes);
  }
}

/// A condensed record that stands in the cursor's element.
std::string scrubbed_row(std::string_view row, const KeyTable& names, DropCursor cursor) {
  CellBuffer scrubbed;
  std::string_view attribute;  // whose cell is next
  for (RowItems items(row); items.left() > 0;) {
    if (items.is_at_name()) {
      const NameId name = items.name();
      scrubbed.keep_until(put_name(name, scrubbed.end()));
      attribute = names[name].starts_with('@') ? names[name] : "";
      if (attribute.empty()) cursor.enter(names[name]);
      continue;
    }
    const std::string_view rest = row.substr(row.size() - items.left());
    const Cell cell = items.cell();
    const bool is_dropped = attribute.empty() ? cursor.drops_text() : cursor.drops_attribute(attribute);
    char* const out = scrubbed.end();
    scrubbed.keep_until(is_dropped ? put_tagged(cell_tag::length, cell.characters(), out)
                                   : out + rest.copy(out, rest.size() - items.left()));
    if (std::exchange(attribute, {}).empty()) cursor.leave();
  }
  return std::string(scrubbed.bytes());
}

void scrub_records(const SketchData& sketch, const DropRule& rule, RecordSample& records) {
  records.settle();
  std::set<std::uint64_t> done;
  for (const Level level : kLevels) {
    records.rewrite(level, [&](const KeptUnit& unit, std::string_view bytes) {
      scrub_contexts(sketch, rule, unit.shard, unit.context, records.contexts(), done);
      const bool is_own_context = unit.kind == UnitKind::container;
      const std::uint64_t parent = is_own_context ? records.contexts().at(unit.context).parent : unit.context;
      DropCursor cursor = cursor_in(sketch, rule, unit.shard, parent);
      return level == Level::whole ? cursor.apply(bytes) : scrubbed_row(bytes, records.names(), std::move(cursor));
    });
  }
}

bool drops_anything(const PathNode& parent, DropCursor& cursor) {
  return std::ranges::any_of(parent.children, [&](const auto& child) {
    if (child.first == kPool) return true;  // it may hold any name
    if (child.first.starts_with('@')) return cursor.drops_attribute(child.first);
    cursor.enter(child.first);
    const bool drops = cursor.drops_text() || drops_anything(child.second, cursor);
    cursor.leave();
    return drops;
  });
}

}  // namespace

void scrub_outline(SketchData& sketch, const DropRule& rule) {
  if (!rule.names_fields()) return;
  SummaryScrubber scrubber(sketch, rule);
  scrubber.scrub_children(sketch.summary, "", {});
  for (auto& [input, tree] : sketch.unplaced) scrubber.scrub_children(tree, "", {});
  for (auto& [id, grammar] : sketch.grammars) scrub_defaults(grammar, rule, scrubber.dropped_attributes);
  for (auto& [rules, stratum] : sketch.strata) stratum.change([](RecordSample& sample) { sample.settle(); });
  for (std::string& why : sketch.left_out) cut_quotation(why);
}

void scrub_samples(SketchData& sketch, const DropRule& rule) {
  if (!rule.names_fields()) return;
  std::set<std::uint64_t> done;
  for (const auto& [input, inclusion] : sketch.inclusions)
    scrub_contexts(sketch, rule, inclusion.shard, inclusion.context, sketch.inclusion_contexts, done);
  for (auto& [rules, stratum] : sketch.strata)
    stratum.change([&](RecordSample& records) { scrub_records(sketch, rule, records); });
  for (auto& entry : sketch.nodes->kept.entries()) {
    SampledNode& node = entry.item;
    DropCursor cursor = cursor_in(sketch, rule, node.shard, 0);
    for (const std::string_view name : node.ancestor_names()) cursor.enter(name);
    node.neighbourhood.drop_values(cursor);
  }
}

std::vector<std::string> unmatched_drops(const SketchData& sketch) {
  std::vector<std::string> unmatched;
  for (const std::string& field : sketch.options.drop) {
    DropRule rule({field}, sketch.options.size);
    if (!sketch.inclusions.empty()) rule.match_at_any_depth();
    if (DropCursor cursor(rule); !drops_anything(sketch.summary, cursor)) unmatched.push_back(field);
  }
  return unmatched;
}

}  // namespace statsreduce
