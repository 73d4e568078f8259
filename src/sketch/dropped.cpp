#include "sketch/dropped.hpp"

#include "base/fail.hpp"
#include "scan/automaton.hpp"
#include "scan/decode.hpp"
#include "scan/markup.hpp"

namespace statsreduce {

DropRule::DropRule(const std::vector<std::string>& fields, std::uint64_t size)
    : longest_(std::max<std::uint64_t>(size, 2 << 20)) {
  for (const std::string& field : fields) {
    const std::vector<std::string_view> names = split(field, '/');
    const auto is_name = [](std::string_view name) {
      return name == "*" || name_end(name, name.starts_with('@') ? 1 : 0) == name.size();
    };
    if (names.empty() || field.find("//", 1) != kNowhere || !std::ranges::all_of(names, is_name)) {
      fail(Fault::usage, "--drop takes a plain path such as revision/text or row/@Body, not {}", quote(field));
    }
    fields_.push_back({field.starts_with('/') && !field.starts_with("//"), {names.begin(), names.end()}});
  }
}

bool DropRule::names(std::span<const std::string_view> path) const {
  const auto matches = [](std::string_view wanted, std::string_view name) {
    if (wanted.starts_with('@') != name.starts_with('@')) return false;
    return wanted == "*" ||
           (name.starts_with('@') ? name_matches(wanted.substr(1), name.substr(1)) : name_matches(wanted, name));
  };
  return std::ranges::any_of(fields_, [&](const Field& field) {
    if (field.from_root ? path.size() != field.names.size() : path.size() < field.names.size()) return false;
    return std::ranges::equal(field.names, path.last(field.names.size()), matches);
  });
}

std::string DropRule::apply(std::string_view xml, std::vector<std::string_view> path) const {
  std::string result;
  std::string scratch;
  Splicer splicer(xml, result);
  const auto drop_if_asked = [&](std::string_view raw, Quoting quoting) {
    if (!is_too_long(raw.size()) && !names(path)) return;
    splicer.replace(raw, std::string(kDroppedMark) + std::to_string(count_characters(decode(raw, quoting, scratch))));
  };
  Markup before;
  for (Markup tag = next_tag(xml, 0); tag; before = tag, tag = next_tag(xml, tag.end)) {
    if (tag.opens()) {
      path.push_back(tag.name());
      for_each_attribute(tag.bytes, [&](std::string_view name, std::string_view raw) {
        const std::string attribute = '@' + std::string(name);
        path.emplace_back(attribute);
        drop_if_asked(raw, Quoting::attribute);
        path.pop_back();
      });
    } else if (before.kind == Markup::start_tag) {
      drop_if_asked(xml.substr(before.end, tag.begin - before.end), Quoting::content);
    }
    if (tag.kind != Markup::start_tag && !path.empty()) path.pop_back();
  }
  splicer.finish();
  return result;
}

}  // namespace statsreduce
