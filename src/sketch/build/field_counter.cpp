#include "sketch/build/field_counter.hpp"

#include <chrono>
#include <cmath>
#include <cstring>

#include "base/text.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kMostSpellings = 4096;
constexpr double kHeaviest = 1e250;  // so that weight/key stays finite

static_assert(std::max(4 * kMostKeyedFields, kMostMonths) < UINT16_MAX, "a slot numbers its value in 16 bits");

bool is_number(const ParsedValue& parsed) {
  return parsed.kind == ValueKind::number || parsed.kind == ValueKind::comma_number;
}

/// What `day_of` gives for the day of an instant, moved by some days.
std::uint64_t day_near(Instant instant, int days) {
  using namespace std::chrono;
  const year_month_day date(floor<std::chrono::days>(sys_seconds(seconds(instant.seconds))) + std::chrono::days(days));
  const int full_year = static_cast<int>(date.year());
  if (full_year < 0) return 0;
  if (full_year > 9999) return UINT64_MAX;
  const auto digit = [](auto number, unsigned place) {
    return static_cast<char>('0' + static_cast<unsigned>(number) / place % 10);
  };
  const std::array text{digit(full_year, 1000),
                        digit(full_year, 100),
                        digit(full_year, 10),
                        digit(full_year, 1),
                        '-',
                        digit(date.month(), 10),
                        digit(date.month(), 1),
                        '-',
                        digit(date.day(), 10),
                        digit(date.day(), 1)};
  return day_of(text.data());
}

/// How many attributes stand before the one whose value begins in this state.
std::uint32_t place_in_tag(const State& state) {
  std::uint32_t place = 0;
  for (const State* before = state.before; before != nullptr; before = before->before) ++place;
  return place;
}

/// Moves the spellings' counts to their values.
void clear_spellings(FieldCounter& counter) {
  for (const SpellingTable::Slot& slot : counter.table.slots()) {
    if (slot.count > 0) counter.known[slot.value].count += slot.count;
  }
  counter.table = {};
}

/// Moves the known values' counts to the stats.
void clear_known(FieldCounter& counter) {
  clear_spellings(counter);
  for (const KnownValue& value : counter.known) {
    if (counter.few) {
      counter.stats.add(value.text, value.parsed, value.count);
      if (!value.text.empty() && value.count > value.written_long)
        counter.distinct.add_text(value.text, value.count - value.written_long);
    } else if (value.count > 0) {
      counter.stats.dates += value.count;
      counter.stats.months.add(value.text, value.count);
    }
  }
  counter.known.clear();
  counter.known_by_text.clear();
}

}  // namespace

bool is_dropped(const DropRule& rule, const Path& field) {
  if (!rule.names_fields()) return false;
  if (field.is_attribute()) return DropCursor(rule, field.parent->names()).drops_attribute(field.name);
  return DropCursor(rule, field.names()).drops_text();
}

void FieldCounter::weigh(const ParsedValue& parsed, const KnownValue* value, std::vector<Feature*>& weighted) const {
  if (is_number(parsed) && numeric != nullptr)
    add_weight(*numeric, std::min(std::abs(parsed.number), kHeaviest), weighted);
  if (value == nullptr) return;
  if (value->feature != nullptr) add_weight(*value->feature, 1, weighted);
  if (value->month != nullptr) add_weight(*value->month, 1, weighted);
}

void FieldCounter::widen_dates(std::string_view one) {
  const std::int64_t first_before = stats.times.first_instant().seconds / kSecondsPerDay;
  const std::int64_t last_before = stats.times.last_instant().seconds / kSecondsPerDay;
  stats.widen_dates(one);
  // A zone moves a time by less than a day, and 24:00 by one more. Days that are out of date only cost time.
  const Instant first = stats.times.first_instant();
  const Instant last = stats.times.last_instant();
  if (first_day == UINT64_MAX || first.seconds / kSecondsPerDay != first_before) first_day = day_near(first, 1);
  if (last_day == 0 || last.seconds / kSecondsPerDay != last_before) last_day = day_near(last, -2);
}

void FieldCounter::check_date(std::string_view one) {
  stats.widen_type(one, {ValueKind::date});
  if (!time_shapes) time_shapes = std::make_unique<TimeShapes>();
  if (stats.type != ValueType::text && one.size() <= TimeShape::kLongest) (*time_shapes)[one.size()] = TimeShape(one);
}

void FieldCounter::start(Path& of_path, FieldId field, bool is_dropped, DistinctCounter::Shared& shared) {
  path = &of_path;
  id = field;
  quoting = path->is_attribute() ? Quoting::attribute : Quoting::content;
  dropped = is_dropped;
  few = !dropped;
  expect = dropped ? text : short_spelling;
  if (dropped) {
    stats.forget_values();
  } else {
    distinct = {shared, id, {path->hash}};
  }
}

Rate FieldCounter::rate(const ParsedValue& parsed, const KnownValue* value) const {
  double total = 0;
  if (is_number(parsed) && numeric != nullptr && parsed.number != 0) {
    total = numeric->least_threshold() > 1e-20 ? std::abs(parsed.number) * numeric->rate() : 1;
  }
  if (value != nullptr && value->feature != nullptr) total += value->feature->rate();
  if (value != nullptr && value->month != nullptr) total += value->month->rate();
  return to_rate(total);
}

FieldCounter& FieldCounters::of(Path& field) {
  const auto [entry, added] = counters_.try_emplace(&field);
  FieldCounter& counter = entry->second;
  if (!added) return counter;
  counter.start(field, {field.hash, false}, is_dropped(drop_, field), distinct_);
  counter.bucket = static_cast<std::uint8_t>(counters_.size() % kBuckets);
  return counter;
}

FieldCounter& FieldCounters::of(const Transition& transition) {
  if (transition.field == nullptr) return transition.from->element->depth > 0 ? beside_children_ : no_field_;
  FieldCounter& unkeyed = of(*transition.field);
  unkeyed.latest_place = std::max(unkeyed.latest_place, place_in_tag(*transition.from));
  if (transition.key == nullptr) return unkeyed;
  FieldCounter& keys = of(*transition.key);
  if (keys.dropped) return unkeyed;
  if (keys.few) keys.expect = FieldCounter::long_spelling;
  FieldCounter& guide = unkeyed.by_key_attribute[transition.key];
  guide.expect = FieldCounter::by_key;
  guide.bucket = unkeyed.bucket;
  guide.keys = &keys;
  return guide;
}

FieldCounter& FieldCounters::keyed_counter(const Transition& transition, std::string_view raw_key, Spelling spelling) {
  FieldCounter& unkeyed = of(*transition.field);
  const std::string name = keyed_name(transition.key->name, trim(decode(raw_key, Quoting::attribute, scratch_)));
  const auto found = unkeyed.keyed.find(name);
  FieldCounter& counter = found != unkeyed.keyed.end() ? *found->second : add_key(unkeyed, name);
  FieldCounter& guide = *attached(transition).counter;
  if (guide.named.size() == 4 * kMostKeyedFields) {
    guide.table = {};
    guide.named.clear();
  }
  guide.table.insert({spelling, 0, 0, static_cast<std::uint16_t>(guide.named.size())});
  return *guide.named.emplace_back(&counter);
}

FieldCounter& FieldCounters::add_key(FieldCounter& unkeyed, const std::string& name) {
  // Past this many, features for keys are off everywhere, and the summary will keep only those that rank first.
  if (unkeyed.keyed.size() == 2 * kMostKeyedFields && unkeyed.last_key.empty()) {
    std::vector<std::string_view> names;
    for (const auto& [known_name, counter] : unkeyed.keyed) {
      if (counter->stats.longest > 0) names.push_back(known_name);
    }
    std::ranges::sort(names, {}, keyed_rank);
    if (names.size() > kMostKeyedFields) unkeyed.last_key = names[kMostKeyedFields];
  }
  const bool no_room =
      name.size() > kLongestFewValue || (!unkeyed.last_key.empty() && keyed_rank(name) > keyed_rank(unkeyed.last_key));
  std::unique_ptr<FieldCounter>& counter = no_room ? unkeyed.other_keys : unkeyed.keyed[name];
  if (counter) return *counter;
  counter = std::make_unique<FieldCounter>();
  counter->start(*unkeyed.path, unkeyed.id.with_key(no_room ? "" : name), unkeyed.dropped, distinct_);
  ++keyed_counters_;
  return *counter;
}

FieldCounters::Seen FieldCounters::see(FieldCounter& counter, std::string_view raw, Spelling spelling,
                                       std::uint64_t times) {
  const std::string_view text = text_of(counter, raw);
  const ParsedValue parsed = parse_value(text);
  std::uint64_t& longest = text.empty() ? counter.longest_blank : counter.stats.longest;
  longest = std::max<std::uint64_t>(longest, raw.size());
  if (counter.dropped) {
    counter.stats.texts += text.empty() ? 0 : times;
    return {};
  }
  if (is_number(parsed) && counter.numeric == nullptr) {
    counter.numeric = &features_.numeric(counter.id);
    counter.update_numeric_rate();
    (counter.digit_rates = std::make_unique<std::array<Rate, 256>>())->fill(kCertain);
  }

  if (parsed.kind == ValueKind::date) time_gaps_.add_field(*counter.path);

  KnownValue* value = counter.few ? know(counter, text, parsed) : nullptr;
  // A long spelling must be hashed as it is written, whether or not the field has few values.
  const bool is_written_long = DistinctCounter::is_long(raw);
  if ((!counter.few || is_written_long) && !text.empty() && times > 0) counter.distinct.add_raw(raw, counter.quoting);
  const bool by_month = !counter.few && parsed.kind == ValueKind::date && !counter.stats.months.many;
  if (by_month) {
    value = know(counter, month_of(text), parsed);
    counter.widen_dates(text);
    counter.check_date(text);
    spelling = {};
    std::memcpy(&spelling.head, text.data(), sizeof spelling.head);
  }
  if (value == nullptr) {
    counter.stats.add(text, parsed, times);
    const bool has_times = counter.stats.type == ValueType::date || counter.stats.type == ValueType::timestamp;
    if (has_times && parsed.kind == ValueKind::text && times > 0) counter.worded_times.add(text);
    return {parsed};
  }
  value->count += times;
  if (is_written_long && !by_month) {
    value->written_long += times;
    return {parsed, value};
  }
  if (counter.table.size() == kMostSpellings) clear_spellings(counter);
  if (counter.table.find(spelling) == nullptr) {
    const auto place = static_cast<std::uint16_t>(value - counter.known.data());
    const std::uint8_t last_day = by_month ? last_day_of_month(text) : 0;
    counter.table.insert({spelling, 0, counter.rate(parsed, value), place, last_day});
  }
  return {parsed, value};
}

std::string_view FieldCounters::text_of(const FieldCounter& counter, std::string_view raw) {
  return trim(decode(raw, counter.quoting, scratch_));
}

void FieldCounters::see_beside_children(Transition& transition, std::string_view raw) {
  if (text_of(beside_children_, raw).empty()) return;
  mixed_.insert(transition.from->element);
  attached(transition).counter = &no_field_;
}

/// Null if this value is one too many.
KnownValue* FieldCounters::know(FieldCounter& counter, std::string_view text, const ParsedValue& parsed) {
  if (const auto found = counter.known_by_text.find(text); found != counter.known_by_text.end())
    return &counter.known[found->second];
  const std::size_t most = counter.id.keyed ? kMostKeyedValues : most_values(paths_);
  // One of the known values may be the blank, which does not count.
  if (text.size() > kLongestFewValue || counter.known.size() > (counter.few ? most : kMostMonths)) {
    give_up(counter);
    return nullptr;
  }
  KnownValue value{std::string(text), parsed};
  if (counter.few && parsed.kind != ValueKind::blank) value.feature = &features_.value(counter.id, false, text);
  if (parsed.kind == ValueKind::date) value.month = &features_.value(counter.id, true, month_of(text));
  counter.known_by_text.emplace(text, counter.known.size());
  return &counter.known.emplace_back(std::move(value));
}

void FieldCounters::give_up(FieldCounter& counter) {
  clear_known(counter);
  features_.overflow(counter.id, !counter.few);
  (counter.few ? counter.stats.values : counter.stats.months).give_up();
  counter.few = false;
  counter.expect = FieldCounter::date;  // safe with any value, as long as the table has only months
}

void FieldCounters::flush(const NodeOfPath& node_of) {
  distinct_.add_waiting();
  for (auto& [path, counter] : counters_) {
    PathNode& node = node_of(*path);
    const auto settled = [&node](FieldCounter& one) -> const FieldStats& {
      clear_known(one);
      one.distinct.finish(one.stats.count());
      node.longest_blank = std::max(node.longest_blank, one.longest_blank);
      return one.stats;
    };
    node.latest_place = std::max(node.latest_place, counter.latest_place);
    node.unkeyed.merge(settled(counter));
    if (counter.other_keys) node.other_keys.merge(settled(*counter.other_keys));
    for (auto& [name, keyed] : counter.keyed) {
      if (settled(*keyed).count() > 0) node.keyed[name].merge(keyed->stats);
    }
  }
  for (Path* element : mixed_) node_of(*element).is_mixed = true;
  mixed_.clear();
  counters_.clear();
  paths_ = keyed_counters_ = 0;
}

}  // namespace statsreduce
