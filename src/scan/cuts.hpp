#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "scan/unit_rule.hpp"

// Finds where to cut a plain file into pieces. Every cut is only a guess: the piece before it confirms it on arrival,
// or reads on. So nothing here can change an answer, only how well the work is shared.

namespace statsreduce {

/// A place just after an element, where all the open elements are containers.
struct Cut {
  std::uint64_t offset = 0;
  std::vector<std::uint64_t> ancestors;  ///< Where their start tags are, outermost first.
  std::string previous;                  ///< The name of the element that ends here.

  bool operator==(const Cut&) const = default;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& offset& ancestors& previous;
  }
};

/// The tags that a stretch of a file leaves unmatched.
struct TagSurvey {
  std::uint64_t begin = 0;  ///< Of its first tag.
  std::uint64_t closes = 0;
  std::vector<std::uint64_t> opens;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& begin& closes& opens;
  }
};

/// Whether the file is neither packed nor in another encoding.
bool can_cut(const std::string& path);

/// The quick way, for files that are one long run of siblings: it reads only the head, the tail and what follows
/// `near`. Gives nothing if the file does not look like that. With `trust_wrappers`, the run need not be the root's.
std::optional<Cut> guess_cut(const std::string& path, std::uint64_t size, std::uint64_t near, bool trust_wrappers,
                             const UnitRule& rule);

/// The thorough way, first half: a structure-only pass from the first tag at or after `from` to that at or after `to`.
TagSurvey survey_tags(const std::string& path, std::uint64_t from, std::uint64_t to);

/// Second half: a cut soon after the start of the last of `surveys`, which cover the file from its start.
std::optional<Cut> cut_after_surveys(const std::string& path, std::span<const TagSurvey> surveys, const UnitRule& rule);

/// A container's start tag and leading children.
std::string read_context(const std::string& path, std::uint64_t offset, const UnitRule& rule);

}  // namespace statsreduce
