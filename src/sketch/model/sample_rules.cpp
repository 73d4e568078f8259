#include "sketch/model/sample_rules.hpp"

#include "base/portable.hpp"
#include "scan/unit_rule.hpp"
#include "sketch/model/record_sample.hpp"

namespace statsreduce {
namespace {

constexpr std::uint64_t kRevision = 3;

template <class... Values>
std::uint64_t fingerprint_of(const Values&... values) {
  return hash_text(to_portable(values...));
}

std::uint64_t keys_fingerprint() { return fingerprint_of(to_unit_interval(unit_bits(1, 2, 3))); }

std::uint64_t feature_ids_fingerprint() {
  const FieldId field{hash_text("@v", hash_text("a", 0))};
  return fingerprint_of(field.numeric(), field.family(false), field.family(true),
                        field.with_key(keyed_name("@k", "x")).hash);
}

std::uint64_t allowances_fingerprint() {
  constexpr std::uint64_t size = 1 << 20;
  Features features(size);
  features.add_input(2 * size);
  const FieldId field{7};
  const FieldId keyed = field.with_key("k=x");
  const std::vector<const Feature*> one_of_each{&features.of_unit(Features::kUniform),
                                                &features.of_unit(Features::kElements),
                                                &features.of_unit(Features::kBytes),
                                                &features.path(8),
                                                &features.numeric(field),
                                                &features.numeric(keyed),
                                                &features.value(field, false, "x"),
                                                &features.value(keyed, true, "2000-01")};
  std::vector<std::uint64_t> allowances;
  for (const Level level : kLevels) {
    for (const Feature* feature : one_of_each) allowances.push_back(features.allowance(level, *feature));
    allowances.insert(allowances.end(), {features.charge(level, 1), features.charge(level, size)});
  }
  return fingerprint_of(allowances, kLongestKeptNumber, kLongestKeptValue, kMostNames, kMostNameBytes, kMostPaths,
                        kMostKeyedFields, kMostKeyedValues, kMostMonths, kLongestFewValue, most_values(1),
                        most_values(1000), most_values(kMostPaths));
}

std::uint64_t units_fingerprint() {
  const UnitRule rule;
  return fingerprint_of(rule.small, rule.repeated, rule.wide, rule.head, rule.leading);
}

}  // namespace

const SampleRules& SampleRules::current() {
  static const SampleRules rules{kRevision, keys_fingerprint(), feature_ids_fingerprint(), allowances_fingerprint(),
                                 units_fingerprint()};
  return rules;
}

}  // namespace statsreduce
