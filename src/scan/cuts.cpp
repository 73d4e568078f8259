#include "scan/cuts.hpp"

#include <map>

#include "input/encoding.hpp"
#include "input/file_kinds.hpp"
#include "input/unpack.hpp"
#include "scan/kernels.hpp"
#include "xml/limits.hpp"
#include "xml/markup.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kFirstWindow = 128 << 10;
constexpr std::size_t kLastWindow = 8 << 20;

struct OpenElement {
  std::string name;
  std::uint64_t offset;
};

/// What the tags of a stretch of text add up to.
struct Stretch {
  std::vector<Markup> unmatched_ends;
  std::vector<Markup> open;
  std::map<std::string_view, std::size_t>
      shallowest;     ///< For each name, the fewest open elements above one that ended.
  Markup lowest_end;  ///< An end of an element at the lowest level reached, with a sibling after it.

  explicit Stretch(std::string_view text) {
    Markup last_end;
    for (Markup tag = next_tag(text, 0); tag; tag = next_tag(text, tag.end)) {
      if (tag.opens() && open.empty() && !lowest_end) lowest_end = last_end;
      if (tag.kind == Markup::start_tag) {
        open.push_back(tag);
        continue;
      }
      if (tag.kind == Markup::end_tag && open.empty()) {
        unmatched_ends.push_back(tag);
        lowest_end = {};
      } else {
        if (tag.kind == Markup::end_tag) open.pop_back();
        std::size_t& depth = shallowest.try_emplace(tag.name(), open.size()).first->second;
        depth = std::min(depth, open.size());
      }
      last_end = tag;
    }
  }
};

/// The elements that seem to stay open from the head to the tail.
std::vector<OpenElement> trunk_of(const Stretch& head, const Stretch& tail) {
  std::vector<OpenElement> trunk;
  auto end = tail.unmatched_ends.rbegin();
  for (const Markup& tag : head.open) {
    if (end == tail.unmatched_ends.rend() || (end++)->name() != tag.name()) break;
    if (!trunk.empty() && head.shallowest.contains(tag.name())) break;
    trunk.push_back({std::string(tag.name()), tag.begin});
  }
  return trunk;
}

/// A cut at `offset`, if each open element began so long ago that it cannot be a record.
std::optional<Cut> cut_at(std::uint64_t offset, std::span<const OpenElement> open, std::string_view previous,
                          const UnitRule& rule) {
  Cut cut{offset, {}, std::string(previous)};
  for (const OpenElement& element : open) {
    cut.ancestors.push_back(element.offset);
    if (offset <= element.offset + rule.largest(element.name, cut.ancestors.size())) return std::nullopt;
  }
  return open.empty() ? std::nullopt : std::optional(cut);
}

/// Follows the marks of one block. Returns how far it got: short of the end if markup is cut, or `to` was reached.
std::size_t skim_block(std::string_view text, std::uint64_t base, std::uint64_t to, TagSurvey& survey_tags,
                       bool& in_start_tag) {
  std::vector<std::uint32_t> marks;
  find_tag_marks(text.substr(0, text.size() - 1), marks);
  std::size_t opaque_end = 0;
  for (const std::uint32_t at : marks) {
    if (at < opaque_end) continue;
    if (text[at] == '/') {
      if (std::exchange(in_start_tag, false)) survey_tags.opens.pop_back();
      continue;
    }
    survey_tags.begin = std::min(survey_tags.begin, base + at);
    if (base + at >= to) return at;
    const char kind = text[at + 1];
    in_start_tag = kind != '/' && kind != '!' && kind != '?';
    if (in_start_tag) {
      survey_tags.opens.push_back(base + at);
    } else if (kind != '/') {
      const Markup opaque = next_markup(text, at);
      if (!opaque) return at;
      opaque_end = opaque.end;
    } else if (survey_tags.opens.empty()) {
      ++survey_tags.closes;
    } else {
      survey_tags.opens.pop_back();
    }
  }
  return text.size() - 1;
}

}  // namespace

bool can_cut(const std::string& path) {
  try {
    FileSource file(path);
    Lookahead bytes(file);
    return !is_packed(bytes.peek(512)) && is_xml(path, bytes) && is_utf8(encoding_of(bytes));
  } catch (const ReadError&) {
    return false;  // the scan will report it
  }
}

std::optional<Cut> guess_cut(const std::string& path, std::uint64_t size, std::uint64_t near, bool trust_wrappers,
                             const UnitRule& rule) {
  const std::string head_text = read_file(path, 0, 2 * kFirstWindow);
  const std::string tail_text = read_file(path, size - std::min<std::uint64_t>(size, kFirstWindow));
  const Stretch head(head_text);
  const std::vector<OpenElement> trunk = trunk_of(head, Stretch(tail_text));
  if (trunk.size() > 1 && !trust_wrappers) return std::nullopt;
  for (std::size_t window = kFirstWindow; window <= kLastWindow; window *= 4) {
    const std::string text = read_file(path, near, window);
    const Markup end = Stretch(text).lowest_end;
    if (!end) continue;
    const auto seen = head.shallowest.find(end.name());
    if (seen == head.shallowest.end() || seen->second <= trunk.size())
      return cut_at(near + end.end, trunk, end.name(), rule);
  }
  return std::nullopt;
}

TagSurvey survey_tags(const std::string& path, std::uint64_t from, std::uint64_t to) {
  TagSurvey result{UINT64_MAX, 0, {}};
  bool in_start_tag = false;
  for (std::size_t block = 2 * kFirstWindow; block <= kLongestToken && result.opens.size() <= kDeepestNesting;) {
    std::string text = read_file(path, from, block);
    const std::size_t size = text.size();
    if (size < 2) break;
    text.append(kScanPadding, '\0');
    const std::size_t used = skim_block(std::string_view(text).substr(0, size), from, to, result, in_start_tag);
    from += used;
    if (size < block || (used < size - 1 && from >= to)) break;
    if (used == 0) block *= 2;
  }
  return result;
}

std::optional<Cut> cut_after_surveys(const std::string& path, std::span<const TagSurvey> surveys,
                                     const UnitRule& rule) {
  std::vector<std::uint64_t> offsets;
  for (const TagSurvey& survey_tags : surveys.first(surveys.size() - 1)) {
    offsets.resize(offsets.size() - std::min<std::size_t>(offsets.size(), survey_tags.closes));
    offsets.insert(offsets.end(), survey_tags.opens.begin(), survey_tags.opens.end());
  }
  const std::uint64_t begin = surveys.back().begin;
  if (begin == UINT64_MAX) return std::nullopt;
  std::vector<OpenElement> open;
  for (const std::uint64_t offset : offsets) {
    const std::string tag = read_file(path, offset, 1024);
    open.push_back({tag.substr(1, name_end(tag, 1) - 1), offset});
  }
  const std::string text = read_file(path, begin, kLastWindow);
  for (Markup tag = next_tag(text, 0); tag && !open.empty(); tag = next_tag(text, tag.end)) {
    if (tag.kind == Markup::start_tag) {
      open.push_back({std::string(tag.name()), begin + tag.begin});
      continue;
    }
    if (tag.kind == Markup::end_tag) open.pop_back();
    if (auto cut = cut_at(begin + tag.end, open, tag.name(), rule)) return cut;
  }
  return std::nullopt;
}

std::string read_context(const std::string& path, std::uint64_t offset, const UnitRule& rule) {
  for (std::size_t bytes = 4096;; bytes *= 2) {
    std::string text = read_file(path, offset, bytes + rule.leading);
    if (next_markup(std::string_view(text).substr(0, bytes), 0) || text.size() < bytes || bytes > kLongestToken) {
      text.resize(leading_run(text, rule).bytes);
      return text;
    }
  }
}

}  // namespace statsreduce
