// Sketches two files apart, merges the sketches, and prints the sales by country with their intervals.
#include <cmath>
#include <iostream>
#include <statsreduce/statsreduce.hpp>

int main(int count, char** arguments) try {
  using statsreduce::Sketch;
  if (count != 3) throw std::invalid_argument("usage: sales FIRST.xml SECOND.xml");
  Sketch sketch = Sketch::build({arguments[1]});
  sketch.merge(Sketch::build({arguments[2]}));
  const statsreduce::Query query{
      .base = "//order", .by = {"country/@name"}, .aggregates = {{statsreduce::Aggregate::sum, "sales/@value"}}};
  for (const statsreduce::Row& row : sketch.query(query).rows) {
    const statsreduce::Value& sales = row.values[0];
    std::cout << row.key[0].value_or("(none)") << ": " << sales.estimate.value_or(0) << " (" << sales.low.value_or(NAN)
              << " to " << sales.high.value_or(NAN) << ")\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
