#include "xml/dtd.hpp"

#include <filesystem>
#include <optional>
#include <set>
#include <utility>

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "input/encoding.hpp"
#include "xml/decode.hpp"
#include "xml/expat.hpp"
#include "xml/markup.hpp"

namespace statsreduce {
namespace {

namespace fs = std::filesystem;

constexpr int kDeepestModel = 200;
constexpr int kDeepestInclusion = 32;
constexpr int kMostInclusions = 10000;
constexpr std::size_t kMostAssumed = 256;
/// Expat measures amplification against the DOCTYPE alone, which is all that it sees of the document.
constexpr std::uint64_t kFreeExpansion = 128 << 20;

Particle::Kind kind_of(XML_Content_Type type) {
  switch (type) {
    case XML_CTYPE_EMPTY: return Particle::empty;
    case XML_CTYPE_ANY: return Particle::any;
    case XML_CTYPE_MIXED: return Particle::mixed;
    case XML_CTYPE_NAME: return Particle::name;
    case XML_CTYPE_CHOICE: return Particle::choice;
    case XML_CTYPE_SEQ: return Particle::sequence;
  }
  return Particle::undeclared;
}

Particle to_particle(const XML_Content& model, int depth) {
  if (depth > kDeepestModel) throw SyntaxError(0, fmt::format("a content model nests deeper than {}", kDeepestModel));
  Particle particle;
  particle.kind = kind_of(model.type);
  particle.optional = model.quant == XML_CQUANT_OPT || model.quant == XML_CQUANT_REP;
  particle.repeats = model.quant == XML_CQUANT_PLUS || model.quant == XML_CQUANT_REP;
  if (model.name != nullptr) particle.element = model.name;
  for (unsigned i = 0; i < model.numchildren; ++i) particle.parts.push_back(to_particle(model.children[i], depth + 1));
  return particle;
}

std::string as_utf8(std::string bytes) {
  MemorySource memory(std::move(bytes));
  Lookahead source(memory);
  std::string text;
  read_into(text, *to_utf8(source, encoding_of(source)), SIZE_MAX);
  return text;
}

/// A system identifier is a URI, but people also write paths there, with the separators of Windows too.
std::vector<std::string> paths_meant_by(const char* system_id) {
  std::string_view id = system_id != nullptr ? system_id : "";
  for (const std::string_view scheme : {"file://localhost", "file://", "file:"}) {
    if (id.starts_with(scheme)) id.remove_prefix(scheme.size());
  }
  if (id.empty() || id.find("://") != kNowhere) return {};
  std::string as_uri = without_percent_escapes(id);
  std::ranges::replace(as_uri, '\\', '/');
  if (as_uri == id || as_uri.find('\0') != kNowhere) return {std::string(id)};
  return {std::string(id), as_uri};
}

/// After an undefined parameter entity Expat ignores all entities and defaults. If a part that was not read may define
/// it, the DTD is read again with that entity assumed to be empty.
class DtdReader {
 public:
  DtdReader(const Neighbours& neighbours, const std::string& dtd_file, std::vector<std::string>& assumed)
      : neighbours_(neighbours), dtd_file_(dtd_file), assumed_(assumed) {
    XML_Parser parser = parser_.get();
    XML_SetUserData(parser, this);
    XML_SetParamEntityParsing(parser, XML_PARAM_ENTITY_PARSING_ALWAYS);
    XML_UseForeignDTD(parser, static_cast<XML_Bool>(!dtd_file.empty()));
    XML_SetStartDoctypeDeclHandler(parser, call<&DtdReader::on_doctype>);
    XML_SetElementDeclHandler(parser, call<&DtdReader::on_element>);
    XML_SetAttlistDeclHandler(parser, call<&DtdReader::on_attribute>);
    XML_SetEntityDeclHandler(parser, call<&DtdReader::on_entity>);
    XML_SetExternalEntityRefHandler(parser, on_external);
    XML_SetDefaultHandlerExpand(parser, call<&DtdReader::on_unhandled>);
    XML_SetBillionLaughsAttackProtectionActivationThreshold(parser, kFreeExpansion);
  }

  /// Gives nothing if it has added to `assumed`.
  std::optional<Dtd> read(std::string_view doctype) && {
    declare_assumed();
    dtd_.id = hash_text(doctype);
    // Expat reads the external subset when the root starts. No real element has this name, so none gets its defaults.
    const std::string document = std::string(doctype) + "<_.-_/>";
    const bool parsed = parse(parser_.get(), document);
    if (must_restart_) return std::nullopt;
    if (!parsed) {
      throw SyntaxError(static_cast<std::size_t>(std::max<XML_Index>(XML_GetCurrentByteIndex(parser_.get()), 0)),
                        fmt::format("in the DOCTYPE: {}", XML_ErrorString(XML_GetErrorCode(parser_.get()))));
    }
    return std::move(dtd_);
  }

 private:
  struct Part {
    XML_Parser parser;
    std::string_view text;
  };

  /// An exception must not cross Expat's frames, so it waits in `error_`.
  template <auto Handler, class... Args>
  static void call(void* reader, Args... args) {
    auto& self = *static_cast<DtdReader*>(reader);
    try {
      if (!self.error_) (self.*Handler)(args...);
    } catch (...) {
      self.error_ = std::current_exception();
    }
  }

  static int on_external(XML_Parser parser, const char* /*context*/, const char* base, const char* system_id,
                         const char* /*public_id*/) {
    call<&DtdReader::include>(XML_GetUserData(parser), parser, base, system_id);
    return static_cast<DtdReader*>(XML_GetUserData(parser))->error_ ? XML_STATUS_ERROR : XML_STATUS_OK;
  }

  bool parse(XML_Parser parser, std::string_view text) {
    const Part outer = std::exchange(parsing_, {parser, text});
    const bool parsed = XML_Parse(parser, text.data(), static_cast<int>(text.size()), XML_TRUE) == XML_STATUS_OK;
    parsing_ = outer;
    if (error_) std::rethrow_exception(error_);
    return parsed;
  }

  void declare_assumed() {
    if (assumed_.empty()) return;
    std::string declarations;
    for (const std::string& name : assumed_) declarations += fmt::format("<!ENTITY % {} ''>", name);
    XML_Parse(parser_.get(), "", 0, XML_FALSE);  // so that it chooses the salt of its tables first
    parse(own_parser(XML_ExternalEntityParserCreate(parser_.get(), nullptr, "UTF-8")).get(), declarations);
  }

  /// Expat's handler for skipped entities is not told of those inside a declaration, but this one is.
  void on_unhandled(const char* text, int length) {
    const std::string_view token(text, static_cast<std::size_t>(length));
    const bool undefined = token.starts_with('%') && token.ends_with(';');
    // An ignored declaration is the only trace of an undefined entity inside another's value.
    if (ignoring_ || !(undefined || token == "<!ATTLIST" || token == "<!ENTITY")) return;
    if (dtd_.grammar.unread.empty())
      throw SyntaxError(0, fmt::format("the DTD has an undefined entity {}", undefined ? token : "in another's value"));
    ignoring_ = true;
    must_restart_ = undefined && assumed_.size() < kMostAssumed;
    if (must_restart_) assumed_.emplace_back(token.substr(1, token.size() - 2));
  }

  void on_doctype(const char* root, const char* system_id, const char* /*public_id*/, int /*has_subset*/) {
    dtd_.grammar.root = root;
    if (system_id != nullptr) subset_id_ = system_id;
  }

  void on_element(const char* name, XML_Content* model) {
    const auto release = [this](XML_Content* content) { XML_FreeContentModel(parser_.get(), content); };
    const std::unique_ptr<XML_Content, decltype(release)> owned(model, release);
    Particle& content = dtd_.grammar.elements[name].content;
    if (content.kind == Particle::undeclared) content = to_particle(*model, 0);
  }

  void on_attribute(const char* element, const char* name, const char* type, const char* value, int required) {
    std::vector<AttributeRule>& rules = dtd_.grammar.elements[element].attributes;
    if (std::ranges::find(rules, name, &AttributeRule::name) != rules.end()) return;  // the first declaration binds
    AttributeRule rule{name, type, required != 0 ? AttributeRule::required : AttributeRule::implied};
    if (value != nullptr) {
      rule.presence = required != 0 ? AttributeRule::fixed : AttributeRule::defaulted;
      rule.value = value;
      std::set<std::string_view> seen;
      rule.undefined_entity = undefined_entity_in(default_as_written(), seen);
    }
    dtd_.changes_values |= value != nullptr || rule.type != "CDATA";
    rules.push_back(std::move(rule));
  }

  /// The literal that Expat has just read or, if that is in a parameter entity, all of the entity.
  [[nodiscard]] std::string_view default_as_written() const {
    const auto at = static_cast<std::size_t>(XML_GetCurrentByteIndex(parsing_.parser));
    if (at >= parsing_.text.size()) return {};
    const char first = parsing_.text[at];
    const std::string_view rest = parsing_.text.substr(at + 1);
    if (first != '%') return rest.substr(0, rest.find(first));
    const auto entity = parameter_entities_.find(rest.substr(0, rest.find(';')));
    return entity != parameter_entities_.end() ? std::string_view(entity->second) : std::string_view();
  }

  /// Expat leaves it out of a default in silence, if the DTD has external parts.
  std::string undefined_entity_in(std::string_view text, std::set<std::string_view>& seen) const {
    for (std::size_t at = text.find('&'); at != kNowhere; at = text.find('&', at + 1)) {
      const Reference reference = read_reference(text.substr(at));
      if (reference.kind != Reference::entity) continue;
      const auto entity = dtd_.entities.find(text.substr(at + 1, reference.length - 2));
      if (entity == dtd_.entities.end()) return std::string(text.substr(at, reference.length));
      if (!seen.insert(entity->first).second) continue;
      if (std::string inner = undefined_entity_in(entity->second.text, seen); !inner.empty()) return inner;
    }
    return "";
  }

  void on_entity(const char* name, int is_parameter, const char* value, int length, const char* /*base*/,
                 const char* /*system_id*/, const char* /*public_id*/, const char* /*notation*/) {
    if (is_parameter != 0) {
      const std::string_view text(value, static_cast<std::size_t>(length));
      if (text.find('&') != kNowhere) parameter_entities_.try_emplace(name, text);
      return;
    }
    dtd_.changes_values = true;
    dtd_.entities.try_emplace(
        name, value == nullptr ? Dtd::Entity{{}, true} : Dtd::Entity{{value, static_cast<std::size_t>(length)}, false});
  }

  /// A part's base is its own path, after a letter that says whose neighbour it is: the document's or `--dtd`'s.
  void include(XML_Parser parser, const char* base, const char* system_id) {
    const bool given = !dtd_file_.empty() && base == nullptr && (system_id == nullptr || system_id == subset_id_);
    const bool beside_given = given || (base != nullptr && base[0] == 'g');
    const fs::path folder = fs::path(base != nullptr ? base + 1 : "").parent_path();
    std::string path = fs::path(dtd_file_).filename();
    std::optional<std::string> bytes = given ? std::optional(read_file(dtd_file_)) : std::nullopt;
    const Neighbours neighbours = beside_given ? neighbours_of(dtd_file_) : neighbours_;
    for (const std::string& meant : paths_meant_by(system_id)) {
      if (bytes || !neighbours) break;
      path = folder / meant;
      Neighbour neighbour = neighbours(path);
      if (!neighbour.on_disk.empty()) dtd_.files[neighbour.on_disk] = fingerprint(neighbour.bytes);
      bytes = std::move(neighbour.bytes);
    }
    if (!bytes) {
      dtd_.grammar.unread = system_id;
      // Unless it has read something, Expat ignores the entities and defaults that follow.
      parse(own_parser(XML_ExternalEntityParserCreate(parser, nullptr, "UTF-8")).get(), "");
      return;
    }
    if (++depth_ > kDeepestInclusion || ++inclusions_ > kMostInclusions)
      throw SyntaxError(0, "the DTD includes too many files");
    dtd_.id = hash_text(*bytes, dtd_.id);
    const ExpatParser part = own_parser(XML_ExternalEntityParserCreate(parser, nullptr, "UTF-8"));
    XML_SetBase(part.get(), ((beside_given ? "g" : "d") + path).c_str());
    if (!parse(part.get(), as_utf8(std::move(*bytes))) && !must_restart_) {
      throw SyntaxError(
          0, fmt::format("in the DTD {}, line {}: {}", given ? dtd_file_ : path, XML_GetCurrentLineNumber(part.get()),
                         XML_ErrorString(XML_GetErrorCode(part.get()))));
    }
    --depth_;
  }

  const Neighbours& neighbours_;
  const std::string& dtd_file_;
  std::vector<std::string>& assumed_;
  ExpatParser parser_ = own_parser(XML_ParserCreate("UTF-8"));
  Part parsing_{};
  std::map<std::string, std::string, std::less<>> parameter_entities_;  ///< Those that have references.
  Dtd dtd_;
  std::string subset_id_;
  std::exception_ptr error_;
  int depth_ = 0;
  int inclusions_ = 0;
  bool ignoring_ = false;
  bool must_restart_ = false;
};

void rename(std::string& name, const Renames& renames) {
  if (const auto found = renames.find(name); found != renames.end()) name = found->second;
}

void rename(Particle& particle, const Renames& renames) {
  rename(particle.element, renames);
  for (Particle& part : particle.parts) rename(part, renames);
}

}  // namespace

Dtd renamed(Dtd dtd, const Renames& renames) {
  rename(dtd.grammar.root, renames);
  for (auto& [old_name, element] : std::exchange(dtd.grammar.elements, {})) {
    std::string name = old_name;
    rename(name, renames);
    rename(element.content, renames);
    for (AttributeRule& attribute : element.attributes) rename(attribute.name, renames);
    dtd.grammar.elements.try_emplace(name, std::move(element));
  }
  for (const auto& [from, to] : renames) dtd.id = hash_text(to, hash_text(from, dtd.id));
  return dtd;
}

std::shared_ptr<const Dtd> read_dtd(std::string_view doctype, const Neighbours& neighbours,
                                    const std::string& dtd_file) {
  for (std::vector<std::string> assumed;;) {
    if (std::optional<Dtd> dtd = DtdReader(neighbours, dtd_file, assumed).read(doctype))
      return std::make_shared<const Dtd>(std::move(*dtd));
  }
}

}  // namespace statsreduce
