#include "validate/rules.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "outline/dropped.hpp"
#include "xml/decode.hpp"
#include "xml/markup.hpp"

namespace statsreduce {
namespace {

bool has_right_form(std::string_view type, std::string_view value) {
  if (const std::size_t list = type.find('('); list != kNowhere) {
    const std::vector<std::string_view> choices = split(type.substr(list + 1, type.size() - list - 2), '|');
    return std::ranges::find(choices, value) != choices.end();
  }
  const std::vector<std::string_view> tokens = split(value, ' ');
  const auto is_token = [&](std::string_view token) {
    return name_end(token, 0) == token.size() &&
           (type.starts_with("NMTOKEN") || (!is_digit(token[0]) && token[0] != '-' && token[0] != '.'));
  };
  return (type.ends_with('S') ? !tokens.empty() : tokens.size() == 1) && std::ranges::all_of(tokens, is_token);
}

}  // namespace

void keep_first(std::vector<Violation>& violations) {
  std::ranges::sort(violations, {},
                    [](const Violation& one) { return std::pair<bool, const Violation&>(one.file.empty(), one); });
  violations.resize(std::min(violations.size(), Verdict::kMostWitnesses));
}

Rules::Rules(Grammar grammar, std::string_view file) : grammar_(std::move(grammar)) {
  if (!grammar_.unread.empty()) {
    fail(Fault::usage,
         "{}: its DTD needs {}, which is not in the same folder, and is never fetched. Give the DTD with --dtd FILE",
         file, quote(grammar_.unread));
  }
  if (grammar_.is_empty()) fail(Fault::usage, "{} has no DOCTYPE, or several. Give the DTD with --dtd FILE", file);
  for (const auto& [name, rule] : grammar_.elements) {
    if (rule.content.kind != Particle::undeclared) elements_.emplace(name, Element{&rule, ContentModel(rule.content)});
  }
}

const Rules::Element* Rules::find(std::string_view name) const {
  const auto found = elements_.find(name);
  return found == elements_.end() ? nullptr : &found->second;
}

std::string Rules::check_root(std::string_view name) const {
  return grammar_.root.empty() || grammar_.root == name
             ? ""
             : fmt::format("expected the root <{}>, as the DOCTYPE says, but found <{}>", grammar_.root, name);
}

std::string Rules::undeclared(std::string_view name) {
  return fmt::format("expected an element that the DTD declares, but found <{}>", name);
}

std::string Rules::missing_attribute(const AttributeRule& rule) {
  return fmt::format("expected the required attribute {}", rule.name);
}

std::string Rules::unexpected(const Element& element, ContentModel::State state, std::string_view child) {
  return fmt::format("expected {}, but found {}; the content must be {}", element.model.expected(state),
                     child.empty() ? "the end" : fmt::format("<{}>", child), element.model.text());
}

std::string Rules::check_attribute(const Element& element, std::string_view name,
                                   std::optional<std::string_view> value) {
  const auto rule = std::ranges::find(element.rule->attributes, name, &AttributeRule::name);
  if (rule == element.rule->attributes.end())
    return fmt::format("expected only attributes that the DTD declares, but found {}", name);
  const bool free_text = rule->type == "CDATA";
  if (!value || value->starts_with(kDroppedMark) || (free_text && rule->presence != AttributeRule::fixed)) return "";
  const std::string plain = free_text ? std::string(*value) : collapse(*value, " ");
  if (rule->presence == AttributeRule::fixed ? plain == rule->value : has_right_form(rule->type, plain)) return "";
  return fmt::format("expected the attribute {} to be {}, but found {}", name,
                     rule->presence == AttributeRule::fixed ? quote(rule->value) : rule->type, quote(plain));
}

std::string Rules::check_text(const Element& element, std::string_view raw) {
  const Particle::Kind kind = element.rule->content.kind;
  if (kind == Particle::any || kind == Particle::mixed || has_dropped_text(raw) ||
      (kind != Particle::empty && trim(raw).empty()))
    return "";
  std::string scratch;
  bool allowed = kind != Particle::empty && trim(decode(raw, Quoting::content, scratch)).empty();
  for (Markup markup = next_markup(raw, 0); markup && allowed; markup = next_markup(raw, markup.end))
    allowed = markup.kind != Markup::cdata;
  return allowed ? ""
                 : fmt::format("expected no text, but found {}; the content must be {}", quote(trim(raw)),
                               element.model.text());
}

std::string Rules::check_element(const Tree& tree, NodeId id) const {
  const Element* element = find(tree[id].name());
  if (element == nullptr) return undeclared(tree[id].name());
  const NodeId first_child = tree.first_child(id);
  std::string problem;
  std::string scratch;
  for (NodeId attribute = id + 1; attribute < first_child && problem.empty(); ++attribute) {
    problem = check_attribute(*element, tree[attribute].name(), tree.value(attribute, scratch));
  }
  for (const AttributeRule& rule : element->rule->attributes) {
    bool given = rule.presence != AttributeRule::required || !problem.empty();
    for (NodeId attribute = id + 1; attribute < first_child && !given; ++attribute)
      given = tree[attribute].name() == rule.name;
    if (!given) return missing_attribute(rule);
  }
  if (tree[id].in_parts) return problem;
  ContentModel::State state = 0;
  for (NodeId child = first_child; child < tree.end(id) && problem.empty(); child = tree.end(child)) {
    if (tree[child].kind == Node::text) {
      problem = check_text(*element, tree[child].raw());
    } else if (const auto before = std::exchange(state, element->model.next(state, tree[child].name()));
               state == ContentModel::kRejected) {
      return unexpected(*element, before, tree[child].name());
    }
  }
  return problem.empty() && !element->model.may_end(state) ? unexpected(*element, state, "") : problem;
}

std::string path_text(const Tree& tree, NodeId id) {
  return id == 0 ? "" : path_text(tree, tree[id].parent) + '/' + tree[id].path->name;
}

std::uint64_t offset_in_unit(const Tree& tree, NodeId unit, NodeId id, std::string_view unit_bytes) {
  const Markup first = next_tag(unit_bytes, 0);
  Markup tag = first;
  for (NodeId at = unit; at < id; ++at) {
    if (tree[at].kind != Node::element) continue;
    for (tag = next_tag(unit_bytes, tag.end); tag && !tag.opens();) tag = next_tag(unit_bytes, tag.end);
  }
  return tag.begin - first.begin;
}

}  // namespace statsreduce
