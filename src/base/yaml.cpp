#include "base/yaml.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>

#include <cmath>
#include <set>
#include <sstream>
#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "base/value.hpp"

namespace statsreduce {

namespace {

/// At a stray comma or bracket yaml-cpp starts one empty document after another, for ever. This sees it stand still.
class DocumentStarts final : public YAML::EventHandler {
 public:
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos) throw YAML::ParserException(mark, "a stray comma or bracket");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnAlias(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnScalar(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                const std::string& /*value*/) override {}
  void OnSequenceStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                       YAML::EmitterStyle::value /*style*/) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                  YAML::EmitterStyle::value /*style*/) override {}
  void OnMapEnd() override {}

 private:
  int last_start_ = -1;
};

void check_that_it_ends(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (DocumentStarts starts; parser.HandleNextDocument(starts);) continue;
}

}  // namespace

Yaml::Yaml(const YAML::Node& node, std::string file, std::string key, int line)
    : node_(node), file_(std::move(file)), key_(std::move(key)), line_(given() ? node_.Mark().line + 1 : line) {}

Yaml Yaml::parse(const std::string& text, const std::string& file) {
  try {
    check_that_it_ends(text);
    std::vector<YAML::Node> documents = YAML::LoadAll(text);
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.empty())
      fail(Fault::usage, "{}: the file is empty or all comment (a line ends with LF or CRLF, not with CR alone)", file);
    if (documents.size() > 1)
      fail(Fault::usage, "{}:{}: a second YAML document starts here", file, documents[1].Mark().line + 1);
    return {documents.front(), file, "the file", 1};
  } catch (const YAML::Exception& error) {
    fail(Fault::usage,
         "{}:{}: not valid YAML: {} (indent with spaces, and put values that start with @, * or {{ in quotes)", file,
         error.mark.line + 1, error.msg);
  }
}

Yaml Yaml::operator[](const std::string& key) const {
  return {is_map() ? node_[key] : YAML::Node(), file_, key, line_};
}

std::vector<std::pair<std::string, Yaml>> Yaml::entries() const {
  std::vector<std::pair<std::string, Yaml>> found;
  if (!given()) return found;
  if (!is_map()) refuse(fmt::format("{} must be a mapping of keys to values", key_));
  std::set<std::string> seen;
  for (const auto& entry : node_) {
    const Yaml key(entry.first, file_, "a key", line_);
    if (!seen.insert(key.text()).second) key.refuse(fmt::format("the key {} is given twice", quote(key.text())));
    found.emplace_back(key.text(), Yaml(entry.second, file_, key.text(), key.line_));
    found.back().second.line_ = key.line_;
  }
  return found;
}

void Yaml::allow_keys(const std::vector<std::string_view>& keys) const {
  for (const auto& [key, value] : entries()) {
    if (std::ranges::find(keys, key) != keys.end()) continue;
    value.refuse(fmt::format("unknown key {}; the keys here are {}", quote(key), fmt::join(keys, ", ")));
  }
}

std::string Yaml::text() const {
  if (!given()) refuse(fmt::format("{} is missing", key_));
  if (!node_.IsScalar())
    refuse(fmt::format("{} must be a single value; if it has brackets or a colon, put it in quotes", key_));
  return node_.Scalar();
}

double Yaml::number() const {
  const ParsedValue parsed = parse_value(trim(text()));
  if (parsed.kind != ValueKind::number) refuse(fmt::format("{} must be a number, not {}", key_, quote(text())));
  return parsed.number;
}

std::uint64_t Yaml::whole(std::uint64_t low, std::uint64_t high) const {
  const double value = number();
  if (value != std::floor(value) || value < static_cast<double>(low) || value > static_cast<double>(high))
    refuse(fmt::format("{} must be a whole number from {} to {}, not {}", key_, low, high, quote(text())));
  return static_cast<std::uint64_t>(value);
}

bool Yaml::flag() const {
  bool value = false;
  if (given() && !YAML::convert<bool>::decode(node_, value)) refuse(fmt::format("{} must be true or false", key_));
  return value;
}

std::vector<Yaml> Yaml::items() const {
  if (!given()) return {};
  if (!node_.IsSequence()) return {*this};
  std::vector<Yaml> found;
  for (const YAML::Node& item : node_) found.push_back({item, file_, "an item of " + key_, line_});
  return found;
}

std::vector<std::string> Yaml::texts() const {
  std::vector<std::string> found;
  for (const Yaml& item : items()) found.push_back(item.text());
  return found;
}

std::string Yaml::place() const { return fmt::format("{}:{}", file_, line_); }

void Yaml::refuse(std::string_view cause) const { fail(Fault::usage, "{}: {}", place(), cause); }

}  // namespace statsreduce
