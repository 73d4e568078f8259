#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "input/neighbours.hpp"

namespace statsreduce {

/// A content model, or a part of one.
struct Particle {
  /// Sketches store these numbers.
  enum Kind : std::uint8_t { undeclared = 0, empty = 1, any = 2, mixed = 3, name = 4, choice = 5, sequence = 6 };
  Kind kind = undeclared;
  bool optional = false;
  bool repeats = false;
  std::string element;
  std::vector<Particle> parts;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& kind& optional& repeats& element& parts;
  }
};

struct AttributeRule {
  /// Sketches store these numbers.
  enum Presence : std::uint8_t { implied = 0, required = 1, defaulted = 2, fixed = 3 };
  std::string name;
  std::string type;  ///< `CDATA`, `ID`, `(a|b)`, `NOTATION(a|b)` and so on.
  Presence presence = implied;
  std::string value;
  std::string undefined_entity;  ///< That the default refers to, such as `&a;`. Not stored: using it is an error.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& name& type& presence& value;
  }
};

struct ElementRule {
  Particle content;
  std::vector<AttributeRule> attributes;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& content& attributes;
  }
};

/// What a DTD says that documents must look like.
struct Grammar {
  std::string root;    ///< Empty without a DOCTYPE.
  std::string unread;  ///< A part of the DTD that could not be read, if any.
  std::map<std::string, ElementRule, std::less<>> elements;

  [[nodiscard]] bool is_empty() const { return root.empty() && elements.empty(); }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& root& unread& elements;
  }
};

/// The fingerprints of the files on disk that were read for DTDs, or looked for.
using DtdFiles = std::map<std::string, std::uint64_t>;

struct Dtd {
  struct Entity {
    std::string text;
    bool external = false;
  };

  Grammar grammar;
  std::map<std::string, Entity, std::less<>> entities;
  DtdFiles files;
  std::uint64_t id = 0;         ///< A hash of all that was read.
  bool changes_values = false;  ///< It has entities, defaults or attributes whose spaces collapse.
};

/// A site's element and attribute names, and what the common vocabulary calls them.
using Renames = std::map<std::string, std::string, std::less<>>;

/// The same DTD, with its grammar in the common vocabulary.
Dtd renamed(Dtd dtd, const Renames& renames);

/// Has Expat read a DOCTYPE, which may be empty, and its DTD. `dtd_file`, if given, replaces the external subset.
/// Parts that are not among the neighbours are left unread. Throws `SyntaxError`, at an offset in the DOCTYPE.
std::shared_ptr<const Dtd> read_dtd(std::string_view doctype, const Neighbours& neighbours,
                                    const std::string& dtd_file);

}  // namespace statsreduce
