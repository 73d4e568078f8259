#include "statsreduce/example.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <array>
#include <filesystem>
#include <map>

#include "base/output_file.hpp"
#include "base/random.hpp"
#include "base/resources.hpp"
#include "output/answers.hpp"

namespace statsreduce {
namespace {

struct Region {
  std::string_view name;
  std::uint64_t percent;
  std::array<std::string_view, 2> children;
};
constexpr std::array<Region, 7> kRegions{{{"world", 4, {"europe", "asia"}},
                                          {"europe", 10, {"north", "south"}},
                                          {"north", 30, {}},
                                          {"south", 6, {}},
                                          {"asia", 12, {"east", "west"}},
                                          {"east", 24, {}},
                                          {"west", 14, {}}}};

struct Country {
  std::string_view name;
  double orders_up_to;
  double mean_cents;
};
constexpr std::array<Country, 3> kCountries{{{"U.K.", 0.5, 4000}, {"China", 0.8, 10000}, {"U.S.", 1, 25000}}};
constexpr std::array<std::string_view, 4> kChannels{"web", "web", "shop", "phone"};

/// The answers to configs/queries.yaml, counted in whole cents as the orders are written.
struct Truth {
  std::map<std::string, std::uint64_t> cents, web_cents, web_orders, months;

  [[nodiscard]] std::string as_json() const {
    const auto outcome = [](std::string name, std::string by, const std::vector<std::string>& aggregates,
                            const auto& groups, const auto& values_of) {
      Answer answer{.dimensions = {std::move(by)},
                    .aggregates = aggregates,
                    .groups = groups.size(),
                    .exact = true,
                    .l1_bound = 0};
      for (const auto& [key, number] : groups)
        answer.rows.push_back({.key = {key}, .values = values_of(key, static_cast<double>(number))});
      return Outcome{.name = std::move(name), .answer = std::move(answer)};
    };
    const auto exactly = [](double number) { return Value{Interval::exactly(number)}; };
    const std::array outcomes{
        outcome("sales_by_country", "country/@name", {"sum(sales/@value)"}, cents,
                [&](const auto&, double sum) { return std::vector{exactly(sum / 100)}; }),
        outcome("web_orders", "country/@name", {"count", "avg(sales/@value)"}, web_orders,
                [&](const auto& key, double count) {
                  return std::vector{exactly(count), exactly(static_cast<double>(web_cents.at(key)) / 100 / count)};
                }),
        outcome("orders_by_month", "substring(date, 1, 7)", {"count"}, months,
                [&](const auto&, double count) { return std::vector{exactly(count)}; })};
    return render_outcomes(outcomes, {Format::json});
  }
};

void append_order(std::string& xml, std::uint64_t id, Random& random, Truth& truth) {
  const Country& country = *std::ranges::lower_bound(kCountries, random.uniform(), {}, &Country::orders_up_to);
  const std::string name(country.name);
  const std::string_view channel = kChannels[random.below(kChannels.size())];
  const auto cents =
      static_cast<std::uint64_t>(std::llround(country.mean_cents * std::exp(random.normal() - 0.5)));  // lognormal
  const std::string month = fmt::format("2024-{:02}", 1 + random.below(12));
  fmt::format_to(std::back_inserter(xml),
                 R"(<order id="{}" channel="{}"><country name="{}"/><sales value="{}.{:02}"/><date>{}-{:02}</date>)",
                 id, channel, name, cents / 100, cents % 100, month, 1 + random.below(28));
  for (std::uint64_t lines = 1 + random.below(2); lines > 0; --lines) {
    const std::uint64_t sku = random.below(100000);
    fmt::format_to(std::back_inserter(xml), "<line><sku>S{}</sku><qty>{}</qty></line>", sku, 1 + random.below(9));
  }
  xml += "</order>\n";
  truth.cents[name] += cents;
  ++truth.months[month];
  if (channel == "web") {
    truth.web_cents[name] += cents;
    ++truth.web_orders[name];
  }
}

void write_text(const std::string& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

}  // namespace

std::uint64_t generate_orders(const std::string& folder, std::uint64_t records, std::uint64_t seed) {
  std::error_code reported_below;
  std::filesystem::create_directories(folder, reported_below);
  Random random(seed);
  Truth truth;
  std::uint64_t id = 0;
  std::uint64_t percent = 0;
  std::uint64_t bytes = 0;
  for (const Region& region : kRegions) {
    OutputFile file(fmt::format("{}/{}.xml", folder, region.name));
    std::string xml = fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE region SYSTEM \"orders.dtd\">\n"
        "<region name=\"{}\" xmlns:xi=\"http://www.w3.org/2001/XInclude\">\n",
        region.name);
    const auto include = [&](std::string_view child) {
      xml += child.empty() ? "" : fmt::format("<xi:include href=\"{}.xml\"/>\n", child);
    };
    include(region.children[0]);
    for (percent += region.percent; id < records * percent / 100; ++id) {
      append_order(xml, id, random, truth);
      if (xml.size() < 1 << 20) continue;
      bytes += xml.size();
      file.write(xml);
      xml.clear();
    }
    include(region.children[1]);
    file.write(xml += "</region>\n");
    bytes += xml.size();
    file.commit();
  }
  std::string topology(resources::cluster_yaml);
  RE2::GlobalReplace(&topology, R"(\.\./example/)", "");
  write_text(folder + "/cluster.yaml", topology);
  write_text(folder + "/queries.yaml", resources::queries_yaml);
  write_text(folder + "/orders.dtd", resources::orders_dtd);
  write_text(folder + "/answers.json", truth.as_json());
  return bytes;
}

}  // namespace statsreduce
