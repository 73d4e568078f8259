#include "stream/window_query.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "query/query_file.hpp"

namespace statsreduce {

WindowQuery read_window_query(const Yaml& item, std::string_view callers_key) {
  item.allow_keys({callers_key,  "base",       "key",      "time",          "window",
                   "slide",      "ratio",      "error",    "width",         "since",
                   "until",      "lateness",   "counters", "point",         "top",
                   "self-join",  "join-base",  "join-key", "join-time",     "join-source",
                   "join-ratio", "confidence", "ns",       "decimal-comma", "skip-non-numeric",
                   "thousands"});
  const auto text = [&](const std::string& key) { return item[key].text_or(""); };
  const auto number = [&](const std::string& key) {
    return item[key].given() ? std::optional(item[key].number()) : std::nullopt;
  };
  const auto side = [&](const std::string& prefix) {
    return WindowQuery::Side{text(prefix + "base"), text(prefix + "key"), text(prefix + "time"),
                             number(prefix + "ratio")};
  };
  WindowQuery query{{side(""), side("join-")},
                    text("join-source"),
                    {},
                    text("window"),
                    text("slide"),
                    text("since"),
                    text("until"),
                    text("lateness"),
                    text("counters"),
                    number("error"),
                    {},
                    item["confidence"].number_or(0.95),
                    item["point"].texts(),
                    item["top"].given() ? item["top"].whole(1, WindowQuery::kMostTop) : 0,
                    item["self-join"].flag(),
                    item["decimal-comma"].flag(),
                    item["skip-non-numeric"].flag(),
                    text("thousands")};
  if (item["width"].given()) query.width = static_cast<std::uint32_t>(item["width"].whole(2, WindowQuery::kMostWidth));
  read_namespaces(item["ns"], query.namespaces);
  return query;
}

std::string as_options(const WindowQuery& query) {
  std::string line;
  const auto add = [&](const std::string& option, const std::string& value) {
    if (!value.empty()) line += fmt::format(" --{} {}", option, shell_word(value));
  };
  const auto number = [](auto value) { return value ? fmt::format("{}", *value) : ""; };
  for (const std::string prefix : {"", "join-"}) {
    const WindowQuery::Side& side = query.sides[prefix.empty() ? 0 : 1];
    add(prefix + "base", side.base), add(prefix + "key", side.key), add(prefix + "time", side.time),
        add(prefix + "ratio", number(side.ratio));
  }
  add("join-source", query.join_source), add("window", query.window), add("slide", query.slide),
      add("since", query.since), add("until", query.until);
  add("lateness", query.lateness), add("counters", query.counters), add("error", number(query.error)),
      add("width", number(query.width));
  if (query.confidence != WindowQuery().confidence) add("confidence", number(&query.confidence));
  for (const auto& [prefix, uri] : query.namespaces) add("ns", fmt::format("{}={}", prefix, uri));
  for (const std::string& point : query.points) add("point", point);
  if (query.top > 0) add("top", number(&query.top));
  add("thousands", query.thousands);
  if (query.self_join) line += " --self-join";
  if (query.decimal_comma) line += " --decimal-comma";
  if (query.skip_non_numeric) line += " --skip-non-numeric";
  return line.substr(1);
}

}  // namespace statsreduce
