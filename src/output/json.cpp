#include "output/json.hpp"

#include <cmath>

#include "base/text.hpp"

namespace statsreduce {
namespace {

/// The library has no integers beyond 64 bits, so we keep their digits as binary values, and write those ourselves.
bool has_digits(const Json& json) {
  return json.is_binary() || (json.is_structured() && std::any_of(json.begin(), json.end(), has_digits));
}

std::string dump(const Json& json) {
  if (json.is_binary()) return {json.get_binary().begin(), json.get_binary().end()};
  if (!has_digits(json))
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);  // a file's name need not be UTF-8
  std::string text;
  for (const auto& item : json.items())
    text += (text.empty() ? "" : ",") + (json.is_object() ? dump(item.key()) + ':' : "") + dump(item.value());
  return json.is_object() ? '{' + text + '}' : '[' + text + ']';
}

void append(std::string& text, const Json& json, const std::string& indent, bool in_list) {
  const bool is_table = json.is_array() && !json.empty() && json.front().is_object();
  if (in_list || !(is_table || (json.is_object() && !json.empty() && indent.size() <= 2))) {
    text += compact(json);
    return;
  }
  text += is_table ? '[' : '{';
  const char* separator = "\n  ";
  for (const auto& item : json.items()) {
    text.append(std::exchange(separator, ",\n  ")).append(indent);
    if (!is_table) text.append(compact(item.key())).append(": ");
    append(text, item.value(), indent + "  ", is_table);
  }
  text.append("\n").append(indent).append(is_table ? "]" : "}");
}

}  // namespace

std::string compact(const Json& json) {
  std::string text = dump(json);
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x7F; })) return text;
  std::string escaped;
  for (const char c : text) c == 0x7F ? escaped += "\\u007f" : escaped += c;
  return printable(escaped);  // whose escapes, for all that is left, are also JSON's
}

Json to_json(std::optional<double> number) {
  if (!number || !std::isfinite(*number)) return nullptr;
  return *number == std::floor(*number) && std::abs(*number) < 0x1p53 ? Json(static_cast<std::int64_t>(*number))
                                                                      : Json(*number);
}

Json to_json(Number number) {
  if (!number.is_wide()) return to_json(number.real());
  const std::string digits = number.text();
  return Json::binary({digits.begin(), digits.end()});
}

Json to_json(const Interval& interval) {
  return {{"estimate", to_json(interval.estimate)},
          {"low", to_json(interval.low)},
          {"high", to_json(interval.high)},
          {"exact", interval.exact}};
}

std::string render_json(const Json& json) {
  std::string text;
  append(text, json, "", false);
  return text + '\n';
}

}  // namespace statsreduce
