#include "outline/dropped.hpp"

#include <algorithm>
#include <charconv>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "xml/decode.hpp"
#include "xml/markup.hpp"
#include "xml/names.hpp"

namespace statsreduce {
namespace {

constexpr std::string_view kTextStep = "text()";

bool step_matches(std::string_view wanted, std::string_view name) {
  if (wanted == kTextStep || name == kTextStep) return wanted == name;
  if (wanted.starts_with('@') != name.starts_with('@')) return false;
  return name.starts_with('@') ? name_matches(wanted.substr(1), name.substr(1))
                               : wanted == "*" || name_matches(wanted, name);
}

/// Blanks stay, as they tell nothing but their length, and `validate` must tell them from text.
std::string as_dropped(std::string_view raw, Quoting quoting, bool keep_blanks) {
  if (raw.starts_with(kDroppedMark)) return std::string(raw);
  std::string scratch;
  const std::string_view text = decode(raw, quoting, scratch);
  if (keep_blanks && trim(text).empty()) return std::string(text.size(), ' ');
  return std::string(kDroppedMark) + std::to_string(count_characters(text));
}

}  // namespace

std::size_t length_before_dropping(std::string_view text) {
  std::size_t length = 0;
  for (std::size_t mark = 0; (mark = text.find(kDroppedMark.front())) != kNowhere;) {
    std::size_t dropped = 0;
    const char* const after = std::from_chars(text.begin() + mark + 1, text.end(), dropped).ptr;
    length += count_characters(text.substr(0, mark)) + dropped;
    text = {after, text.end()};
  }
  return length + count_characters(text);
}

DropRule::DropRule(const std::vector<std::string>& fields, std::uint64_t size)
    : longest_(std::max<std::uint64_t>(size, 2 << 20)) {
  for (const std::string& field : fields) {
    const std::vector<std::string_view> names = split(field, '/');
    const auto is_step = [](std::string_view name) {
      return name == "*" || name == kTextStep || name_end(name, name.starts_with('@') ? 1 : 0) == name.size();
    };
    if (names.empty() || field.find("//", 1) != kNowhere || !std::ranges::all_of(names, is_step)) {
      fail(Fault::usage, "--drop takes a plain path such as revision/text or row/@Body, not {}", quote(field));
    }
    fields_.push_back({field.starts_with('/') && !field.starts_with("//"), {names.begin(), names.end()}});
  }
}

void DropRule::match_at_any_depth() {
  for (Field& field : fields_) field.from_root = false;
}

bool DropRule::mentions(std::string_view element) const {
  return std::ranges::any_of(fields_, [&](const Field& field) {
    return std::ranges::any_of(field.names, [&](std::string_view wanted) { return step_matches(wanted, element); });
  });
}

bool DropRule::names(std::span<const std::string_view> path) const {
  return std::ranges::any_of(fields_, [&](const Field& field) {
    if (field.from_root ? path.size() != field.names.size() : path.size() < field.names.size()) return false;
    return std::ranges::equal(field.names, path.last(field.names.size()), step_matches);
  });
}

DropCursor::DropCursor(const DropRule& rule, std::span<const std::string_view> path) : rule_(&rule) {
  for (const std::string_view element : path) enter(element);
}

void DropCursor::enter(std::string_view element) {
  path_.push_back(element);
  if (levels_in_dropped_ > 0 || rule_->names(path_)) ++levels_in_dropped_;
}

void DropCursor::leave() {
  if (!path_.empty()) path_.pop_back();
  if (levels_in_dropped_ > 0) --levels_in_dropped_;
}

bool DropCursor::names_child(std::string_view name) {
  path_.push_back(name);
  const bool named = rule_->names(path_);
  path_.pop_back();
  return named;
}

bool DropCursor::drops_text() { return levels_in_dropped_ > 0 || names_child(kTextStep); }

bool DropCursor::drops_attribute(std::string_view name) {
  return (levels_in_dropped_ > 0 && !is_namespace_declaration(name)) || names_child(name);
}

std::string DropCursor::apply(std::string_view xml) {
  std::string result;
  Splicer splicer(xml, result);
  const auto drop_if = [&](bool named, std::string_view raw, Quoting quoting) {
    const bool too_long = rule_->is_too_long(raw.size());
    if (named || too_long) splicer.replace(raw, as_dropped(raw, quoting, !too_long));
  };
  std::size_t text_begin = 0;
  bool after_start_tag = false;
  for (Markup markup = next_markup(xml, 0);; markup = next_markup(xml, markup.end)) {
    if (markup.kind == Markup::cdata) continue;
    // The summary knows the longest value only of leaves, so only theirs may be dropped for being long.
    const std::string_view text = xml.substr(text_begin, markup.begin - text_begin);
    const bool named = drops_text();
    if (named || (after_start_tag && markup.kind == Markup::end_tag)) drop_if(named, text, Quoting::content);
    if (!markup) break;
    text_begin = markup.end;
    after_start_tag = markup.kind == Markup::start_tag;
    if (!markup.is_tag()) {
      if (named) splicer.replace(markup.bytes, "<!---->");  // it still parts two text nodes
      continue;
    }
    if (markup.opens()) {
      enter(markup.name());
      for_each_attribute(markup.bytes, [&](std::string_view name, std::string_view raw) {
        drop_if(drops_attribute('@' + std::string(name)), raw, Quoting::attribute);
      });
    }
    if (markup.kind != Markup::start_tag) leave();
  }
  splicer.finish();
  return result;
}

}  // namespace statsreduce
