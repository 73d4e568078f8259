#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/hash.hpp"
#include "input/byte_source.hpp"
#include "xml/dtd.hpp"
#include "xml/markup.hpp"

namespace statsreduce {

/// Stands in front of the scanner, and writes out what a DTD or a site's `rename` implies: entities, attribute
/// defaults, collapsed spaces, names. So there is one path behind it, and a kept record needs no DTD. Lines keep their
/// numbers. Whatever it does not understand it passes on, for the scanner to judge.
class Normaliser final : public ByteSource {
 public:
  Normaliser(ByteSource& inner, const Renames& renames) : input_(inner), renames_(renames) {}

  /// Starts on a document's root. `unread` is what the scanner has taken from us, or from `inner`, but not used.
  /// The work ends with that root's end tag; from there on, bytes pass unchanged.
  void start_document(std::shared_ptr<const Dtd> dtd, std::string_view unread);

  std::size_t read(std::span<char> out) override;

 private:
  /// An attribute that the DTD changes.
  struct Rule {
    std::string name;
    bool collapses = false;
    std::string by_default;  ///< What a tag without it gets, as XML.
  };

  [[nodiscard]] std::span<const Rule> rules_of(const Markup& tag) const;
  void rewrite_more();
  /// Rewrites the complete markup of `text` and the text before it. Returns how much that was.
  std::size_t rewrite(std::string_view text, std::string& out, bool in_entity);
  void rewrite_text(std::string_view text, std::string& out, bool in_entity);
  void rewrite_tag(const Markup& tag, std::span<const Rule> rules, std::string& out);
  void rewrite_value(std::string_view raw, std::string& out, bool in_entity);
  /// Appends the expansion of the reference at the start of `text`, and returns the reference's length.
  std::size_t expand(std::string_view text, std::string& out, bool in_attribute);
  [[nodiscard]] std::string_view renamed(std::string_view name) const;

  Lookahead input_;
  const Renames& renames_;
  std::shared_ptr<const Dtd> dtd_;
  TextMap<std::vector<Rule>> changing_rules_;        ///< By element.
  std::array<bool, 256> first_letters_{};            ///< Of those elements.
  TextMap<std::string> in_content_, in_attributes_;  ///< Entities as they were expanded.
  std::vector<std::string_view> expanding_;
  std::vector<std::uint8_t> given_;
  std::string scratch_, output_;
  std::string_view rest_;
  std::exception_ptr error_;
  std::int64_t depth_ = 0;
  bool active_ = false;
  std::uint64_t bytes_read_ = 0;
  std::uint64_t bytes_added_ = 0;
};

}  // namespace statsreduce
