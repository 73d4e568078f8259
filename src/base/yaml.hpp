#pragma once

#include <yaml-cpp/yaml.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace statsreduce {

/// A node of a file that a person wrote. Every mistake is an `Error` with the file and the line.
class Yaml {
 public:
  static Yaml parse(const std::string& text, const std::string& file);

  [[nodiscard]] bool given() const { return node_.IsDefined() && !node_.IsNull(); }
  [[nodiscard]] bool is_map() const { return given() && node_.IsMap(); }
  [[nodiscard]] bool is_text() const { return given() && node_.IsScalar(); }
  [[nodiscard]] Yaml operator[](const std::string& key) const;

  /// Requires a mapping with no other keys than these, and none twice.
  void allow_keys(const std::vector<std::string_view>& keys) const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string text_or(const std::string& absent) const { return given() ? text() : absent; }
  [[nodiscard]] double number() const;
  [[nodiscard]] double number_or(double absent) const { return given() ? number() : absent; }
  [[nodiscard]] std::uint64_t whole(std::uint64_t low, std::uint64_t high) const;
  [[nodiscard]] bool flag() const;

  /// A list; a single item stands for a list of one, and nothing for an empty one.
  [[nodiscard]] std::vector<Yaml> items() const;
  [[nodiscard]] std::vector<std::string> texts() const;
  [[nodiscard]] std::vector<std::pair<std::string, Yaml>> entries() const;

  /// `file:line`.
  [[nodiscard]] std::string place() const;
  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  Yaml(const YAML::Node& node, std::string file, std::string key, int line);

  YAML::Node node_;
  std::string file_;
  std::string key_;
  int line_;
};

}  // namespace statsreduce
