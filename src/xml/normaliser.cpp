#include "xml/normaliser.hpp"

#include <fmt/core.h>

#include "xml/decode.hpp"
#include "xml/limits.hpp"

namespace statsreduce {
namespace {

// Entities and defaults may add this much, and beyond it a hundred times what was read. These are Expat's own limits.
constexpr std::uint64_t kFreeExpansion = 8 << 20;
constexpr std::uint64_t kMostAmplification = 100;
constexpr std::size_t kDeepestEntity = 64;

}  // namespace

void Normaliser::start_document(std::shared_ptr<const Dtd> dtd, std::string_view unread) {
  input_.unread(std::exchange(rest_, {}));
  input_.unread(unread);
  active_ = true;
  depth_ = 0;
  if (dtd == dtd_) return;
  dtd_ = std::move(dtd);
  in_content_.clear();
  in_attributes_.clear();
  changing_rules_.clear();
  first_letters_ = {};
  for (const auto& [name, element] : dtd_->grammar.elements) {
    for (const AttributeRule& rule : element.attributes) {
      Rule changing{rule.name, rule.type != "CDATA", ""};
      if (rule.presence == AttributeRule::defaulted || rule.presence == AttributeRule::fixed) {
        append_escaped(changing.by_default = " " + rule.name + "=\"", rule.value);
        changing.by_default += rule.undefined_entity + '"';  // for the scanner to refuse
      }
      if (!changing.collapses && changing.by_default.empty()) continue;
      changing_rules_[name].push_back(std::move(changing));
      first_letters_[static_cast<unsigned char>(name[0])] = true;
    }
  }
}

std::size_t Normaliser::read(std::span<char> out) {
  while (rest_.empty()) {
    if (error_) std::rethrow_exception(error_);
    // Small reads between documents, because the next root hands the rest back.
    if (!active_) return input_.read(out.first(std::min<std::size_t>(out.size(), 4096)));
    output_.clear();
    try {
      rewrite_more();
    } catch (const ReadError&) {
      error_ = std::current_exception();  // first what came before, so that the scanner knows the line
    }
    rest_ = output_;
  }
  return hand_over(rest_, out);
}

void Normaliser::rewrite_more() {
  for (std::size_t wanted = 1;;) {
    std::string_view text = input_.peek(wanted);
    const bool ended = text.size() < wanted;
    text = text.substr(0, std::max<std::size_t>(wanted, 1 << 16));
    if (const std::size_t used = rewrite(text, output_, false); used > 0) {
      bytes_read_ += used;
      input_.skip(used);
      return;
    }
    if (ended || text.size() > kLongestToken) {  // the scanner will say what is wrong
      active_ = false;
      return;
    }
    wanted = text.size() + (text.size() < 1 << 16 ? 1 : text.size());
  }
}

std::size_t Normaliser::rewrite(std::string_view text, std::string& out, bool in_entity) {
  std::size_t at = 0;
  const std::int64_t outer_depth = depth_;
  // Most of a document needs no change, and is copied in long runs.
  std::size_t copied = 0;
  std::size_t special = in_entity ? 0 : text.find('&');
  while (active_) {
    const Markup markup = next_markup(text, at);
    if (!markup) break;
    const std::span<const Rule> rules = markup.opens() ? rules_of(markup) : std::span<const Rule>();
    if (special < markup.end || !rules.empty() || !renames_.empty()) {
      out += text.substr(copied, at - copied);
      rewrite_text(text.substr(at, markup.begin - at), out, in_entity);
      markup.is_tag() ? rewrite_tag(markup, rules, out) : void(out += markup.bytes);
      copied = markup.end;
      if (!in_entity && special < copied) special = text.find('&', copied);
    }
    if (markup.kind == Markup::start_tag) ++depth_;
    if (markup.kind == Markup::end_tag) --depth_;
    if (in_entity && depth_ < outer_depth) break;
    active_ = depth_ > 0 || !markup.is_tag();
    at = markup.end;
  }
  if (copied < at) out += text.substr(copied, at - copied);
  if (!in_entity) return at;
  if (depth_ != outer_depth || text.find('<', at) != kNowhere) {
    throw ReadError(fmt::format("the markup in the entity &{}; is not balanced", expanding_.back()));
  }
  rewrite_text(text.substr(at), out, true);
  return text.size();
}

void Normaliser::rewrite_text(std::string_view text, std::string& out, bool in_entity) {
  while (!text.empty()) {
    const std::size_t special = in_entity ? text.find_first_of("&\r\n") : text.find('&');
    out += text.substr(0, special);
    if (special == kNowhere) return;
    text.remove_prefix(special);
    if (text.front() == '&') {
      text.remove_prefix(expand(text, out, false));
    } else {
      append_escaped(out, text.substr(0, 1));
      text.remove_prefix(1);
    }
  }
}

void Normaliser::rewrite_value(std::string_view raw, std::string& out, bool in_entity) {
  while (!raw.empty()) {
    const std::size_t special = in_entity ? raw.find_first_of("&\r\n\t\"'") : raw.find('&');
    out += raw.substr(0, special);
    if (special == kNowhere) return;
    raw.remove_prefix(special);
    if (raw.front() == '&') {
      raw.remove_prefix(expand(raw, out, true));
    } else {
      append_escaped(out, is_space(raw.front()) ? " " : raw.substr(0, 1));
      raw.remove_prefix(1);
    }
  }
}

std::span<const Normaliser::Rule> Normaliser::rules_of(const Markup& tag) const {
  if (renames_.empty() && !first_letters_[static_cast<unsigned char>(tag.bytes[1])]) return {};
  const auto found = changing_rules_.find(renamed(tag.name()));
  return found != changing_rules_.end() ? std::span<const Rule>(found->second) : std::span<const Rule>();
}

void Normaliser::rewrite_tag(const Markup& tag, std::span<const Rule> rules, std::string& out) {
  const bool has_references = tag.bytes.find('&') != kNowhere;
  if (rules.empty() && renames_.empty() && !has_references) return void(out += tag.bytes);
  Splicer splicer(tag.bytes, out);
  if (!renames_.empty()) splicer.replace(tag.name(), renamed(tag.name()));
  given_.assign(rules.size(), 0);
  std::string& value = scratch_;  // a value's entities hold no tags, so nothing below comes back here
  for_each_attribute(tag.bytes, [&](std::string_view attribute, std::string_view raw) {
    if (!renames_.empty()) splicer.replace(attribute, renamed(attribute));
    const auto rule = std::ranges::find(rules, renamed(attribute), &Rule::name);
    if (rule != rules.end()) given_[static_cast<std::size_t>(rule - rules.begin())] = 1;
    const bool collapses = rule != rules.end() && rule->collapses &&
                           std::ranges::any_of(raw, [](char c) { return is_space(c) || c == '&'; }) &&
                           raw.find('<') == kNowhere;
    if (!collapses && (!has_references || raw.find('&') == kNowhere)) return;
    value.clear();
    rewrite_value(raw, value, false);
    std::size_t lost_lines = 0;
    if (collapses) {
      std::string scratch;
      const std::string collapsed = collapse(decode(value, Quoting::attribute, scratch), " ");
      value.clear();
      append_escaped(value, collapsed);
      lost_lines = static_cast<std::size_t>(std::ranges::count(raw, '\n'));
    }
    splicer.replace(raw, value);
    splicer.replace({raw.end() + 1, 0}, std::string(lost_lines, '\n'));
  });
  value.clear();
  for (std::size_t i = 0; i < rules.size(); ++i) {
    if (given_[i] == 0) value += rules[i].by_default;
  }
  if ((bytes_added_ += value.size()) > kFreeExpansion + kMostAmplification * bytes_read_) {
    throw ReadError("attribute defaults expand to over 100 times the document's size; refused as an expansion bomb");
  }
  splicer.replace(tag.bytes.substr(tag.bytes.size() - (tag.kind == Markup::empty_tag ? 2 : 1), 0), value);
  splicer.finish();
}

std::size_t Normaliser::expand(std::string_view text, std::string& out, bool in_attribute) {
  const Reference reference = read_reference(text);
  const auto entity = reference.kind == Reference::entity ? dtd_->entities.find(text.substr(1, reference.length - 2))
                                                          : dtd_->entities.end();
  if (entity == dtd_->entities.end()) {
    out += text.substr(0, reference.length);
    return reference.length;
  }
  const std::string& name = entity->first;
  if (entity->second.external) {
    throw ReadError(
        fmt::format("&{}; is an external entity, and those are never opened; if you trust the file, expand it "
                    "first with xmllint --noent",
                    name));
  }
  TextMap<std::string>& known = in_attribute ? in_attributes_ : in_content_;
  auto expansion = known.find(name);
  if (expansion == known.end()) {
    if (expanding_.size() == kDeepestEntity || std::ranges::find(expanding_, name) != expanding_.end()) {
      throw ReadError(fmt::format("the entity &{}; refers to itself, or nests deeper than {}", name, kDeepestEntity));
    }
    expanding_.push_back(name);
    std::string expanded;
    if (in_attribute) {
      rewrite_value(entity->second.text, expanded, true);
    } else {
      rewrite(entity->second.text, expanded, true);
    }
    expanding_.pop_back();
    expansion = known.emplace(name, std::move(expanded)).first;
  }
  bytes_added_ += expansion->second.size();
  if (bytes_added_ > kFreeExpansion + kMostAmplification * bytes_read_ || out.size() > kLongestToken) {
    throw ReadError(fmt::format(
        "the entity &{}; expands to over 100 times the document's size; refused as an expansion bomb", name));
  }
  out += expansion->second;
  return reference.length;
}

std::string_view Normaliser::renamed(std::string_view name) const {
  const auto found = renames_.find(name);
  return found == renames_.end() ? name : found->second;
}

}  // namespace statsreduce
